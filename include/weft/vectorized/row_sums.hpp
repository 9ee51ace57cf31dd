// simd_row_sums: a sum along each row of a matrix, whose terms are computed in whole vectors.
#pragma once

#include "weft/vectorized/checks.hpp"
#include "weft/vectorized/split_k.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// Hands a row's sum to visit(i, sum), or keeps a part of it in `partial` if there is one.
template <class T, bool OnCpu, class Visit>
struct FinishRow {
  static constexpr bool is_library_kernel = LibraryKernel<Visit>;

  Visit visit;
  T* partial = nullptr;
  Index rows = 0;

  WEFT_FORCE_INLINE void operator()(Index i, Index part, T sum) const {
    if (partial != nullptr) {
      partial[part * rows + i] = sum;
    } else {
      WEFT_DETAIL_ON_SIDE(OnCpu, visit(i, sum))
    }
  }
};

// simd_row_sums for operands that have been checked.
template <class Space, class Job, class Visit>
void sum_rows(const Space& space, std::string_view label, const Job& job, const Visit& visit) {
  using T = typename Job::value_type;
  using Finish = FinishRow<T, HostExecutionSpace<Space>, Visit>;
  if (job.a.rows == 0) return;
  const Index parts =
      has_fixed_order<T> ? ceil_div(job.a.columns, row_segment<T>) : Kernels<Space>::row_sum_parts(job);
  if (parts <= 1) return Kernels<Space>::row_sums(space, label, job, 1, Finish{borrow(visit)});
  const PartialSums<Space, T> partial(space, job.a.rows, parts);
  Kernels<Space>::row_sums(space, label, job, parts, Finish{borrow(visit), partial.data(), job.a.rows});
  if constexpr (has_fixed_order<T>) {
    sum_rows(space, label, partial.totals(), visit);
  } else {
    partial.add(space, label, Finish{borrow(visit)});
  }
}

template <class Space, class AddTerm, class Visit, class A, class... X>
void row_sums_call(const Space& space, std::string_view label, const AddTerm& add_term, const Visit& visit,
                   const A& a, const X&... x) {
  using T = typename A::non_const_value_type;
  labelled_check("simd_row_sums", label, [&](const char* operation) {
    const Named matrix = named("the matrix", view_of(a));
    check_readable(operation, matrix);
    (check_extents(operation, matrix, 1, named("the vector", x), 0), ...);
    (check_readable(operation, named("the vector", x)), ...);
  });
  if (is_recording())
    return record_call(space, label,
                       [=](std::string_view kept) { row_sums_call(space, kept, add_term, visit, a, x...); });
  const ProfiledLaunch profiled(space, label);
  with_own_layout<A>(matrix_of<const T>(a), [&]<bool Left>(const Matrix<const T, Left>& own) {
    using Job = RowSums<T, Left, sizeof...(X) == 1, AddTerm>;
    sum_rows(space, label, Job{borrow(add_term), own, Matrix<const T, true>(matrix_of<const T>(x)...)},
             visit);
  });
}

template <class A>
concept RowSumsMatrix =
    MatrixOperand<A, typename A::non_const_value_type> && SimdScalar<typename A::non_const_value_type>;

}  // namespace detail

/// For each row i of a matrix, starts from zero, applies `sum = add_term(sum, a(i, p), x(p))` for each p, and
/// calls `visit(i, sum)`. The vector x may be left out. `add_term` takes and returns Simds of any number of
/// lanes, and must only add to the sum, as weft cuts a row into parts and adds those. Nothing may write to a
/// or x meanwhile. Throws Error if x does not have one element for each column.
template <ExecutionSpace Space, Functor AddTerm, Functor Visit, detail::RowSumsMatrix A, ViewOfRank<1>... X>
  requires(sizeof...(X) <= 1 && std::invocable<const Visit&, Index, typename A::non_const_value_type> &&
           detail::can_access<Space, typename A::memory_space>)
void simd_row_sums(const Space& space, std::string_view label, const AddTerm& add_term, const Visit& visit,
                   const A& a, const X&... x) {
  if constexpr (detail::accepts_vector_loop<AddTerm, 2 + sizeof...(X), A, X...>())
    detail::row_sums_call(space, label, add_term, visit, a, x...);
}

/// The same on the default instance of the matrix's execution space.
template <Functor AddTerm, Functor Visit, detail::RowSumsMatrix A, ViewOfRank<1>... X>
void simd_row_sums(std::string_view label, const AddTerm& add_term, const Visit& visit, const A& a,
                   const X&... x) {
  using Space = typename std::remove_cvref_t<decltype(detail::view_of(a))>::execution_space;
  weft::simd_row_sums(Space{}, label, add_term, visit, a, x...);
}

}  // namespace WEFT_NAMESPACE
