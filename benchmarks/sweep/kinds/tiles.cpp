// A user's product on the tile interface.
#include "sweep/data.hpp"
#include "sweep/peers/blas.hpp"
#include "weft/tile.hpp"

namespace bench::sweep {
namespace {

struct Product {
  weft::View<double**, Left> a, b, c;

  WEFT_FUNCTION void operator()(weft::AnyTile auto& tile) const {
    tile.add_product(a, b);
    tile.store(c, [](Index /*i*/, Index /*j*/, double sum) { return sum; });
  }
};

void tile_product(Trial& trial) {
  const int m = trial.matrix_extent();
  const int n = trial.matrix_extent();
  const int k = trial.matrix_extent();
  trial.describe("double ", m, "x", n, "x", k, " Left");
  const auto first = Data<double>::whole_numbers(Index{m} * k, 1);
  const auto second = Data<double>::whole_numbers(Index{k} * n, 2);
  const auto out = Data<double>::zeros(Index{m} * n);
  using Matrix = decltype(Product::a);
  const Product kernel{Matrix(first.data(), m, k), Matrix(second.data(), k, n), Matrix(out.data(), m, n)};
  Data<double>::compare(
      trial, out, [&] { weft::parallel_for(weft::TilePolicy<double, Left>(m, n, k), kernel); },
      [&](double* to) { vendor_gemm<double>(m, n, k, kernel.a, kernel.b, to); }, peers::vendor_name());
}

}  // namespace

void add_tiles(Catalogue& catalogue) { catalogue.draw("tile_kernel", tile_product); }

}  // namespace bench::sweep
