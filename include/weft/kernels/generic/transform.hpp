// Sets each element of a matrix from the same elements of others: the portable form.
#pragma once

#include "weft/backend/backend.hpp"
#include "weft/kernels/generic/manifest.hpp"
#include "weft/kernels/matrix.hpp"
#include "weft/simd/operations.hpp"

namespace WEFT_NAMESPACE::detail {

// Loads and stores that need no more alignment than one element.
struct PlainAccess {
  template <class V>
  WEFT_FORCE_INLINE static V load(const typename V::value_type* from) {
    return V::load(from);
  }

  template <class V>
  WEFT_FORCE_INLINE static void store(typename V::value_type* to, const V& value) {
    value.store(to);
  }
};

// out = function(in...). An input is the output, or shares no element with it.
template <class T, std::size_t Inputs, class Function>
struct Transform {
  using value_type = T;

  Function function;
  Matrix<T, true> out;
  Array<Matrix<const T, true>, Inputs> in;

  // Computes the lanes of a V from row i down. If there are several, all columns must be contiguous.
  template <class V, class Access = PlainAccess>
  [[gnu::flatten]] WEFT_FORCE_INLINE void compute(Index i, Index j) const {
    compute<V, Access>(i, j, std::make_index_sequence<Inputs>{});
  }

  template <class V, class Access, std::size_t... K>
  [[gnu::flatten]] WEFT_FORCE_INLINE void compute(Index i, Index j,
                                                  std::index_sequence<K...> /*inputs*/) const {
    const auto first = [=](const auto& m)
                           WEFT_DETAIL_INLINED { return V::size() == 1 ? &m(i, j) : &m(0, j) + i; };
    const V result = function(Access::template load<V>(first(in[K]))...);
    Access::store(first(out), result);
  }

  template <class Test>
  bool all_operands(const Test& test) const {
    bool all = test(out);
    for (const auto& input : in) all = all && test(input);
    return all;
  }
};

template <class V, class Access, class Job>
struct TransformKernel {
  Job job;
  Index first_row;

  WEFT_FORCE_INLINE void operator()(Index k, Index j = 0) const {
    job.template compute<V, Access>(first_row + k * V::size(), j);
  }
};

// An iteration takes one V. The rows must fill whole ones.
template <class V, class Access, class Space, class Job>
void launch_transform(const Space& space, std::string_view label, const Job& job, Interval rows) {
  if (rows.size() == 0) return;
  const TransformKernel<V, Access, Job> kernel{job, rows.begin};
  const Index count = rows.size() / V::size();
  if (job.out.columns == 1)
    return launch_range(space, label, Range{0, count, least_parallel_elements}, kernel);
  launch_box(space, label, Box<2, true>{{}, {count, job.out.columns}, {}, least_parallel_elements}, kernel);
}

template <class Space, class Job>
void GenericKernels::transform(const Space& space, std::string_view label, const Job& job) {
  launch_transform<Simd<typename Job::value_type, 1>, PlainAccess>(space, label, job, {0, job.out.rows});
}

}  // namespace WEFT_NAMESPACE::detail
