// A kernel of one's own on the tile interface: the Gaussian similarity of every pair of points.
//
// |x - y|² is |x|² + |y|² - 2 x·y, so the work is a matrix product, finished as its sums are stored.
#include <cstdio>
#include <weft/weft.hpp>

namespace {

using weft::Index;

struct Similarity {
  weft::View<const double**> points;
  weft::View<const double*> squares;
  weft::View<double**> result;
  double width;

  WEFT_FUNCTION void operator()(weft::AnyTile auto& tile) const {
    tile.add_product(points, weft::transpose(points));
    tile.store(result, [&](Index i, Index j, double dot) {
      return weft::exp((2 * dot - squares(i) - squares(j)) / width);
    });
  }
};

}  // namespace

int main() {
  constexpr Index n = 700;
  constexpr Index features = 50;
  constexpr double width = 2.0 * features;
  const weft::View<double**> points("points", n, features);
  const weft::View<double*> squares("squares", n);
  const weft::View<double**> result("result", n, n);
  weft::fill_normal(points, 4);
  weft::parallel_for(
      "squares", n, WEFT_LAMBDA(Index i) {
        for (Index f = 0; f < features; ++f) squares(i) += points(i, f) * points(i, f);
      });
  weft::parallel_for("similarity", weft::TilePolicy<double>(n, n, features),
                     Similarity{points, squares, result, width});

  Index wrong = 0;
  weft::parallel_reduce(
      "check", weft::MDRangePolicy({0, 0}, {n, n}),
      WEFT_LAMBDA(Index i, Index j, Index & count) {
        double distance = 0;
        for (Index f = 0; f < features; ++f)
          distance += (points(i, f) - points(j, f)) * (points(i, f) - points(j, f));
        count += weft::abs(result(i, j) - weft::exp(-distance / width)) < 1e-14 ? 0 : 1;
      },
      wrong);
  std::printf("%d of %d similarities differ from the direct formula\n", static_cast<int>(wrong),
              static_cast<int>(n * n));
  return wrong == 0 ? 0 : 1;
}
