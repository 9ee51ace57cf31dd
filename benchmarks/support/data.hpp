// Random inputs, and the checks that come before any timing.
#pragma once

#include <cmath>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <string>

#include "support/names.hpp"
#include "weft/random.hpp"

namespace bench {

/// Fills a view, and its padding, with noise: uniform in [-1, 1).
template <weft::AnyView V>
V with_noise(const V& view, Index seed) {
  using R = RealOf<typename V::value_type>;
  R* const numbers = reinterpret_cast<R*>(view.data());
  weft::parallel_for(
      "noise", view.span() * (std::is_same_v<typename V::value_type, R> ? 1 : 2),
      WEFT_LAMBDA(Index i) { numbers[i] = static_cast<R>(2 * weft::Random(seed, i).uniform() - 1); });
  return view;
}

template <class T>
WEFT_FUNCTION double size_of(T x) {
  return static_cast<double>(weft::real(x) < 0 ? -weft::real(x) : weft::real(x)) +
         static_cast<double>(weft::imag(x) < 0 ? -weft::imag(x) : weft::imag(x));
}

/// Throws unless two contiguous views of one layout agree in every element.
template <weft::AnyView V>
void require_close(const std::string& what, const V& ours, const V& theirs, double tolerance) {
  const auto* const a = ours.data();
  const auto* const b = theirs.data();
  Index wrong = 0;
  weft::parallel_reduce(
      "compare", ours.size(),
      WEFT_LAMBDA(Index i, Index & count) { count += size_of(a[i] - b[i]) <= tolerance ? 0 : 1; }, wrong);
  if (wrong == 0) return;
  std::ostringstream message;
  message << what << ": " << wrong << " of " << ours.size() << " elements are further than " << tolerance
          << " from the peer's";
  throw std::runtime_error(message.str());
}

/// What two correct sums of `depth` products of noise may differ by: 16 ε of the terms' expected total size.
template <class T>
double product_tolerance(Index depth) {
  const double term = sizeof(T) == sizeof(RealOf<T>) ? 0.25 : 1;
  const auto terms = static_cast<double>(depth);
  return 16 * std::numeric_limits<RealOf<T>>::epsilon() * term * std::fmin(terms, 32 * std::sqrt(terms));
}

}  // namespace bench
