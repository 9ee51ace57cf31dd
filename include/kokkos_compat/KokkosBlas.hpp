// The dense routines of Kokkos Kernels, on weft's BLAS. Those of level 1 take single vectors only.
#pragma once

#include "Kokkos_Core.hpp"
#include "weft/blas.hpp"

namespace KokkosBlas {
namespace weft_detail {

template <class V>
concept Vector = weft::ViewOfRank<V, 1>;

// out = a x + b y. A factor of zero keeps its vector from being read.
template <class Out, class X, class Y>
struct Combine {
  using T = typename Out::value_type;

  Out out;
  T a;
  X x;
  T b;
  Y y;

  WEFT_FUNCTION void operator()(weft::Index i) const {
    out(i) = (a == T(0) ? T(0) : a * x(i)) + (b == T(0) ? T(0) : b * y(i));
  }
};

template <class Out, class X>
struct Absolute {
  Out out;
  X x;

  WEFT_FUNCTION void operator()(weft::Index i) const { out(i) = weft::abs(x(i)); }
};

template <class Space, class Out, class X, class Body>
void for_each_pair(const char* name, const Space& space, const Out& out, const X& x, const Body& body) {
  if (out.size() != x.size()) {
    throw weft::Error(std::string(name) + ": \"" + out.label() + "\" has " + std::to_string(out.size()) +
                      " elements but \"" + x.label() + "\" has " + std::to_string(x.size()));
  }
  weft::parallel_for(name, weft::RangePolicy(space, 0, out.size()), body);
}

// Calls use(op(matrix)) for the mode "N", "T" or "C".
template <class M, class Use>
void with_mode(const char* name, const char* mode, const M& matrix, const Use& use) {
  using T = typename M::non_const_value_type;
  using Strided = weft::View<const T**, weft::LayoutStride, typename M::memory_space>;
  const int letter = std::toupper(static_cast<unsigned char>(*mode));
  if (letter != 'N' && letter != 'T' && letter != 'C')
    throw weft::Error(std::string(name) + ": the mode is \"" + mode + "\", but must be N, T or C");
  const Strided oriented = letter == 'N' ? Strided(matrix) : Strided(weft::transpose(matrix));
  if constexpr (!std::is_arithmetic_v<T>) {
    if (letter == 'C') return use(weft::conjugate(oriented));
  }
  use(oriented);
}

}  // namespace weft_detail

template <weft::ExecutionSpace Space, weft_detail::Vector X, weft_detail::Vector Y>
auto dot(const Space& space, const X& x, const Y& y) {
  return weft::blas::dot(space, x, y);
}

template <weft::ExecutionSpace Space, weft_detail::Vector X>
auto nrm1(const Space& space, const X& x) {
  return weft::blas::asum(space, x);
}

template <weft::ExecutionSpace Space, weft_detail::Vector X>
auto nrm2(const Space& space, const X& x) {
  return weft::blas::nrm2(space, x);
}

template <weft::ExecutionSpace Space, weft_detail::Vector X>
auto nrm2_squared(const Space& space, const X& x) {
  return weft::real(weft::blas::dot(space, x, x));
}

/// Counts from 1, and is 0 for an empty vector.
template <weft::ExecutionSpace Space, weft_detail::Vector X>
  requires std::is_arithmetic_v<typename X::value_type>
std::size_t iamax(const Space& space, const X& x) {
  return static_cast<std::size_t>(weft::blas::iamax(space, x) + 1);
}

template <weft::ExecutionSpace Space, weft_detail::Vector X, weft_detail::Vector Y>
void axpy(const Space& space, weft::detail::ScalarFor<Y> a, const X& x, const Y& y) {
  weft::blas::axpy(space, a, x, y);
}

template <weft::ExecutionSpace Space, weft_detail::Vector X, weft_detail::Vector Y>
void axpby(const Space& space, weft::detail::ScalarFor<Y> a, const X& x, weft::detail::ScalarFor<Y> b,
           const Y& y) {
  weft_detail::for_each_pair("KokkosBlas::axpby", space, y, x, weft_detail::Combine<Y, X, Y>{y, a, x, b, y});
}

template <weft::ExecutionSpace Space, weft_detail::Vector Out, weft_detail::Vector X>
void scal(const Space& space, const Out& out, weft::detail::ScalarFor<Out> a, const X& x) {
  weft_detail::for_each_pair("KokkosBlas::scal", space, out, x,
                             weft_detail::Combine<Out, X, X>{out, a, x, 0, x});
}

template <weft::ExecutionSpace Space, weft_detail::Vector Out, weft_detail::Vector X>
void abs(const Space& space, const Out& out, const X& x) {
  weft_detail::for_each_pair("KokkosBlas::abs", space, out, x, weft_detail::Absolute<Out, X>{out, x});
}

inline namespace WEFT_DETAIL_FILE_KIND {

template <weft::ExecutionSpace Space, weft::WritableView X>
void fill(const Space& space, const X& x, weft::detail::ScalarFor<X> value) {
  weft::deep_copy(space, x, typename X::value_type(value));
}

}  // namespace WEFT_DETAIL_FILE_KIND

template <weft::ExecutionSpace Space, weft::ViewOfRank<2> A, weft_detail::Vector X, weft_detail::Vector Y>
void gemv(const Space& space, const char* mode, weft::detail::ScalarFor<Y> alpha, const A& a, const X& x,
          weft::detail::ScalarFor<Y> beta, const Y& y) {
  weft_detail::with_mode("gemv", mode, a,
                         [&](const auto& matrix) { weft::blas::gemv(space, alpha, matrix, x, beta, y); });
}

template <weft::ExecutionSpace Space, weft::ViewOfRank<2> A, weft::ViewOfRank<2> B, weft::ViewOfRank<2> C>
void gemm(const Space& space, const char* a_mode, const char* b_mode, weft::detail::ScalarFor<C> alpha,
          const A& a, const B& b, weft::detail::ScalarFor<C> beta, const C& c) {
  weft_detail::with_mode("gemm", a_mode, a, [&](const auto& left) {
    weft_detail::with_mode("gemm", b_mode, b,
                           [&](const auto& right) { weft::blas::gemm(space, alpha, left, right, beta, c); });
  });
}

/// Leaves the result in a view of rank 0.
template <weft::ViewOfRank<0> Result, weft_detail::Vector X, weft_detail::Vector Y>
void dot(const Result& result, const X& x, const Y& y) {
  weft::deep_copy(result, weft::blas::dot(x, y));
}

namespace weft_detail {

template <class First, class... Rest>
auto space_of(const First& /*first*/, [[maybe_unused]] const Rest&... rest) {
  if constexpr (weft::AnyView<First>) {
    return typename First::execution_space{};
  } else {
    return space_of(rest...);
  }
}

template <class V>
concept IntegerView = weft::detail::Truncates<double, typename V::value_type>;

template <class... Arguments>
concept TruncatesNumber = (std::is_floating_point_v<Arguments> || ...) && (IntegerView<Arguments> || ...);

}  // namespace weft_detail

// Each routine without an instance runs on the default one of its first view.
#define WEFT_DETAIL_ON_DEFAULT_INSTANCE(name)                                         \
  template <class First, class... Rest>                                               \
    requires(!weft::ExecutionSpace<First> && !weft::ViewOfRank<First, 0> &&           \
             !weft_detail::TruncatesNumber<First, Rest...>)                           \
  auto name(const First& first, const Rest&... rest) {                                \
    return KokkosBlas::name(weft_detail::space_of(first, rest...), first, rest...);   \
  }                                                                                   \
  template <class First, class... Rest>                                               \
    requires(!weft::ExecutionSpace<First> && !weft::ViewOfRank<First, 0> &&           \
             weft_detail::TruncatesNumber<First, Rest...>)                            \
  WEFT_DETAIL_WARN_OF_TRUNCATION auto name(const First& first, const Rest&... rest) { \
    return KokkosBlas::name(weft_detail::space_of(first, rest...), first, rest...);   \
  }

WEFT_DETAIL_ON_DEFAULT_INSTANCE(dot)
WEFT_DETAIL_ON_DEFAULT_INSTANCE(nrm1)
WEFT_DETAIL_ON_DEFAULT_INSTANCE(nrm2)
WEFT_DETAIL_ON_DEFAULT_INSTANCE(nrm2_squared)
WEFT_DETAIL_ON_DEFAULT_INSTANCE(iamax)
WEFT_DETAIL_ON_DEFAULT_INSTANCE(axpy)
WEFT_DETAIL_ON_DEFAULT_INSTANCE(axpby)
WEFT_DETAIL_ON_DEFAULT_INSTANCE(scal)
WEFT_DETAIL_ON_DEFAULT_INSTANCE(abs)

inline namespace WEFT_DETAIL_FILE_KIND {
WEFT_DETAIL_ON_DEFAULT_INSTANCE(fill)
}  // namespace WEFT_DETAIL_FILE_KIND

WEFT_DETAIL_ON_DEFAULT_INSTANCE(gemv)
WEFT_DETAIL_ON_DEFAULT_INSTANCE(gemm)

#undef WEFT_DETAIL_ON_DEFAULT_INSTANCE

}  // namespace KokkosBlas
