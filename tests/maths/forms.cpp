// Every way to call one of weft's own maths functions gives the bits of the scalar call.
#include "maths/arguments.hpp"
#include "support/catch.hpp"
#include "weft/array.hpp"

namespace {

using maths_test::Arguments;
using maths_test::require_scalar_bits;

template <class V, class T = typename V::value_type>
[[gnu::always_inline]] inline void by_vectors(maths_test::Function function, const T* x, const T* y, T* to,
                                              std::size_t count) {
  for (std::size_t i = 0; i < count; i += V::size())
    maths_test::apply(function, V::load(x + i), V::load(y + i)).store(to + i);
}

template <class T, class Call>
void require_of_loop(maths_test::Function function, const Call& call) {
  const Arguments<T> arguments(function);
  std::vector<T> found(arguments.x.size());
  for (std::size_t i = 0; i < found.size(); ++i) found[i] = call(arguments.x[i], arguments.y[i]);
  require_scalar_bits(function, arguments, found);
}

}  // namespace

TEMPLATE_TEST_CASE("a plain loop has the bits of the scalar call", "", float, double) {
  using T = TestType;
  using maths_test::Function;
  require_of_loop<T>(Function::exp, [](T x, T) { return weft::exp(x); });
  require_of_loop<T>(Function::log, [](T x, T) { return weft::log(x); });
  require_of_loop<T>(Function::sin, [](T x, T) { return weft::sin(x); });
  require_of_loop<T>(Function::cos, [](T x, T) { return weft::cos(x); });
  require_of_loop<T>(Function::tanh, [](T x, T) { return weft::tanh(x); });
  require_of_loop<T>(Function::erf, [](T x, T) { return weft::erf(x); });
  require_of_loop<T>(Function::pow, [](T x, T y) { return weft::pow(x, y); });
}

TEMPLATE_TEST_CASE("a Simd has the bits of the scalar call", "", float, double) {
  using T = TestType;
  using Loop = void(maths_test::Function, const T*, const T*, T*, std::size_t);
  const auto of_set = []<class Isa>(Isa) -> Loop* {
    return &Isa::template run<by_vectors<weft::detail::SimdOf<Isa, T>>>;
  };
  for (Loop* loop : {&by_vectors<weft::Simd<T, 2 * weft::Simd<T>::size()>>,
                     weft::detail::for_instruction_set<T, Loop>(of_set)}) {
    for (const auto function : maths_test::functions) {
      const Arguments<T> arguments(function);
      std::vector<T> found(arguments.x.size());
      loop(function, arguments.x.data(), arguments.y.data(), found.data(), found.size());
      require_scalar_bits(function, arguments, found);
    }
  }
}

TEST_CASE("an array expression has the bits of the scalar call") {
  const Arguments<double> arguments(maths_test::Function::pow);
  std::vector<double> found(arguments.x.size());
  const weft::View<const double*, weft::HostSpace> x(arguments.x.data(), found.size());
  const weft::View<const double*, weft::HostSpace> y(arguments.y.data(), found.size());
  const weft::View<double*, weft::HostSpace> result(found.data(), found.size());
  weft::assign(result, weft::pow(x, y));
  require_scalar_bits(maths_test::Function::pow, arguments, found);
  weft::assign(result, weft::sin(x));
  require_scalar_bits(maths_test::Function::sin, arguments, found);
}
