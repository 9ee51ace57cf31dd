// simd_transform: a loop over elements whose body takes whole vectors.
#pragma once

#include "weft/kernels/vectorized.hpp"
#include "weft/vectorized/checks.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// Each input has the output's extents, and is the output or shares no element with it.
inline void check_transform(const char* operation, const Named& out, std::initializer_list<Named> inputs) {
  for (const Named& in : inputs) {
    for (int r = 0; r < out.place.shape.rank; ++r) check_extents(operation, in, r, out, r);
  }
  check_writable(operation, out);
  for (const Named& in : inputs) {
    if (!same_elements(in.place, out.place)) check_input(operation, in, out);
  }
}

// simd_transform for operands that have been checked. It walks the output in memory order.
template <class Space, class Function, class Out, class... In>
void transform(const Space& space, std::string_view label, const Function& function, const Out& out,
               const In&... in) {
  using T = typename Out::value_type;
  if (out.size() == 0) return;
  const bool left = matrix_of<T>(out).leans_left();
  const auto walked = [left](const auto& m) {
    return left ? m.template with_layout<true>() : m.transposed().template with_layout<true>();
  };
  Kernels<Space>::transform(
      space, label,
      Transform<T, sizeof...(In), Function>{
          borrow(function), walked(matrix_of<T>(out)), {walked(matrix_of<const T>(in))...}});
}

template <class Out>
concept TransformOutput =
    (ViewOfRank<Out, 1> || ViewOfRank<Out, 2>) && WritableView<Out> && SimdScalar<typename Out::value_type>;

}  // namespace detail

/// out = function(in...) for vectors or matrices of one type and shape, in order on `space`. The function
/// takes and returns Simds of any number of lanes. Throws Error if the extents differ, or if an input
/// overlaps the output without being it.
template <ExecutionSpace Space, Functor Function, detail::TransformOutput Out,
          ViewOfRank<Out::rank.value>... In>
  requires(sizeof...(In) > 0 && detail::can_access<Space, typename Out::memory_space>)
void simd_transform(const Space& space, std::string_view label, const Function& function, const Out& out,
                    const In&... in) {
  if constexpr (detail::accepts_vector_loop<Function, sizeof...(In), Out, In...>()) {
    detail::labelled_check("simd_transform", label, [&](const char* operation) {
      detail::check_transform(operation, detail::named("the output", out),
                              {detail::named("the input", in)...});
    });
    if (detail::is_recording())
      return detail::record_call(space, label, [=](std::string_view kept) {
        weft::simd_transform(space, kept, function, out, in...);
      });
    const detail::ProfiledLaunch profiled(space, label);
    detail::transform(space, label, function, out, in...);
  }
}

/// The same on the default instance of the output's execution space.
template <Functor Function, detail::TransformOutput Out, ViewOfRank<Out::rank.value>... In>
  requires(sizeof...(In) > 0)
void simd_transform(std::string_view label, const Function& function, const Out& out, const In&... in) {
  weft::simd_transform(typename Out::execution_space{}, label, function, out, in...);
}

}  // namespace WEFT_NAMESPACE
