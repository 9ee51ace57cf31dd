// Small, awkward, thin and complex products beside the vendor's BLAS.
#include "products.hpp"
#include "sections.hpp"

namespace bench {
namespace {

using Matrix = weft::View<double**, weft::LayoutLeft>;

struct UsersProduct {
  Matrix a, b, c;

  WEFT_FUNCTION void operator()(weft::AnyTile auto& tile) const {
    tile.add_product(a, b);
    tile.store(c, [](Index /*i*/, Index /*j*/, double sum) { return 2 * sum; });
  }
};

template <class... Properties>
void users_tile_row(int size, int depth) {
  const std::string name = text("a user's tile kernel ", size, "x", size, "x", depth);
  const UsersProduct kernel{with_noise(Matrix("a", size, depth), 1), with_noise(Matrix("b", depth, size), 2),
                            Matrix("c", size, size)};
  const Matrix theirs("theirs", size, size);
  const auto ours = [&] {
    weft::parallel_for(weft::TilePolicy<double, weft::LayoutLeft, Properties...>(size, size, depth), kernel);
  };
  const auto gemm = [&](const Matrix& c) { weft::blas::gemm(2, kernel.a, kernel.b, 0, c); };
  ours();
  gemm(theirs);
  require_close(name, kernel.c, theirs, product_tolerance<double>(depth));
  compare(name, flops(2.0 * size * size * depth), ours, [&] { gemm(kernel.c); });
}

}  // namespace
}  // namespace bench

void bench::other_shapes_beside_vendor() {
  using weft::LayoutLeft;
  start_table("Small, awkward, thin and complex products", "vendor");
  double product = 1;
  for (const int size : {16, 32, 64, 128, 256})
    product *= gemm_row<double, LayoutLeft, LayoutLeft>(size, size, size);
  std::printf("%-81s %7.2f\n", "gemm double 16 to 256, geometric mean", std::pow(product, 0.2));
  for (const int size : {512, 1000, 1023, 1500}) gemm_row<double, LayoutLeft, LayoutLeft>(size, size, size);
  if (on_gpu) {
    gemm_rows<double>(2048);
    gemm_rows<float>(2048);
  }
  gemm_row<double, LayoutLeft, LayoutLeft>(64, 64, 100'000);
  gemm_row<double, LayoutLeft, LayoutLeft>(100'000, 64, 64);
  gemm_row<double, LayoutLeft, LayoutLeft>(4096, 4096, 64);
  gemm_row<weft::complex<double>, LayoutLeft, LayoutLeft>(2048, 2048, 2048);
  gemv_rows<double>(8192, 8192);
  gemv_rows<double>(1'000'000, 16);
  gemv_rows<double>(16, 1'000'000);

  start_table("A user's kernel on the tile interface", "gemm");
  for (const int size : {8, 32, 128, 1024}) users_tile_row(size, size);
  users_tile_row<weft::SplitK>(64, 100'000);
}
