// The real routines in every layout, their special values and their errors.
#include "dense/structured.hpp"

using namespace test;  // NOLINT(google-build-using-namespace)
using blas::Diagonal;
using blas::Side;
using blas::Triangle;

TEST_CASE("the symmetric and triangular routines are exact in random placements") {
  check_structured_routines<double, weft::LayoutStride>();
}

TEST_CASE("a triangle of several blocks is exact on a B that is wide enough to stay in place", "[large]") {
  Structured<double, weft::LayoutStride>().triangular(270, 512);
}

TEST_CASE("level 3 is exact across batches of blocks and panels of workspace", "[slow]") {
  Structured<double, weft::LayoutStride> cases;
  cases.triangular(1100, 27);
  cases.triangular(2, 1'100'000);
  cases.symmetric(1500, 2);
  cases.updates(1100, 9);
  cases.updates(20, 5000);
}

TEST_CASE("an infinity in B reaches just the rows of a triangular product that depend on it") {
  Dense<double> b(90, 9, 1);
  b(40, 2) = INFINITY;
  const Placed<double> a("a", Dense<double>(90, 90, 1), {});
  const Placed<double> out("b", b, {});
  blas::trmm(Side::Left, Triangle::Lower, Diagonal::NonUnit, 1, weft::conjugate(a.strided()), out.strided());
  for (Index e = 0; e < 810; ++e)
    b(e / 9, e % 9) = e / 9 >= 40 && e % 9 == 2 ? INFINITY : std::floor(static_cast<double>(e) / 9) + 1;
  CHECK((out.read().values == b.values));
}

TEST_CASE("an infinity in x reaches just the rows of trmv and trsv that depend on it") {
  const bool left = GENERATE(false, true);
  const bool lower = GENERATE(false, true);
  const Placed<double> a("a", Dense<double>(300, 300, 1), {left});
  Dense<double> x(300, 1, 0);
  x(141, 0) = INFINITY;
  const Placed<double> product("x", x, {});
  const Placed<double> solution("x", x, {});
  const auto triangle = lower ? Triangle::Lower : Triangle::Upper;
  blas::trmv(triangle, Diagonal::NonUnit, weft::conjugate(a.strided()), product.vector());
  blas::trsv(triangle, Diagonal::NonUnit, weft::conjugate(a.strided()), solution.vector());
  for (const auto& found : {product.read(), solution.read()}) {
    int wrong = 0;
    for (Index i = 0; i < 300; ++i)
      wrong += (lower ? i < 141 : i > 141) == std::isfinite(found(i, 0)) ? 0 : 1;
    CHECK(wrong == 0);
  }
}

TEST_CASE("an alpha of zero reads no input, and misuse is named") {
  const Placed<double> bad("a", Dense<double>(3, 3, NAN), {});
  const auto a = weft::conjugate(bad.strided());
  const Placed<double> out("c", Dense<double>(3, 3, 1), {});
  const auto c = out.strided();
  blas::hemm(Side::Left, Triangle::Lower, 0, a, a, 2, c);
  blas::herk(Triangle::Lower, 0, a, 3, c);
  CHECK(out.read().values == std::vector<double>{6, 2, 2, 6, 6, 2, 6, 6, 6});
  blas::trsm(Side::Left, Triangle::Lower, Diagonal::NonUnit, 0, a, c);
  CHECK(out.read().values == std::vector<double>(9, 0));

  const weft::View<double**, weft::LayoutStride> wide = weft::View<double**>("wide", 3, 4);
  CHECK_THROWS_WITH(blas::trsm(Side::Left, Triangle::Lower, Diagonal::Unit, 1, weft::conjugate(wide), c),
                    "trsm: A \"wide\" is 3×4, but must be square");
  CHECK_THROWS_WITH(blas::trmm(Side::Right, Triangle::Lower, Diagonal::Unit, 1, a, wide),
                    "trmm: A \"\" is 3×3 but B \"wide\" is 3×4");
  CHECK_THROWS_WITH(blas::hemm(Side::Left, Triangle::Lower, 1, a, weft::conjugate(wide), 0, c),
                    ContainsSubstring("B \"wide\" is 3×4 but C"));
  CHECK_THROWS_WITH(blas::herk(Triangle::Lower, 1, weft::conjugate(c), 0, c),
                    ContainsSubstring("overlaps A"));
  CHECK_THROWS_WITH(blas::trsv(Triangle::Lower, Diagonal::Unit, weft::conjugate(c), out.vector()),
                    ContainsSubstring("overlaps A"));
  CHECK_THROWS_WITH(blas::gerc(1, out.vector(), out.vector(), wide),
                    ContainsSubstring("y \"\" is 3 but A \"wide\" is 3×4"));
}
