// Products of a symmetric or a triangular matrix and a square one, from either side.
#include "support/vendor_dense.hpp"
#include "sweep/triangles.hpp"
#include "weft/blas/symmetric.hpp"
#include "weft/blas/triangular.hpp"

namespace bench::sweep {
namespace {

namespace blas = weft::blas;

template <Level3 Routine, class T>
void product(Trial& trial) {
  using Matrix = weft::View<T**, Left>;
  constexpr auto lower = blas::Triangle::Lower;
  const int n = trial.matrix_extent();
  const bool from_right = trial.between(0, 1) == 0;
  const auto side = from_right ? blas::Side::Right : blas::Side::Left;
  trial.describe(type_name<T>, " ", n, " Left, lower, from the ", from_right ? "right" : "left");
  const auto first = Data<T>::whole_numbers(Index{n} * n, 1);
  const auto second = Data<T>::whole_numbers(Index{n} * n, 2);
  const auto out = Data<T>::whole_numbers(Index{n} * n, 3);
  const Matrix a(first.data(), n, n);
  const Matrix b(second.data(), n, n);
  const Matrix c(out.data(), n, n);
  const auto peer = [&](T* to) { vendor_level3<T>(Routine, from_right, n, a.data(), b.data(), to); };
  if constexpr (Routine == Level3::symm) {
    Data<T>::compare(trial, out, [&] { blas::symm(side, lower, 1, a, b, 0, c); }, peer, peers::vendor_name());
  } else {
    compare_in_place<T>(
        trial, a.data(), n, out, [&] { blas::trmm(side, lower, blas::Diagonal::NonUnit, 1, a, c); }, peer);
  }
}

}  // namespace

void add_square_products(Catalogue& catalogue) {
  catalogue.draw("symm", product<Level3::symm, float>);
  catalogue.draw("trmm", product<Level3::trmm, double>);
}

}  // namespace bench::sweep
