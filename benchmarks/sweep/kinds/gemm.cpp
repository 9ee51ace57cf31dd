// General matrix products.
#include "weft/blas/gemm.hpp"
#include "sweep/data.hpp"
#include "sweep/peers/blas.hpp"

namespace bench::sweep {
namespace {

template <class T, class ALayout, class BLayout>
void gemm(Trial& trial) {
  const int m = trial.matrix_extent();
  const int n = trial.matrix_extent();
  const int k = trial.matrix_extent();
  trial.describe(type_name<T>, " ", m, "x", n, "x", k, ", A ", layout_name<ALayout>, ", B ",
                 layout_name<BLayout>);
  const auto first = Data<T>::whole_numbers(Index{m} * k, 1);
  const auto second = Data<T>::whole_numbers(Index{k} * n, 2);
  const auto out = Data<T>::zeros(Index{m} * n);
  const weft::View<T**, ALayout> a(first.data(), m, k);
  const weft::View<T**, BLayout> b(second.data(), k, n);
  const weft::View<T**, Left> c(out.data(), m, n);
  Data<T>::compare(
      trial, out, [&] { weft::blas::gemm(1, a, b, 0, c); }, [&](T* to) { vendor_gemm<T>(m, n, k, a, b, to); },
      peers::vendor_name());
}

}  // namespace

void add_gemm(Catalogue& catalogue) {
  catalogue.draw("gemm", [](Trial& t) {
    t.one_of(gemm<double, Left, Left>, gemm<double, Right, Left>, gemm<float, Left, Right>,
             gemm<float, Right, Right>, gemm<Complex, Left, Left>)(t);
  });
}

}  // namespace bench::sweep
