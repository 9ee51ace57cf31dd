// The loops that hand vectors to a user's function.
#include "weft/simd.hpp"
#include "sweep/data.hpp"
#include "sweep/peers/blas.hpp"
#include "sweep/peers/plain.hpp"

namespace bench::sweep {
namespace {

using plain::Int;

struct LeakyStep {
  template <weft::AnySimd V>
  WEFT_FUNCTION V operator()(V x, V y) const {
    return y + weft::select(x > 0, x, 3 * x);
  }
};

struct AddProduct {
  template <weft::AnySimd V>
  WEFT_FUNCTION V operator()(V sum, V a, V x) const {
    return weft::multiply_add(a, x, sum);
  }
};

template <class T, int Rank, class Layout>
void transform(Trial& trial) {
  const Shape shape = shape_for<Layout>(trial, trial.extents(Rank, trial.elements(3 * sizeof(T))));
  trial.describe(type_name<T>, " ", shape);
  const auto first = Data<T>::whole_numbers(shape.span(), 1);
  const auto second = Data<T>::whole_numbers(shape.span(), 2);
  const auto out = Data<T>::zeros(shape.span());
  const auto view = [&](const Buffer<T>& buffer) { return view_of<Rank, Layout>(buffer.data(), shape); };
  const auto ours = [a = view(first), b = view(second), c = view(out)] {
    weft::simd_transform("leaky step", LeakyStep{}, c, a, b);
  };
  const T* const x = first.data();
  const T* const y = second.data();
  const auto peer = [&](T* to) {
    plain::each(shape, PLAIN_LAMBDA(Int e) { to[e] = y[e] + (x[e] > 0 ? T{1} : T{3}) * x[e]; });
  };
  Data<T>::compare(trial, out, ours, peer, plain::name);
}

template <class T, class Layout>
void row_sums(Trial& trial) {
  const Shape shape(trial.extents(2, trial.elements(sizeof(T))), is_left<Layout>);
  trial.describe(type_name<T>, " ", shape);
  const auto matrix = Data<T>::whole_numbers(shape.size(), 1);
  const auto a = view_of<2, Layout>(matrix.data(), shape);
  const auto x = Data<T>::whole_numbers(shape.extent[1], 2);
  const auto y = Data<T>::zeros(shape.extent[0]);
  const auto keep = WEFT_LAMBDA(Index i, T sum) { y(i) = sum; };
  Data<T>::compare(
      trial, y, [&] { weft::simd_row_sums("products", AddProduct{}, keep, a, x); },
      [&](T* to) { vendor_gemv<T>(a.extent_int(0), a.extent_int(1), a, x.data(), to); },
      peers::vendor_name());
}

}  // namespace

void add_simd(Catalogue& catalogue) {
  catalogue.draw("simd_transform", [](Trial& t) {
    t.one_of(transform<float, 1, Right>, transform<double, 2, Left>, transform<float, 2, Strided>)(t);
  });
  catalogue.draw("simd_row_sums",
                 [](Trial& t) { t.one_of(row_sums<float, Left>, row_sums<double, Right>)(t); });
}

}  // namespace bench::sweep
