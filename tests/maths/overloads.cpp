// weft's own maths functions take what the standard ones take, and never clash with them.
#include <complex>
#include <valarray>
#include <weft/core.hpp>

#include "support/catch.hpp"

namespace {

struct Length {
  operator double() const { return 0; }
};

template <class Wanted, class T>
bool is_one(const T& x) {
  return std::is_same_v<T, Wanted> && x == Wanted{1};
}

}  // namespace

#define CHECK_OVERLOADS(exp, pow)                                                 \
  CHECK(is_one<double>(exp(0.0)));                                                \
  CHECK(is_one<float>(exp(0.0F)));                                                \
  CHECK(is_one<long double>(exp(0.0L)));                                          \
  CHECK(is_one<double>(exp(0)));                                                  \
  CHECK(is_one<double>(exp(std::size_t{0})));                                     \
  CHECK(is_one<double>(exp(Length{})));                                           \
  CHECK(is_one<std::complex<double>>(exp(std::complex<double>())));               \
  CHECK(is_one<weft::complex<float>>(exp(weft::complex<float>())));               \
  CHECK(is_one<double>(std::valarray<double>(exp(std::valarray<double>(3)))[2])); \
  CHECK(is_one<double>(pow(3.0, 0.0)));                                           \
  CHECK(is_one<float>(pow(3.0F, 0.0F)));                                          \
  CHECK(is_one<double>(pow(3.0, 0)));                                             \
  CHECK(is_one<double>(pow(3.0F, 0.0)));                                          \
  CHECK(is_one<double>(pow(3, 0L)));                                              \
  CHECK(is_one<long double>(pow(3.0L, 0)));                                       \
  CHECK(is_one<double>(pow(Length{}, 0)));                                        \
  CHECK(is_one<std::complex<double>>(pow(std::complex<double>(3), 0)));           \
  CHECK(is_one<weft::complex<double>>(pow(weft::complex<double>(3), 0)));         \
  CHECK(static_cast<double (*)(double)>(exp)(0) == 1)

TEST_CASE("qualified maths functions take the standard ones' operands") {
  CHECK_OVERLOADS(weft::exp, weft::pow);
}

TEST_CASE("unqualified maths functions are not ambiguous") {
  using namespace weft;  // NOLINT(google-build-using-namespace)
  CHECK_OVERLOADS(exp, pow);
  {
    using namespace std;  // NOLINT(google-build-using-namespace)
    CHECK_OVERLOADS(exp, pow);
  }
  {
    using std::exp, std::pow, weft::exp, weft::pow;
    CHECK_OVERLOADS(exp, pow);
  }
}

#if !defined(__clang__) && !defined(__CUDACC__)
static_assert(weft::exp(0.0) == 1 && weft::pow(2, 3) == 8);
#endif
