// Fused array expressions beside hand-written kernels.
#include "by_hand/by_hand.hpp"
#include "sections.hpp"
#include "support/report.hpp"
#include "weft/array.hpp"

namespace bench {
namespace {

template <class V, class... Extents>
void fused_rows(const std::string& shape, Extents... extents) {
  const V a = with_noise(V("a", extents...), 1);
  const V b = with_noise(V("b", extents...), 2);
  const V c = with_noise(V("c", extents...), 3);
  const V d("d", extents...);
  const auto n = static_cast<Index>(a.size());
  output_row(
      "assign(d, a + 2 * b * c), " + shape, doubles(4 * n), d, [&] { weft::assign(d, a + 2 * b * c); },
      [&](double* to) { by_hand::fused(to, a.data(), b.data(), c.data(), n); });
  const auto ours = [&] { return weft::sum(a * b); };
  const auto peer = [&] { return by_hand::dot(a.data(), b.data(), n); };
  if (!(std::abs(ours() - peer()) <= product_tolerance<double>(n)))
    throw std::runtime_error("sum(a * b) differs from the peer's");
  compare("sum(a * b), " + shape, doubles(2 * n), ours, peer);
}

void axis_row(int n, int axis) {
  const auto a = with_noise(weft::View<double**>("a", n, n), 1);
  const auto ones = weft::ones(n);
  const auto theirs = weft::zeros(n);
  const auto ours = [&] { return weft::sum(a, weft::Axis{axis}); };
  const auto peer = [&] {
    vendor_gemv<double>(n, n, axis == 1 ? VendorMatrix<double>(a) : VendorMatrix<double>(weft::transpose(a)),
                        ones.data(), theirs.data());
  };
  peer();
  require_close("sum along an axis", ours(), theirs, product_tolerance<double>(n));
  compare(text("sum(a, Axis{", axis, "}), ", n, "x", n, ", beside gemv"), doubles(Index{n} * n), ours, peer);
}

}  // namespace

void arrays_beside_hand_written() {
  start_table("Array expressions beside hand-written kernels", "peer");
  fused_rows<weft::View<double*>>("2^25", 1 << 25);
  fused_rows<weft::View<double**>>("6000x6000", 6000, 6000);
  using OtherLayout = std::conditional_t<on_gpu, weft::LayoutRight, weft::LayoutLeft>;
  fused_rows<weft::View<double**, OtherLayout>>(text("6000x6000, ", layout_name<OtherLayout>), 6000, 6000);
  for (const int axis : {0, 1}) axis_row(6000, axis);
}

}  // namespace bench
