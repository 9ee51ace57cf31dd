// Rank-k updates and triangular solves.
#include "sweep/triangles.hpp"
#include "weft/blas/rank_k.hpp"
#include "weft/blas/triangular.hpp"

namespace bench::sweep {
namespace {

namespace blas = weft::blas;

// A square matrix, of which one triangle counts, and a panel of as many rows.
template <class T, class Layout>
struct Operands {
  int n, k;
  peers::Triangle triangle;
  Buffer<T> square_buffer, panel_buffer;
  weft::View<T**, Layout> square, panel;

  explicit Operands(Trial& trial)
      : n(trial.matrix_extent()),
        k(trial.matrix_extent()),
        triangle{n, trial.between(0, 1) == 0, is_left<Layout>},
        square_buffer(Data<T>::zeros(Index{n} * n)),
        panel_buffer(Data<T>::whole_numbers(Index{n} * k, 1)),
        square(square_buffer.data(), n, n),
        panel(panel_buffer.data(), n, k) {
    trial.describe(type_name<T>, " ", n, "x", k, " ", name_of(triangle));
  }
};

template <class T, class Layout>
void syrk(Trial& trial) {
  const Operands<T, Layout> o(trial);
  Data<T>::compare(
      trial, o.square_buffer, [&] { blas::syrk(half_of(o.triangle), 1, o.panel, 0, o.square); },
      [&](T* to) { peers::Matrices<T>::syrk(o.triangle, o.k, o.panel.data(), to); }, peers::vendor_name());
}

template <class T, class Layout>
void trsm(Trial& trial) {
  const Operands<T, Layout> o(trial);
  compare_in_place<T>(
      trial, o.square.data(), o.n, o.panel_buffer,
      [&] {
        blas::trsm(blas::Side::Left, half_of(o.triangle), blas::Diagonal::NonUnit, 1, o.square, o.panel);
      },
      [&](T* to) { peers::Matrices<T>::trsm(o.triangle, o.k, o.square.data(), to); });
}

}  // namespace

void add_blas3(Catalogue& catalogue) {
  catalogue.draw("syrk", [](Trial& t) { t.one_of(syrk<double, Left>, syrk<float, Right>)(t); });
  catalogue.draw("trsm", [](Trial& t) { t.one_of(trsm<double, Left>, trsm<float, Right>)(t); });
}

}  // namespace bench::sweep
