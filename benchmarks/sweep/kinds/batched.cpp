// Batches of small products.
#include "weft/blas/batched.hpp"
#include "support/vendor_dense.hpp"
#include "sweep/data.hpp"
#include "sweep/peers/blas.hpp"

namespace bench::sweep {
namespace {

// The vendor always gets its own layout, in which these matrices are transposed.
template <class Layout>
void batch(Trial& trial) {
  const auto m = static_cast<int>(trial.size(3, 48));
  const bool square = trial.between(0, 1) == 0;
  const int n = square ? m : static_cast<int>(trial.size(3, 48));
  const int k = square ? m : static_cast<int>(trial.size(3, 48));
  const Index count = trial.elements(sizeof(double) * static_cast<std::size_t>(m * k + k * n + m * n));
  trial.describe("double ", count, " of ", m, "x", n, "x", k, " ", layout_name<Layout>);
  using Batch = weft::View<double***, Layout>;
  const auto first = Data<double>::whole_numbers(count * m * k, 1);
  const auto second = Data<double>::whole_numbers(count * k * n, 2);
  const Batch a(first.data(), count, m, k);
  const Batch b(second.data(), count, k, n);
  const Batch c("c", count, m, n);
  const auto their_a = Data<double>::row_major(a.data(), shape_of(a));
  const auto their_b = Data<double>::row_major(b.data(), shape_of(b));
  const auto their_c = Data<double>::zeros(count * m * n);
  const auto ours = [&] { weft::blas::gemm_batched(1, a, b, 0, c); };
  const auto peer = [&] {
    vendor_gemm_batched(static_cast<int>(count), n, m, k, their_b.data(), their_a.data(), their_c.data());
  };
  ours();
  peer();
  Data<double>::require_close(Data<double>::row_major(c.data(), shape_of(c)), their_c);
  trial.time(ours, peer, peers::vendor_name());
}

}  // namespace

void add_batched(Catalogue& catalogue) {
  catalogue.draw("gemm_batched", [](Trial& t) { t.one_of(batch<Left>, batch<Right>)(t); });
}

}  // namespace bench::sweep
