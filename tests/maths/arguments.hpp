// The seven functions of weft's own, and seeded arguments that reach all their cases.
#pragma once

#include <bit>
#include <complex>  // weft:: has the standard overloads that are declared before it
#include <limits>
#include <random>
#include <valarray>
#include <vector>
#include <weft/core.hpp>
#include <weft/simd.hpp>

#include "support/catch.hpp"

namespace maths_test {

enum class Function { exp, log, sin, cos, tanh, erf, pow };

inline constexpr Function functions[] = {Function::exp,  Function::log, Function::sin, Function::cos,
                                         Function::tanh, Function::erf, Function::pow};

template <class V>
WEFT_FORCE_INLINE V apply(Function function, const V& x, const V& y) {
  if (function == Function::exp) return weft::exp(x);
  if (function == Function::log) return weft::log(x);
  if (function == Function::sin) return weft::sin(x);
  if (function == Function::cos) return weft::cos(x);
  if (function == Function::tanh) return weft::tanh(x);
  if (function == Function::erf) return weft::erf(x);
  return weft::pow(x, y);
}

template <class T>
using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

template <class T>
bool same_bits(T a, T b) {
  return std::bit_cast<Word<T>>(a) == std::bit_cast<Word<T>>(b) || (std::isnan(a) && std::isnan(b));
}

template <class T>
struct Arguments {
  std::vector<T> x;
  std::vector<T> y;

  explicit Arguments(Function function) {
    add_special();
    add_random(function);
    if (function == Function::sin || function == Function::cos) add_near_zeros();
    while (x.size() % 64 != 0) add(1, 1);
  }

 private:
  using Limits = std::numeric_limits<T>;

  void add(double first, double second) {
    x.push_back(static_cast<T>(first));
    y.push_back(static_cast<T>(second));
  }

  void add_special() {
    const T whole = 1 / Limits::epsilon();
    const T sizes[] = {0,
                       Limits::denorm_min(),
                       Limits::min(),
                       0.5,
                       1 - Limits::epsilon() / 2,
                       1,
                       1 + Limits::epsilon(),
                       2,
                       2.5,
                       3,
                       whole - T{0.5},
                       whole - 1,
                       whole + 1,
                       2 * whole - 1,
                       2 * whole + 2,
                       std::log(Limits::max()),
                       std::log(Limits::min()),
                       std::log(Limits::denorm_min()),
                       Limits::max(),
                       Limits::infinity(),
                       Limits::quiet_NaN()};
    for (const T a : sizes) {
      for (const T b : sizes) {
        for (const int signs : {0, 1, 2, 3}) add(signs % 2 == 0 ? a : -a, signs < 2 ? b : -b);
      }
    }
  }

  void add_random(Function function) {
    std::mt19937_64 random(7);
    const auto within = [&](double size) {
      return size * (static_cast<double>(random() >> 11) * 0x1p-52 - 1);
    };
    const double range = 1.06 * std::log(double{Limits::max()}) * (sizeof(T) == 4 ? 1.12 : 1);
    const bool is_circular = function == Function::sin || function == Function::cos;
    for (int i = 0; i < 6000; ++i) {
      const double kinds[] = {std::bit_cast<T>(static_cast<Word<T>>(random())),
                              within(4),
                              within(20),
                              1 + within(0.1),
                              within(is_circular ? std::sqrt(1 / double{Limits::epsilon()}) * 4 : range),
                              within(Limits::min())};
      const double first = kinds[i / 1000];
      const double second = within(range) / std::log(std::abs(first));
      add(first, i % 4 == 0 ? std::rint(second) : second);
    }
  }

  void add_near_zeros() {
    for (int k = 1; k < 1'000'000'000; k += k / 50 + 1) add(k * weft::numbers::pi / 2, 0);
    // The float and the double that lie nearest to a multiple of π/2.
    for (const double factor : {1, 2}) {
      add(std::ldexp(16367173.0, 72) * factor, 0);
      if (sizeof(T) == 8) add(std::ldexp(6381956970095103.0, 797) * factor, 0);
    }
    if (sizeof(T) == 8) add(1e300, 0);
  }
};

// Computes the function in a kernel on the default back end.
template <class T>
std::vector<T> in_kernel(Function function, const Arguments<T>& arguments) {
  const auto count = std::ssize(arguments.x);
  const weft::View<T*> x("x", count);
  const weft::View<T*> y("y", count);
  weft::deep_copy(x, weft::View<const T*, weft::HostSpace>(arguments.x.data(), count));
  weft::deep_copy(y, weft::View<const T*, weft::HostSpace>(arguments.y.data(), count));
  weft::parallel_for(count, WEFT_LAMBDA(weft::Index i) { x(i) = apply(function, x(i), y(i)); });
  std::vector<T> results(arguments.x.size());
  weft::deep_copy(weft::View<T*, weft::HostSpace>(results.data(), count), x);
  return results;
}

template <class T>
void require_scalar_bits(Function function, const Arguments<T>& arguments, const std::vector<T>& found) {
  std::size_t same = 0;
  while (same < found.size() && same_bits(found[same], apply(function, arguments.x[same], arguments.y[same])))
    ++same;
  CAPTURE(function);
  REQUIRE(same == arguments.x.size());
}

}  // namespace maths_test
