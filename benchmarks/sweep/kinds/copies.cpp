// deep_copy of arrays and of values.
#include "sweep/data.hpp"
#include "sweep/peers/plain.hpp"

namespace bench::sweep {
namespace {

using plain::Int;

template <class T, int Rank, class To, class From>
void copy(Trial& trial) {
  const Extents extents = trial.extents(Rank, trial.elements(2 * sizeof(T)));
  const Shape source = shape_for<From>(trial, extents);
  const Shape target(source.extents(is_left<To>), is_left<To>);
  trial.describe(type_name<T>, " ", source, " to ", layout_name<To>);
  const auto in = Data<T>::noise(source.span(), 1);
  const auto out = Data<T>::zeros(target.span());
  const auto from = view_of<Rank, From>(in.data(), source);
  const auto to = view_of<Rank, To>(out.data(), target);
  const auto ours = [&] { weft::deep_copy(weft::DefaultExecutionSpace{}, to, from); };
  ours();
  Data<T>::require_close(Data<T>::row_major(out.data(), target), Data<T>::row_major(in.data(), source));
  // A step of 2 brings in the gaps' bytes too.
  time_beside_copy(trial, ours, bytes_of<T>((1 + source.step) * source.size()));
}

template <class T, int Rank, class Layout>
void fill(Trial& trial) {
  const Extents extents = trial.extents(Rank, trial.elements(sizeof(T)));
  const Shape shape = shape_for<Layout>(trial, extents);
  const T value = static_cast<T>(trial.one_of(0, 7, 7));
  trial.describe(type_name<T>, " ", shape, " with ", value);
  const auto out = Data<T>::noise(shape.span(), 1);
  const auto view = view_of<Rank, Layout>(out.data(), shape);
  const auto peer = [&](T* to) { plain::each(shape, PLAIN_LAMBDA(Int e) { to[e] = value; }); };
  Data<T>::compare(
      trial, out, [&] { weft::deep_copy(weft::DefaultExecutionSpace{}, view, value); }, peer, plain::name);
}

}  // namespace

void add_copies(Catalogue& catalogue) {
  catalogue.draw("copy", [](Trial& t) {
    t.one_of(copy<int, 1, Right, Right>, copy<Complex, 2, Left, Left>,
             copy<double, 3, DefaultLayout, Strided>, copy<float, 2, DefaultLayout, Strided>)(t);
  });
  catalogue.draw("layout_copy", [](Trial& t) {
    t.one_of(copy<double, 2, Left, Right>, copy<float, 2, Right, Left>, copy<Complex, 2, Right, Left>,
             copy<double, 3, Right, Left>, copy<float, 3, Left, Right>, copy<int, 4, Left, Right>)(t);
  });
  catalogue.draw("fill", [](Trial& t) {
    t.one_of(fill<int, 1, Right>, fill<float, 2, Left>, fill<double, 3, Right>, fill<double, 2, Strided>,
             fill<float, 3, Strided>)(t);
  });
}

}  // namespace bench::sweep
