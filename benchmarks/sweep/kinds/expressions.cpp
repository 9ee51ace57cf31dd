// Array expressions: fused, broadcast, and with a transposed operand.
#include "sweep/data.hpp"
#include "sweep/peers/plain.hpp"
#include "weft/array/assign.hpp"
#include "weft/array/axis.hpp"
#include "weft/array/operators.hpp"

namespace bench::sweep {
namespace {

using plain::Int;

template <class T, int Rank, class Layout>
void fused(Trial& trial) {
  const Extents extents = trial.extents(Rank, trial.elements(4 * sizeof(T)));
  const Shape shape = shape_for<Layout>(trial, extents);
  trial.describe(type_name<T>, " ", shape, ", a + 2 b c");
  const Buffer<T> in[] = {Data<T>::whole_numbers(shape.span(), 1), Data<T>::whole_numbers(shape.span(), 2),
                          Data<T>::whole_numbers(shape.span(), 3)};
  const auto out = Data<T>::zeros(shape.span());
  const auto view = [&](const Buffer<T>& buffer) { return view_of<Rank, Layout>(buffer.data(), shape); };
  const auto ours = [a = view(in[0]), b = view(in[1]), c = view(in[2]), d = view(out)] {
    weft::assign(d, a + 2 * b * c);
  };
  const T* const x = in[0].data();
  const T* const y = in[1].data();
  const T* const z = in[2].data();
  const auto peer = [&](T* to) {
    plain::each(shape, PLAIN_LAMBDA(Int e) { to[e] = x[e] + 2 * y[e] * z[e]; });
  };
  Data<T>::compare(trial, out, ours, peer, plain::name);
}

template <class T, class Layout>
void broadcast(Trial& trial) {
  const Shape shape(trial.extents(2, trial.elements(2 * sizeof(T))), is_left<Layout>);
  trial.describe(type_name<T>, " ", shape, ", a + column row");
  const auto in = Data<T>::whole_numbers(shape.size(), 1);
  const auto column = Data<T>::whole_numbers(shape.extent[0], 2);
  const auto row = Data<T>::whole_numbers(shape.extent[1], 3);
  const auto out = Data<T>::zeros(shape.size());
  const auto a = view_of<2, Layout>(in.data(), shape);
  const auto b = view_of<2, Layout>(out.data(), shape);
  const auto ours = [&] { weft::assign(b, a + weft::expand_dims(column, weft::Axis{1}) * row); };
  const T* const from = in.data();
  const T* const slow = shape.left ? row.data() : column.data();
  const T* const fast = shape.left ? column.data() : row.data();
  const Int width = plain::narrow(shape.inner);
  const auto peer = [&](T* to) {
    plain::box(
        1, shape.rows, width,
        PLAIN_LAMBDA(Int, Int i, Int j) { to[i * width + j] = from[i * width + j] + slow[i] * fast[j]; });
  };
  Data<T>::compare(trial, out, ours, peer, plain::name);
}

template <class T, class Layout>
void transposed(Trial& trial, const Extents& extents) {
  const Shape shape(extents, is_left<Layout>);
  trial.describe(type_name<T>, " ", shape, ", a + transpose(b)");
  const auto first = Data<T>::whole_numbers(shape.size(), 1);
  const auto second = Data<T>::whole_numbers(shape.size(), 2);
  const auto out = Data<T>::zeros(shape.size());
  const auto a = view_of<2, Layout>(first.data(), shape);
  const auto b = view_of<2, Layout>(second.data(), Shape({shape.inner, shape.rows}, shape.left));
  const auto like_a = view_of<2, Layout>(second.data(), shape);
  const auto c = view_of<2, Layout>(out.data(), shape);
  const auto ours = [&] { weft::assign(c, a + weft::transpose(b)); };
  const T* const x = first.data();
  const T* const y = second.data();
  const Int width = plain::narrow(shape.inner);
  const Int height = plain::narrow(shape.rows);
  const auto reference = [&](T* to) {
    plain::box(
        1, height, width,
        PLAIN_LAMBDA(Int, Int i, Int j) { to[i * width + j] = x[i * width + j] + y[j * height + i]; });
  };
  Data<T>::check(out, ours, reference);
  trial.time(ours, [&] { weft::assign(c, a + like_a); }, "a + b");
}

}  // namespace

void add_expressions(Catalogue& catalogue) {
  catalogue.draw("expression", [](Trial& t) {
    t.one_of(fused<int, 1, Right>, fused<float, 2, Left>, fused<double, 3, Right>,
             fused<double, 2, Strided>)(t);
  });
  catalogue.draw("broadcast", [](Trial& t) {
    t.one_of(broadcast<float, Right>, broadcast<double, Left>, broadcast<double, Right>)(t);
  });
  catalogue.draw("transposed", [](Trial& t) {
    const auto run =
        t.one_of(transposed<double, DefaultLayout>, transposed<float, Left>, transposed<float, Right>);
    run(t, t.extents(2, t.elements(3 * sizeof(double))));
  });
  catalogue.fix("transposed", [](Trial& t) {
    const Index n = t.unless_quick(on_gpu ? 6000 : 4000, 50);
    transposed<double, DefaultLayout>(t, {n, n});
  });
}

}  // namespace bench::sweep
