// weft::complex in a kernel against std::complex, over the whole range of float and double.
#include <complex>
#include <limits>
#include <random>

#include "support/catch.hpp"
#include "support/views.hpp"

namespace {

constexpr const char* names[] = {"exp",  "log",  "sqrt", "sin", "cos",      "tan",
                                 "sinh", "cosh", "tanh", "abs", "quotient", "cube"};
constexpr std::size_t functions = std::size(names);

template <class Z>
struct Evaluate {
  weft::View<const Z*> inputs;
  weft::View<weft::Array<Z, functions>*> outputs;

  WEFT_FUNCTION void operator()(weft::Index i) const {
    const Z z = inputs(2 * i);
    outputs(i) = {exp(z),
                  log(z),
                  sqrt(z),
                  sin(z),
                  cos(z),
                  tan(z),
                  sinh(z),
                  cosh(z),
                  tanh(z),
                  Z(abs(z), arg(z)),
                  z / inputs(2 * i + 1),
                  pow(z, 3)};
  }
};

// Every pair of special parts, over every other; and random parts of any size, and of like sizes.
template <class T>
std::vector<weft::complex<T>> inputs_in_pairs() {
  using Limits = std::numeric_limits<T>;
  const T overflows = std::log(Limits::max());
  std::vector<T> parts{
      0, Limits::denorm_min(), Limits::min(), 1, overflows + T{0.25}, Limits::max(), Limits::infinity()};
  for (std::size_t p = 0, count = parts.size(); p < count; ++p) parts.push_back(-parts[p]);
  parts.push_back(Limits::quiet_NaN());
  std::vector<weft::complex<T>> special;
  for (const T re : parts) {
    for (const T im : parts) special.emplace_back(re, im);
  }
  std::vector<weft::complex<T>> inputs;
  for (const auto& z : special) {
    for (const auto& w : special) inputs.insert(inputs.end(), {z, w});
  }
  std::mt19937 random(1);
  std::uniform_real_distribution<T> unit(-1, 1);
  std::uniform_int_distribution<int> any_size(Limits::min_exponent - Limits::digits,
                                              Limits::max_exponent - 1);
  std::uniform_int_distribution<int> modest_size(-4, 11);
  for (int k = 0; k < 10'000; ++k) {
    const int size = k % 2 == 0 ? any_size(random) : modest_size(random);
    const T re = std::ldexp(unit(random), size);
    inputs.emplace_back(re, std::ldexp(unit(random), k % 3 == 0 ? any_size(random) : size));
    inputs.push_back(k % 5 == 0 ? weft::polar(T{1}, 3 * unit(random)) : inputs[inputs.size() - 4]);
    if (k % 10 == 0) std::swap(inputs.back(), inputs[inputs.size() - 2]);
  }
  return inputs;
}

// Within a few ulps of `size`. The reference is std::complex of a wider type, so it may be beyond T's range.
template <class T, class Wide>
bool is_close(T found, Wide exact, Wide size) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(exact) || std::isnan(found)) return std::isnan(exact) && std::isnan(found);
  if (std::isinf(exact)) return found == exact;
  // CUDA's real functions are themselves up to 4 ulps out, where the C library's are within 1 or 2.
  constexpr int ulps = test::on_gpu ? 16 : 8;
  const Wide tolerance = ulps * (size * Limits::epsilon() + Limits::denorm_min());
  if (std::isinf(found)) return (found > 0 ? exact : -exact) + tolerance >= Limits::max();
  return std::abs(found - exact) <= tolerance;
}

template <class T>
bool is_infinite(const std::complex<T>& z) {
  return std::isinf(z.real()) || std::isinf(z.imag());
}

template <class T, class Wide>
void check_whole_range() {
  using Z = weft::complex<T>;
  const std::vector<Z> inputs = inputs_in_pairs<T>();
  const Evaluate<Z> kernel{test::view_of(inputs),
                           weft::View<weft::Array<Z, functions>*>("outputs", inputs.size() / 2)};
  weft::parallel_for(kernel.outputs.size(), kernel);
  const auto outputs = test::elements(kernel.outputs);
  int wrong = 0;
  for (std::size_t i = 0; i < outputs.size() && wrong < 10; ++i) {
    const std::complex<Wide> z(inputs[2 * i].real(), inputs[2 * i].imag());
    const std::complex<Wide> w(inputs[2 * i + 1].real(), inputs[2 * i + 1].imag());
    const std::complex<Wide> exact[] = {exp(z),  log(z),  sqrt(z), sin(z),           cos(z), tan(z),
                                        sinh(z), cosh(z), tanh(z), {abs(z), arg(z)}, z / w,  z * z * z};
    for (std::size_t f = 0; f < functions; ++f) {
      std::complex<T> found(outputs[i][f].real(), outputs[i][f].imag());
      // Beside a NaN, the standard leaves the sign of the other part open.
      if (std::isnan(exact[f].real()))
        found.imag(std::copysign(found.imag(), static_cast<T>(exact[f].imag())));
      if (std::isnan(exact[f].imag()))
        found.real(std::copysign(found.real(), static_cast<T>(exact[f].real())));
      const bool may_cancel = f >= 10;  // so a part is as exact as the larger one
      const auto size = [&](Wide part) { return may_cancel ? std::abs(exact[f]) : std::abs(part); };
      if (f == 10 && w.imag() == 0 && !std::isfinite(abs(z))) continue;  // each part is divided alone
      if (f == 11 && !std::isfinite(abs(z))) continue;  // a product of infinities has no angle
      if (may_cancel && is_infinite(exact[f])
              ? is_infinite(found)
              : is_close(found.real(), exact[f].real(), size(exact[f].real())) &&
                    is_close(found.imag(), exact[f].imag(), size(exact[f].imag()))) {
        continue;
      }
      ++wrong;
      FAIL_CHECK(names[f] << " of " << z << " and " << w << " is " << found << ", and not " << exact[f]);
    }
  }
  CHECK(wrong == 0);
}

}  // namespace

TEST_CASE("complex functions agree with std::complex over the whole range") {
  check_whole_range<float, double>();
  if (sizeof(long double) > sizeof(double)) check_whole_range<double, long double>();
}

TEST_CASE("whole powers of a complex number are exact where they can be") {
  using Z = weft::complex<double>;
  const weft::View<weft::Array<Z, 9>> out("out");
  weft::parallel_for(
      1, WEFT_LAMBDA(int) {
        out() = {pow(Z(-1), 2),         pow(Z(0, 1), 1'000'003.0),     pow(Z(1, 1), Z(-4)),
                 pow(-2.0, Z(3)),       pow(Z(-1), ~std::uint64_t{0}), pow(Z(0x1p520, 0x1p520), -2),
                 pow(Z(0x1p1000), 0.5), pow(Z(0x1p600, 0x1p600), 2),   Z(1e308, 1e308) / Z(1e308, 1e308)};
      });
  const Z expected[] = {1, {0, -1}, -0.25, -8, -1, {0, -0x1p-1041}, 0x1p500, {0, HUGE_VAL}, 1};
  const auto found = test::element(out);
  for (std::size_t k = 0; k < found.size(); ++k) {
    CAPTURE(k);
    if (k == 6) {
      CHECK_THAT(found[k].real(), WithinULP(expected[k].real(), 2));  // a GPU's pow is not exact
    } else {
      CHECK(found[k] == expected[k]);
    }
  }
  STATIC_REQUIRE(Z(1e308, 1e308) / Z(1e308, -1e308) == Z(0, 1));
}

TEST_CASE("a power of a subnormal real base keeps its digits") {
  CHECK(weft::pow(weft::complex<double>(0x1p-1074), 0.5) == weft::complex<double>(0x1p-537));
}
