// GEMM beside the vendor's, on shapes, types and layouts that are drawn from a seed.
#include <algorithm>
#include <cstdlib>
#include <random>

#include "products.hpp"
#include "sections.hpp"

namespace bench {
namespace {

// The corner of a matrix whose leading dimension is odd.
template <class T, class Layout>
struct Padded {
  static constexpr bool left = std::is_same_v<Layout, weft::LayoutLeft>;

  Padded(const char* label, int rows, int columns)
      : whole(label, left ? rows | 1 : rows, left ? columns : columns | 1),
        corner(weft::subview(whole, weft::pair(0, rows), weft::pair(0, columns))) {}

  weft::View<T**, Layout> whole;
  weft::View<T**, Layout> corner;
};

template <class T, class ALayout, class BLayout>
double padded_gemm_row(int m, int n, int k) {
  const std::string name = text("gemm ", type_name<T>, " ", m, "x", n, "x", k, ", A ", layout_name<ALayout>,
                                ", B ", layout_name<BLayout>);
  const Padded<T, ALayout> a("a", m, k);
  const Padded<T, BLayout> b("b", k, n);
  const Padded<T, weft::LayoutLeft> c("c", m, n);
  const Padded<T, weft::LayoutLeft> theirs("theirs", m, n);
  with_noise(a.whole, 1);
  with_noise(b.whole, 2);
  const auto ours = [&] { weft::blas::gemm(1, a.corner, b.corner, 0, c.corner); };
  const auto vendor = [&](T* out) { vendor_gemm<T>(m, n, k, a.whole, b.whole, out, m | 1); };
  const auto check = [&] {
    ours();
    vendor(theirs.whole.data());
    require_close(name, c.whole, theirs.whole, product_tolerance<T>(k));
  };
  constexpr Pace quick{.sample_seconds = 0.002, .seconds_per_contender = 0.015, .pause_seconds = 0};
  return compare_with_vendors(
      name, flops(2.0 * m * n * k), ours, [&] { vendor(c.whole.data()); }, check, quick);
}

template <class T>
double gemm_row_in_layouts(std::uint64_t layouts, int m, int n, int k) {
  using Left = weft::LayoutLeft;
  using Right = weft::LayoutRight;
  constexpr double (*rows[])(int, int, int) = {
      padded_gemm_row<T, Left, Left>, padded_gemm_row<T, Left, Right>, padded_gemm_row<T, Right, Left>,
      padded_gemm_row<T, Right, Right>};
  return rows[layouts % 4](m, n, k);
}

}  // namespace

void random_shapes_beside_vendor() {
  constexpr int count = 200;
  const char* const setting = std::getenv("WEFT_SEED");
  const std::uint64_t seed = setting != nullptr ? std::stoull(setting) : std::random_device{}() % 1'000'000;
  start_table(text("Random shapes, with WEFT_SEED=", seed).c_str(), "vendor");
  std::vector<double> ratios;
  double logarithms = 0;
  for (int draw = 0; draw < count; ++draw) {
    weft::Random random(seed, draw);
    const auto extent = [&] { return static_cast<int>(std::pow(10'001, random.uniform())); };
    const int m = extent();
    const int n = extent();
    const int k = extent();
    const auto layouts = static_cast<std::uint64_t>(4 * random.uniform());
    ratios.push_back(draw % 2 == 0 ? gemm_row_in_layouts<double>(layouts, m, n, k)
                                   : gemm_row_in_layouts<float>(layouts, m, n, k));
    logarithms += std::log(ratios.back());
  }
  std::printf("Geometric mean %.2f, worst %.2f, and %td of %d under 0.95\n", std::exp(logarithms / count),
              std::ranges::min(ratios), std::ranges::count_if(ratios, [](double r) { return r < 0.95; }),
              count);
}

}  // namespace bench
