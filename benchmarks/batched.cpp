// Many small products beside the vendor's batched GEMM.
#include "products.hpp"
#include "sections.hpp"
#include "support/vendor_dense.hpp"

namespace bench {
namespace {

using Batch = weft::View<double***, weft::LayoutRight>;
using Interleaved = weft::View<double***, weft::LayoutLeft>;

constexpr int count = 100'000;

struct TeamProducts {
  Batch a, b, c;

  WEFT_FUNCTION void operator()(const weft::TeamPolicy<>::member_type& team) const {
    const Index k = team.league_rank();
    weft::blas::team_gemm(team, 1, weft::subview(a, k, weft::ALL, weft::ALL),
                          weft::subview(b, k, weft::ALL, weft::ALL), 0,
                          weft::subview(c, k, weft::ALL, weft::ALL));
  }
};

// The vendor always gets its own layout, in which these matrices are transposed.
void batch_rows(int n) {
  const Batch a = with_noise(Batch("a", count, n, n), 1);
  const Batch b = with_noise(Batch("b", count, n, n), 2);
  const Batch c("c", count, n, n);
  const Batch theirs("theirs", count, n, n);
  const auto peer = [&] { vendor_gemm_batched(count, n, n, n, b.data(), a.data(), theirs.data()); };
  const auto row = [&](const char* title, const auto& out, const std::function<void()>& ours) {
    const std::string name = text("10^5 of ", n, "x", n, ", ", title);
    compare_with_vendors(name, flops(2.0 * count * n * n * n), ours, peer, [&] {
      weft::deep_copy(out, 0);
      weft::deep_copy(theirs, 0);
      ours();
      peer();
      weft::deep_copy(c, out);
      require_close(name, c, theirs, product_tolerance<double>(n));
    });
  };
  row("gemm_batched, Right", c, [&] { weft::blas::gemm_batched(1, a, b, 0, c); });

  const weft::TeamPolicy<> teams(count, on_gpu ? std::max(n * n / 256, 1) * 32 : 1);
  row("team_gemm", c, [&] { weft::parallel_for("teams", teams, TeamProducts{a, b, c}); });

  const Interleaved left_a("a", count, n, n);
  const Interleaved left_b("b", count, n, n);
  const Interleaved left_c("c", count, n, n);
  weft::deep_copy(left_a, a);
  weft::deep_copy(left_b, b);
  row("gemm_batched, Left", left_c, [&] { weft::blas::gemm_batched(1, left_a, left_b, 0, left_c); });
}

}  // namespace

void batches_beside_vendor() {
  start_table("Batches of double products beside the vendor's", "vendor");
  for (const int n : {8, 12, 16, 20, 24, 27, 32}) batch_rows(n);
}

}  // namespace bench
