// Printing. Each expected text is what NumPy prints for the same array.
#include <sstream>

#include "support/catch.hpp"
#include "support/views.hpp"
#include "weft/array.hpp"

using test::view_of;

namespace {

template <class A>
std::string printed(const A& array) {
  std::ostringstream out;
  out << array;
  return out.str();
}

}  // namespace

TEST_CASE("arrays print as NumPy's do") {
  const auto rows = weft::expand_dims(weft::linspace(0, 3900, 40), weft::Axis{1});
  const auto grid = weft::eval(weft::astype<int>(rows + weft::linspace(0, 29, 30)));
  CHECK(printed(view_of<double>({1, 2.5, -30})) == "[  1.    2.5 -30. ]");
  CHECK(printed(view_of<double>({1.0 / 3, NAN, -INFINITY, 0})) ==
        "[0.33333333        nan       -inf 0.        ]");
  CHECK(printed(view_of<double>({1e-5, 1.25, -1e100})) == "[ 1.00e-005  1.25e+000 -1.00e+100]");
  CHECK(printed(view_of<float>({0.1F, 1.0F / 3})) == "[0.1        0.33333334]");
  CHECK(printed(view_of<float>({3.04157e-3F, 3.6015186e-2F, 1e-5F})) ==
        "[3.0415701e-03 3.6015186e-02 9.9999997e-06]");
  CHECK(printed(view_of<int>({1, -20, 300})) == "[  1 -20 300]");
  CHECK(printed(view_of<int>({1, -20}) > 0) == "[ True False]");
  CHECK(printed(view_of<weft::complex<double>>({{1, 2.5}, {-0.25, -10}})) == "[ 1.   +2.5j -0.25-10.j ]");
  CHECK(printed(weft::zeros(0, 3)) == "[]");
  CHECK(printed(weft::ones() * 2) == "2.0");
  CHECK(printed(weft::ones() / 3e7) == "3.3333333333333334e-08");
  CHECK(printed(weft::ones() * weft::complex<double>(1, -0.5)) == "(1-0.5j)");
  CHECK(printed(weft::linspace(0, 1, 12)) ==
        "[0.         0.09090909 0.18181818 0.27272727 0.36363636 0.45454545\n"
        " 0.54545455 0.63636364 0.72727273 0.81818182 0.90909091 1.        ]");
  CHECK(printed(weft::linspace(0, 2000, 2001)) ==
        "[0.000e+00 1.000e+00 2.000e+00 ... 1.998e+03 1.999e+03 2.000e+03]");
  CHECK(printed(weft::ones<int>(2, 2, 3) * view_of<int>({1, 2, 30})) ==
        "[[[ 1  2 30]\n"
        "  [ 1  2 30]]\n"
        "\n"
        " [[ 1  2 30]\n"
        "  [ 1  2 30]]]");
  CHECK(printed(weft::transpose(grid)) ==
        "[[   0  100  200 ... 3700 3800 3900]\n"
        " [   1  101  201 ... 3701 3801 3901]\n"
        " [   2  102  202 ... 3702 3802 3902]\n"
        " ...\n"
        " [  27  127  227 ... 3727 3827 3927]\n"
        " [  28  128  228 ... 3728 3828 3928]\n"
        " [  29  129  229 ... 3729 3829 3929]]");
}
