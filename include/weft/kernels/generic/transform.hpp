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

template <class Job>
struct TransformKernel {
  Job job;

  WEFT_FORCE_INLINE void operator()(Index i, Index j = 0) const {
    job.template compute<Simd<typename Job::value_type, 1>>(i, j);
  }
};

template <class Space, class Kernel>
void launch_down_columns(const Space& space, std::string_view label, Index count, Index columns,
                         const Kernel& kernel) {
  if (columns == 1) return launch_range(space, label, Range{0, count, least_parallel_elements}, kernel);
  launch_box(space, label, Box<2, true>{{}, {count, columns}, {}, least_parallel_elements}, kernel);
}

template <class Space, class Job>
void GenericKernels::transform(const Space& space, std::string_view label, const Job& job) {
  launch_down_columns(space, label, job.out.rows, job.out.columns, TransformKernel<Job>{job});
}

}  // namespace WEFT_NAMESPACE::detail
