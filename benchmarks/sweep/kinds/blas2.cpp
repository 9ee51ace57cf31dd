// Level 2 of the BLAS.
#include "sweep/triangles.hpp"
#include "weft/blas/gemv.hpp"
#include "weft/blas/rank_one.hpp"
#include "weft/blas/symmetric.hpp"
#include "weft/blas/triangular.hpp"

namespace bench::sweep {
namespace {

namespace blas = weft::blas;

template <class T, class Layout>
void gemv(Trial& trial) {
  const Shape shape(trial.extents(2, trial.elements(sizeof(T))), is_left<Layout>);
  trial.describe(type_name<T>, " ", shape);
  const auto matrix = Data<T>::whole_numbers(shape.size(), 1);
  const auto a = view_of<2, Layout>(matrix.data(), shape);
  const auto x = Data<T>::whole_numbers(shape.extent[1], 2);
  const auto y = Data<T>::zeros(shape.extent[0]);
  Data<T>::compare(
      trial, y, [&] { blas::gemv(1, a, x, 0, y); },
      [&](T* to) { vendor_gemv<T>(a.extent_int(0), a.extent_int(1), a, x.data(), to); },
      peers::vendor_name());
}

template <class T, class Layout>
void ger(Trial& trial) {
  const Shape shape(trial.extents(2, trial.elements(2 * sizeof(T))), is_left<Layout>);
  trial.describe(type_name<T>, " ", shape);
  const auto matrix = Data<T>::whole_numbers(shape.size(), 1);
  const auto a = view_of<2, Layout>(matrix.data(), shape);
  const auto x = Data<T>::whole_numbers(shape.extent[0], 2);
  const auto y = Data<T>::whole_numbers(shape.extent[1], 3);
  const auto& fast = shape.left ? x : y;
  const auto& slow = shape.left ? y : x;
  const auto peer = [&](T* to) {
    peers::Matrices<T>::ger(fast.extent_int(0), slow.extent_int(0), fast.data(), slow.data(), to);
  };
  Data<T>::compare(trial, matrix, [&] { blas::ger(1, x, y, a); }, peer, peers::vendor_name());
}

enum class Routine { symv, trmv, trsv };

template <class T, class Layout>
void on_triangle(Trial& trial, Routine routine, int n, bool lower) {
  using Vendor = peers::Matrices<T>;
  const peers::Triangle triangle{n, lower, is_left<Layout>};
  trial.describe(type_name<T>, " ", n, " ", name_of(triangle));
  const auto matrix =
      routine == Routine::symv ? Data<T>::whole_numbers(Index{n} * n, 1) : Data<T>::zeros(Index{n} * n);
  const weft::View<T**, Layout> a(matrix.data(), n, n);
  const auto x = Data<T>::whole_numbers(n, 2);
  const auto y = Data<T>::zeros(n);
  const auto half = half_of(triangle);
  switch (routine) {
    case Routine::symv:
      return Data<T>::compare(
          trial, y, [&] { blas::symv(half, 1, a, x, 0, y); },
          [&](T* to) { Vendor::symv(triangle, a.data(), x.data(), to); }, peers::vendor_name());
    case Routine::trmv:
      return compare_in_place<T>(
          trial, a.data(), n, x, [&] { blas::trmv(half, blas::Diagonal::NonUnit, a, x); },
          [&](T* to) { Vendor::trmv(triangle, a.data(), to); });
    case Routine::trsv:
      return compare_in_place<T>(
          trial, a.data(), n, x, [&] { blas::trsv(half, blas::Diagonal::NonUnit, a, x); },
          [&](T* to) { Vendor::trsv(triangle, a.data(), to); });
  }
}

template <Routine R>
void any_triangle(Trial& trial) {
  const auto run = trial.one_of(on_triangle<double, Left>, on_triangle<double, Right>,
                                on_triangle<float, Left>, on_triangle<float, Right>);
  const auto n = static_cast<int>(std::sqrt(trial.elements(sizeof(double))));
  run(trial, R, n, trial.between(0, 1) == 0);
}

template <Routine R, class Layout>
void large_triangle(Trial& trial) {
  on_triangle<double, Layout>(trial, R, static_cast<int>(trial.unless_quick(on_gpu ? 8192 : 4096, 70)), true);
}

template <Routine R>
void add_triangle(Catalogue& catalogue, const char* name) {
  catalogue.draw(name, any_triangle<R>);
  catalogue.fix(name, large_triangle<R, Left>);
  catalogue.fix(name, large_triangle<R, Right>);
}

}  // namespace

void add_blas2(Catalogue& catalogue) {
  catalogue.draw("gemv", [](Trial& t) {
    t.one_of(gemv<double, Left>, gemv<double, Right>, gemv<float, Left>, gemv<float, Right>)(t);
  });
  catalogue.draw("ger", [](Trial& t) {
    t.one_of(ger<double, Left>, ger<double, Right>, ger<float, Left>, ger<float, Right>)(t);
  });
  add_triangle<Routine::symv>(catalogue, "symv");
  add_triangle<Routine::trmv>(catalogue, "trmv");
  add_triangle<Routine::trsv>(catalogue, "trsv");
}

}  // namespace bench::sweep
