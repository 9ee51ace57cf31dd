// spmv beside cuSPARSE, or beside a hand-written OpenMP loop.
#include "weft/sparse.hpp"

#include "by_hand/by_hand.hpp"
#include "sections.hpp"
#include "support/report.hpp"

namespace bench {
namespace {

struct Pattern {
  std::vector<int> offsets{0};
  std::vector<int> columns;

  void end_row() { offsets.push_back(static_cast<int>(columns.size())); }
};

Pattern stencil(int edge) {
  Pattern pattern;
  for (int row = 0; row < edge * edge * edge; ++row) {
    for (int point = 0; point < 27; ++point) {
      const int i = row / (edge * edge) + point / 9 - 1;
      const int j = row / edge % edge + point / 3 % 3 - 1;
      const int k = row % edge + point % 3 - 1;
      if (std::min({i, j, k}) >= 0 && std::max({i, j, k}) < edge)
        pattern.columns.push_back((i * edge + j) * edge + k);
    }
    pattern.end_row();
  }
  return pattern;
}

// A power law: half of the rows have under 4 entries, and the longest a quarter of all columns. A row's
// columns are scattered at random over `reach` of them, or over as many as it needs.
Pattern uneven(int size, int reach) {
  Pattern pattern;
  for (int row = 0; row < size; ++row) {
    weft::Random random(1, row);
    const auto length = static_cast<int>(std::fmin(2 / (1 - random.uniform()), size / 4));
    const int step = std::max(reach / length, 1);
    const int first = std::clamp(row - step * length / 2, 0, size - step * length);
    for (int e = 0; e < length; ++e)
      pattern.columns.push_back(first + e * step + static_cast<int>(random.below(step)));
    pattern.end_row();
  }
  return pattern;
}

void spmv_row(const std::string& name, const Pattern& pattern, bool is_uneven) {
  const int size = static_cast<int>(pattern.offsets.size()) - 1;
  const int entries = pattern.offsets.back();
  const auto offsets = weft::from_vector(pattern.offsets);
  const weft::CsrMatrix<double> a(
      "a", size, size, weft::from_vector(std::vector<Index>(pattern.offsets.begin(), pattern.offsets.end())),
      weft::from_vector(pattern.columns), with_noise(weft::View<double*>("values", entries), 1));
  const auto x = with_noise(weft::View<double*>("x", size), 2);
  const weft::View<double*> y("y", size);
  const weft::View<double*> theirs("theirs", size);
  const auto peer = by_hand::sparse_product(
      {size, entries, offsets.data(), a.column_indices().data(), a.values().data()}, is_uneven);
  const auto ours = [&] { weft::spmv(1, a, x, 0, y); };
  ours();
  peer(x.data(), theirs.data());
  require_close(name, y, theirs, product_tolerance<double>(is_uneven ? size / 4 : 27));
  compare(name, flops(2.0 * entries), ours, [&] { peer(x.data(), y.data()); });
}

}  // namespace

void sparse_beside_peer() {
  start_table("spmv in double", on_gpu ? "cuSPARSE" : "by hand");
  const int edge = on_gpu ? 128 : 80;
  const int power = on_gpu ? 21 : 19;
  spmv_row(text("27-point stencil, ", edge, "^3"), stencil(edge), false);
  spmv_row(text("2^", power, " power-law rows, columns anywhere"), uneven(1 << power, 1 << power), true);
  spmv_row(text("2^", power, " power-law rows, columns nearby"), uneven(1 << power, 1000), true);
}

}  // namespace bench
