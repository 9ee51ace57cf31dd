// Random fills.
#include "sweep/data.hpp"
#include "sweep/peers/peers.hpp"
#include "weft/random/fill.hpp"

namespace bench::sweep {
namespace {

template <class T, int Rank, class Layout>
void fill(Trial& trial, const Extents& extents, bool normal) {
  constexpr int seed = 5;
  const Shape shape(extents, is_left<Layout>);
  trial.describe(type_name<T>, " ", shape);
  const auto out = Data<T>::zeros(shape.size() + 1);
  const auto view = view_of<Rank, Layout>(out.data(), shape);
  const auto ours = [&] { normal ? weft::fill_normal(view, seed) : weft::fill_uniform(view, seed); };
  ours();
  // The peers draw other numbers, so the check is the fills' definition.
  const auto expected = Data<T>::zeros(shape.size());
  weft::parallel_for(
      "expected", shape.size(), WEFT_LAMBDA(Index position) {
        weft::Random random(seed, position, -1);
        expected(position) = normal ? random.normal<T>() : random.uniform<T>();
      });
  Data<T>::require_close(Data<T>::row_major(out.data(), shape), expected, normal ? roundings<T>(64) : 0);
  trial.time(
      ours, [&] { peers::fill_random(normal, out.data(), static_cast<int>(shape.size())); },
      on_gpu ? "cuRAND's Philox" : "xorshift in each thread");
}

template <class T, int Rank, class Layout>
void drawn(Trial& trial, bool normal) {
  fill<T, Rank, Layout>(trial, trial.extents(Rank, trial.elements(on_gpu ? 16 : 64)), normal);
}

template <bool Normal>
void any_fill(Trial& trial) {
  trial.one_of(drawn<double, 1, Right>, drawn<float, 1, Right>, drawn<double, 2, Left>,
               drawn<float, 3, Right>)(trial, Normal);
}

template <bool Normal>
void long_fill(Trial& trial) {
  fill<double, 1, Right>(trial, {trial.unless_quick(on_gpu ? 1 << 25 : 1 << 23, 1000)}, Normal);
}

}  // namespace

void add_random(Catalogue& catalogue) {
  catalogue.draw("fill_uniform", any_fill<false>);
  catalogue.draw("fill_normal", any_fill<true>);
  catalogue.fix("fill_uniform", long_fill<false>);
  if (on_gpu) catalogue.fix("fill_normal", long_fill<true>);
}

}  // namespace bench::sweep
