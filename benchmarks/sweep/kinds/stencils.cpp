// The 5-point and 7-point stencils.
#include "sweep/data.hpp"
#include "sweep/peers/plain.hpp"

namespace bench::sweep {
namespace {

using plain::Int;

template <class V, class I>
struct FivePoints {
  V out, u;

  WEFT_FUNCTION void operator()(I i, I j) const {
    out(i, j) = u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1) - 4 * u(i, j);
  }
};

template <class V, class I>
struct SevenPoints {
  V out, u;

  WEFT_FUNCTION void operator()(I i, I j, I k) const {
    out(i, j, k) = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) + u(i, j, k - 1) +
                   u(i, j, k + 1) - 6 * u(i, j, k);
  }
};

template <class T, int Rank>
struct ByHand {
  T* out;
  const T* u;
  Int row, plane;

  PLAIN_FUNCTION void operator()(Int i, Int j, Int k) const {
    const Int e = (i + 1) * plane + (j + 1) * row + k + 1;
    T sum = u[e - row] + u[e + row] + u[e - 1] + u[e + 1];
    if constexpr (Rank == 3) sum += u[e - plane] + u[e + plane];
    out[e] = sum - 2 * Rank * u[e];
  }
};

template <class T, int Rank, class Layout, class I>
void stencil(Trial& trial, const Shape& shape) {
  trial.describe(type_name<T>, " ", shape, ", ", type_name<I>, " indices");
  const auto in = Data<T>::whole_numbers(shape.span(), 1);
  const auto out = Data<T>::zeros(shape.span());
  using V = ViewOf<T, Rank, Layout>;
  const std::conditional_t<Rank == 2, FivePoints<V, I>, SevenPoints<V, I>> body{
      view_of<Rank, Layout>(out.data(), shape), view_of<Rank, Layout>(in.data(), shape)};
  const Index rows = Rank == 2 ? shape.rows : shape.extent[1];
  const auto peer = [&](T* to) {
    plain::box(Rank == 2 ? 1 : shape.rows / rows - 2, rows - 2, shape.inner - 2,
               ByHand<T, Rank>{to, in.data(), plain::narrow(shape.pitch),
                               plain::narrow(Rank == 2 ? 0 : rows * shape.pitch)});
  };
  Data<T>::compare(
      trial, out, [&] { weft::parallel_for("stencil", inside<Rank>(body.u, 1), body); }, peer, plain::name);
}

template <class T, int Rank, class Layout, class I>
void drawn(Trial& trial) {
  Extents extents = trial.extents(Rank, trial.elements(2 * sizeof(T)));
  for (Index& extent : extents) extent = std::max<Index>(extent, 4);
  const bool strided = std::is_same_v<Layout, Strided>;
  stencil<T, Rank, Layout, I>(
      trial, Shape(extents, strided ? is_left<DefaultLayout> : is_left<Layout>, 1, strided ? 3 : 0));
}

}  // namespace

void add_stencils(Catalogue& catalogue) {
  catalogue.draw("stencil2", [](Trial& t) {
    t.one_of(drawn<float, 2, Left, Index>, drawn<double, 2, Right, int>, drawn<float, 2, Right, std::size_t>,
             drawn<double, 2, Left, int>, drawn<double, 2, Strided, Index>)(t);
  });
  catalogue.draw("stencil3", [](Trial& t) {
    t.one_of(drawn<float, 3, Left, int>, drawn<double, 3, DefaultLayout, int>, drawn<float, 3, Right, Index>,
             drawn<double, 3, Left, std::size_t>, drawn<double, 3, Strided, int>)(t);
  });
  catalogue.fix("stencil3", [](Trial& t) {
    const Index n = t.unless_quick(450, 12);
    stencil<double, 3, DefaultLayout, int>(t, Shape({n, n, n}, is_left<DefaultLayout>));
  });
}

}  // namespace bench::sweep
