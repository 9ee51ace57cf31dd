// Flat loops and boxes.
#include "sweep/data.hpp"
#include "sweep/peers/plain.hpp"

namespace bench::sweep {
namespace {

using plain::Int;

template <class V, class... I>
struct Update {
  V out, x, y;

  WEFT_FUNCTION void operator()(I... i) const { out(i...) = x(i...) + 3 * y(i...); }
};

// The peer is one flat loop if the arrays have no gaps.
template <class T, class Layout, class First, class... Rest>
void update(Trial& trial, const Shape& shape) {
  constexpr int rank = 1 + sizeof...(Rest);
  trial.describe(type_name<T>, " ", shape, ", ", type_name<First>, " indices");
  const auto x = Data<T>::whole_numbers(shape.span(), 1);
  const auto y = Data<T>::whole_numbers(shape.span(), 2);
  const auto out = Data<T>::zeros(shape.span());
  const auto view = [&](const Buffer<T>& buffer) { return view_of<rank, Layout>(buffer.data(), shape); };
  const Update<ViewOf<T, rank, Layout>, First, Rest...> body{view(out), view(x), view(y)};
  const auto ours = [&] {
    if constexpr (rank == 1) {
      weft::parallel_for("update", shape.size(), body);
    } else {
      weft::parallel_for("update", inside<rank>(body.out), body);
    }
  };
  const T* const a = x.data();
  const T* const b = y.data();
  const auto peer = [&](T* to) { plain::each(shape, PLAIN_LAMBDA(Int e) { to[e] = a[e] + 3 * b[e]; }); };
  Data<T>::compare(trial, out, ours, peer, shape.size() == shape.span() ? "a flat loop" : plain::name);
}

template <class T, class Layout, class... I>
void drawn(Trial& trial) {
  const Extents extents = trial.extents(sizeof...(I), trial.elements(3 * sizeof(T)));
  update<T, Layout, I...>(trial, shape_for<Layout>(trial, extents));
}

template <class T, class Layout, class I>
void naive_product(Trial& trial, Index rows, Index columns, Index terms) {
  trial.describe(type_name<T>, " ", rows, "x", columns, "x", terms, " ", layout_name<Layout>, ", ",
                 type_name<I>, " indices, captured bound");
  const auto first = Data<T>::whole_numbers(rows * terms, 1);
  const auto second = Data<T>::whole_numbers(terms * columns, 2);
  const auto out = Data<T>::zeros(rows * columns);
  const weft::View<T**, Layout> a(first.data(), rows, terms);
  const weft::View<T**, Layout> b(second.data(), terms, columns);
  const weft::View<T**, Layout> c(out.data(), rows, columns);
  const auto bound = static_cast<I>(terms);
  const auto body = WEFT_LAMBDA(I i, I j) {
    T sum = 0;
    for (I k = 0; k < bound; ++k) sum += a(i, k) * b(k, j);
    c(i, j) = sum;
  };
  // By columns, the product is that of the transposes by rows, in the other order.
  const T* const slow = is_left<Layout> ? b.data() : a.data();
  const T* const fast = is_left<Layout> ? a.data() : b.data();
  const Int width = plain::narrow(is_left<Layout> ? rows : columns);
  const Int depth = plain::narrow(terms);
  const auto peer = [&](T* to) {
    plain::box<false>(
        1, rows * columns / width, width, PLAIN_LAMBDA(Int, Int i, Int j) {
          const Int count = depth;
          T sum = 0;
          for (Int k = 0; k < count; ++k) sum += slow[i * count + k] * fast[k * width + j];
          to[i * width + j] = sum;
        });
  };
  Data<T>::compare(trial, out, [&] { weft::parallel_for("product", inside<2>(c), body); }, peer, plain::name);
}

}  // namespace

void add_loops(Catalogue& catalogue) {
  using Size = std::size_t;
  catalogue.draw("flat", [](Trial& t) {
    t.one_of(drawn<float, Right, int>, drawn<double, Right, Index>, drawn<int, Right, Size>,
             drawn<double, Strided, int>)(t);
  });
  catalogue.draw("box2", [](Trial& t) {
    t.one_of(drawn<float, Left, int, int>, drawn<double, Right, Size, Size>, drawn<int, Right, Index, Index>,
             drawn<double, Strided, Index, Index>)(t);
  });
  catalogue.draw("box3", [](Trial& t) {
    t.one_of(drawn<float, Right, Index, Index, Index>, drawn<double, Left, Size, Size, Size>,
             drawn<double, DefaultLayout, int, int, int>, drawn<float, Strided, int, int, int>)(t);
  });
  catalogue.draw("box4", [](Trial& t) {
    t.one_of(drawn<float, Left, Index, Index, Index, Index>, drawn<double, Right, int, int, int, int>,
             drawn<double, Strided, Size, Size, Size, Size>)(t);
  });
  catalogue.draw("naive_matmul", [](Trial& t) {
    const auto run = t.one_of(naive_product<float, Left, int>, naive_product<double, Right, Size>,
                              naive_product<double, DefaultLayout, int>, naive_product<float, Right, Index>);
    const Index most = t.unless_quick(on_gpu ? 2000 : 500, 40);
    const Extents sizes{t.size(most / 8, most), t.size(most / 8, most), t.size(4, most)};
    run(t, sizes[0], sizes[1], sizes[2]);
  });

  catalogue.fix("naive_matmul", [](Trial& t) {
    const Index n = t.unless_quick(on_gpu ? 2000 : 500, 20);
    naive_product<double, DefaultLayout, int>(t, n, n, n);
  });
  // On a GPU the default layout puts the short extent slowest, so the second row has it fastest there too.
  catalogue.fix("box3", [](Trial& t) {
    const Index n = t.unless_quick(on_gpu ? 2000 : 1000, 20);
    update<double, DefaultLayout, int, int, int>(t,
                                                 on_gpu ? Shape({5, n, n}, true) : Shape({n, n, 5}, false));
  });
  if (on_gpu) {
    catalogue.fix("box3", [](Trial& t) {
      const Index n = t.unless_quick(2000, 20);
      update<double, Right, int, int, int>(t, Shape({n, n, 5}, false));
    });
  }
}

}  // namespace bench::sweep
