// An alpha or a beta that may lie in a rank-0 view, where only kernels can read it.
#pragma once

#include "weft/blas/arguments.hpp"

namespace WEFT_NAMESPACE {
namespace blas {

/// A rank-0 view of T in the same memory as another operand, to stand for a number.
template <class V, class Out, class T = typename Out::non_const_value_type>
concept ScalarViewFor = ViewOfRank<V, 0> && std::is_same_v<typename V::non_const_value_type, T> &&
                        std::is_same_v<typename V::memory_space, typename Out::memory_space>;

/// An alpha and a beta of which one is such a view, and the other is one too or a number.
template <class Alpha, class Beta, class Out, class T = typename Out::value_type>
concept ScalarViewsFor = (ScalarViewFor<Alpha, Out, T> || ScalarViewFor<Beta, Out, T>) &&
                         (ScalarViewFor<Alpha, Out, T> || std::convertible_to<Alpha, T>) &&
                         (ScalarViewFor<Beta, Out, T> || std::convertible_to<Beta, T>) &&
                         !detail::Truncates<Alpha, T> && !detail::Truncates<Beta, T>;

}  // namespace blas

namespace detail {

template <class T>
struct Factor {
  T number;
  const T* place;  // null for a number
};

template <class T>
WEFT_FORCE_INLINE T value_of(const Factor<T>& factor) {
  return factor.place != nullptr ? *factor.place : factor.number;
}

template <TileScalar T>
WEFT_FORCE_INLINE T value_of(const T& number) {
  return number;
}

// Whether the host can tell that it has this value.
template <class T>
bool is_known_to_be(const Factor<T>& factor, const T& value) {
  return factor.place == nullptr && factor.number == value;
}

template <TileScalar T>
bool is_known_to_be(const T& number, const T& value) {
  return number == value;
}

// Throws if a view is empty, or is written while kernels read it.
template <class T, class Scalar>
Factor<T> checked_factor([[maybe_unused]] const char* operation, [[maybe_unused]] const char* role,
                         const Scalar& scalar, [[maybe_unused]] const Named& output) {
  if constexpr (AnyView<Scalar>) {
    check_input(operation, named(role, scalar), output);
    return {T{0}, scalar.data()};
  } else {
    return {static_cast<T>(scalar), nullptr};
  }
}

// out = beta × out, which is not read if beta is 0.
template <class T, class Result>
WEFT_FORCE_INLINE void scale_element(T beta, Result& out) {
  if (beta != T{1}) out = beta == T{0} ? Result{0} : static_cast<Result>(beta * out);
}

// An Update by such factors. With an alpha of zero, it drops the sum, which may be NaN.
template <class T>
struct UpdateByFactors {
  Factor<T> alpha;
  Factor<T> beta;
  Matrix<T, true> out;

  WEFT_FORCE_INLINE void operator()(Index i, Index j, T sum) const {
    if (value_of(alpha) == T{0}) return scale_element(value_of(beta), out(i, j));
    Update<T>{value_of(alpha), value_of(beta), out}(i, j, sum);
  }
  WEFT_FORCE_INLINE void operator()(Index i, T sum) const { (*this)(i, 0, sum); }
};

template <class Alpha, class Beta, class Y, class T = typename Y::value_type>
UpdateByFactors<T> checked_update(const char* operation, const Alpha& alpha, const Beta& beta, const Y& y) {
  return {checked_factor<T>(operation, "alpha", alpha, named("y", y)),
          checked_factor<T>(operation, "beta", beta, named("y", y)), matrix_of<T>(y)};
}

}  // namespace detail
}  // namespace WEFT_NAMESPACE
