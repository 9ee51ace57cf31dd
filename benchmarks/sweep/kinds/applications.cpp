// Four typical kernels, each as a user would write it with weft, and again on raw pointers.
#include "sweep/data.hpp"
#include "sweep/peers/plain.hpp"
#include "sweep/physics.hpp"

namespace bench::sweep {
namespace {

using plain::Int;

// Where a hand-written kernel finds a component of one of `count` items. The layout is known when it is
// compiled.
template <class Layout, int Components>
struct Places {
  Int count;

  PLAIN_FUNCTION Int operator()(Int item, int c) const {
    return is_left<Layout> ? c * count + item : item * Components + c;
  }
};

// The fluxes through the faces across the middle dimension.
template <class T, class Layout, class I>
void riemann(Trial& trial) {
  const Shape shape(trial.extents(3, trial.elements(20 * sizeof(T))), is_left<Layout>);
  trial.describe(type_name<T>, " ", shape, ", ", type_name<I>, " indices");
  const Places<Layout, 5> at{plain::narrow(shape.size())};
  const auto states = Data<T>::noise(5 * shape.size(), 1);
  const auto out = Data<T>::zeros(5 * shape.size());
  T* const in = states.data();
  plain::loop(
      shape.size(), PLAIN_LAMBDA(Int cell) {
        in[at(cell, 0)] += 2;
        in[at(cell, 4)] += 4;
      });

  const weft::View<T*** [5], Layout> u(in, shape.extent[0], shape.extent[1], shape.extent[2]);
  const weft::View<T*** [5], Layout> fluxes(out.data(), shape.extent[0], shape.extent[1], shape.extent[2]);
  const auto body = WEFT_LAMBDA(I i, I j, I k) {
    T left[5];
    T right[5];
    T flux[5];
    for (int c = 0; c < 5; ++c) {
      left[c] = u(i, j, k, c);
      right[c] = u(i, j + 1, k, c);
    }
    hll_flux(left, right, flux);
    for (int c = 0; c < 5; ++c) fluxes(i, j, k, c) = flux[c];
  };
  const decltype(inside<3>(u)) faces({0, 0, 0}, {shape.extent[0], shape.extent[1] - 1, shape.extent[2]});

  const Int rows = plain::narrow(shape.extent[1]);
  const Int width = plain::narrow(shape.inner);
  const auto peer = [&](T* to) {
    plain::box(
        shape.rows / rows, rows - 1, width, PLAIN_LAMBDA(Int i, Int j, Int k) {
          const Int cell = (i * rows + j) * width + k;
          T left[5];
          T right[5];
          T flux[5];
          for (int c = 0; c < 5; ++c) {
            left[c] = in[at(cell, c)];
            right[c] = in[at(cell + width, c)];
          }
          hll_flux(left, right, flux);
          for (int c = 0; c < 5; ++c) to[at(cell, c)] = flux[c];
        });
  };
  Data<T>::compare(
      trial, out, [&] { weft::parallel_for("flux", faces, body); }, peer, plain::name, roundings<T>(256));
}

// Each site pulls from its neighbours, and collides. The outermost sites are ghosts.
template <class T, class Layout, class I>
void lattice_boltzmann(Trial& trial) {
  Extents extents = trial.extents(2, trial.elements(18 * sizeof(T)));
  for (Index& extent : extents) extent = std::max<Index>(extent, 4);
  const Shape shape(extents, is_left<Layout>);
  trial.describe(type_name<T>, " ", shape, ", ", type_name<I>, " indices, D2Q9");
  const auto populations = Data<T>::noise(9 * shape.size(), 1);
  const auto out = Data<T>::zeros(9 * shape.size());
  T* const in = populations.data();
  plain::loop(9 * shape.size(), PLAIN_LAMBDA(Int e) { in[e] = (in[e] + 4) / 36; });

  const weft::View<T** [9], Layout> before(in, shape.extent[0], shape.extent[1]);
  const weft::View<T** [9], Layout> after(out.data(), shape.extent[0], shape.extent[1]);
  const auto body = WEFT_LAMBDA(I x, I y) {
    T f[9];
    for (int q = 0; q < 9; ++q) f[q] = before(x - velocity_x(q), y - velocity_y(q), q);
    collide(f);
    for (int q = 0; q < 9; ++q) after(x, y, q) = f[q];
  };

  const Places<Layout, 9> at{plain::narrow(shape.size())};
  const Int width = plain::narrow(shape.inner);
  const auto peer = [&](T* to) {
    plain::box(
        1, shape.rows - 2, width - 2, PLAIN_LAMBDA(Int, Int i, Int j) {
          const Int site = (i + 1) * width + j + 1;
          const Int along_x = is_left<Layout> ? 1 : width;
          const Int along_y = is_left<Layout> ? width : 1;
          T f[9];
          for (int q = 0; q < 9; ++q)
            f[q] = in[at(site - velocity_x(q) * along_x - velocity_y(q) * along_y, q)];
          collide(f);
          for (int q = 0; q < 9; ++q) to[at(site, q)] = f[q];
        });
  };
  Data<T>::compare(
      trial, out, [&] { weft::parallel_for("step", inside<2>(after, 1), body); }, peer, plain::name,
      roundings<T>(16));
}

// Particles lie at random on quarters of a cell, so that the deposit is exact in any order.
template <class T, class Layout, class I>
void deposit(Trial& trial) {
  const Index count =
      trial.size(trial.unless_quick(10'000, 50), trial.unless_quick(on_gpu ? 4'000'000 : 200'000, 500));
  const auto edge = static_cast<int>(trial.size(trial.unless_quick(16, 3), trial.unless_quick(200, 10)));
  trial.describe(type_name<T>, " ", count, " on ", edge, "^3 ", layout_name<Layout>, ", ", type_name<I>,
                 " indices");
  const auto random = Data<int>::noise(3 * count, 1);
  const auto coordinates = Data<T>::zeros(3 * count);
  const auto charges = Data<T>::whole_numbers(count, 2);
  const auto out = Data<T>::zeros(Index{edge} * edge * edge);
  weft::parallel_for(
      "place", 3 * count,
      WEFT_LAMBDA(Index e) { coordinates(e) = static_cast<T>(weft::abs(random(e)) % (4 * (edge - 1))) / 4; });

  const weft::View<T* [3], Layout> position(coordinates.data(), count);
  const weft::View<T***, Layout> density(out.data(), edge, edge, edge);
  const auto body = WEFT_LAMBDA(I p) {
    const Cloud<T> x(position(p, 0));
    const Cloud<T> y(position(p, 1));
    const Cloud<T> z(position(p, 2));
    const T charge = charges(p);
    for (int corner = 0; corner < 8; ++corner) {
      const int i = corner / 4;
      const int j = corner / 2 % 2;
      const int k = corner % 2;
      weft::atomic_add(&density(x.cell + i, y.cell + j, z.cell + k),
                       charge * x.share[i] * y.share[j] * z.share[k]);
    }
  };

  const Places<Layout, 3> at{plain::narrow(count)};
  const T* const where = coordinates.data();
  const T* const weights = charges.data();
  const auto peer = [&](T* to) {
    plain::loop<false>(
        count, PLAIN_LAMBDA(Int p) {
          const Cloud<T> x(where[at(p, 0)]);
          const Cloud<T> y(where[at(p, 1)]);
          const Cloud<T> z(where[at(p, 2)]);
          const T charge = weights[p];
          for (int corner = 0; corner < 8; ++corner) {
            const int i = corner / 4;
            const int j = corner / 2 % 2;
            const int k = corner % 2;
            const int slow = is_left<Layout> ? z.cell + k : x.cell + i;
            const int fast = is_left<Layout> ? x.cell + i : z.cell + k;
            plain::atomic_add(to + (slow * edge + y.cell + j) * edge + fast,
                              charge * x.share[i] * y.share[j] * z.share[k]);
          }
        });
  };
  Data<T>::compare(trial, out, [&] { weft::parallel_for("deposit", count, body); }, peer, plain::name);
}

// A team integrates an element's stiffness matrix, and adds it to a global one's entries. Neighbouring
// elements share half of theirs.
template <class T, class I>
void assembly(Trial& trial) {
  const int nodes = trial.one_of(4, 8, 10, 20, 27);
  const int points = trial.one_of(4, 8, 27);
  const int pairs = nodes * nodes;
  const Index elements =
      trial.elements(sizeof(T) * static_cast<std::size_t>((on_gpu ? 4 : 8) * pairs + 3 * points * nodes));
  trial.describe(type_name<T>, " ", elements, " elements, ", nodes, " nodes, ", points, " points, ",
                 type_name<I>);
  const auto slopes = Data<T>::whole_numbers(elements * points * nodes * 3, 1);
  const auto volumes = Data<T>::whole_numbers(elements * points, 2);
  const auto out = Data<T>::zeros((elements + 2) * pairs / 2 + 1);
  const weft::View<int***, Right> entry("entry", elements, nodes, nodes);
  int* const entries = entry.data();
  plain::loop(
      elements * pairs,
      PLAIN_LAMBDA(Int e) { entries[e] = static_cast<int>(e / pairs * pairs / 2 + e % pairs); });

  const weft::View<T*** [3], Right> gradient(slopes.data(), elements, points, nodes);
  const weft::View<T**, Right> weight(volumes.data(), elements, points);
  const auto body = WEFT_LAMBDA(const weft::TeamPolicy<>::member_type& team) {
    const auto e = static_cast<I>(team.league_rank());
    weft::parallel_for(weft::TeamThreadRange(team, pairs), [&](I pair) {
      const I a = pair / nodes;
      const I b = pair % nodes;
      T sum = 0;
      for (I q = 0; q < points; ++q) {
        T product = 0;
        for (int d = 0; d < 3; ++d) product += gradient(e, q, a, d) * gradient(e, q, b, d);
        sum += weight(e, q) * product;
      }
      weft::atomic_add(&out(entry(e, a, b)), sum);
    });
  };

  const T* const g = slopes.data();
  const T* const w = volumes.data();
  const auto peer = [&](T* to) {
    plain::box<false>(
        elements, nodes, nodes, PLAIN_LAMBDA(Int e, Int a, Int b) {
          const Int count = points;
          T sum = 0;
          for (Int q = 0; q < count; ++q) {
            const T* const at_point = g + (e * count + q) * nodes * 3;
            T product = 0;
            for (int d = 0; d < 3; ++d) product += at_point[3 * a + d] * at_point[3 * b + d];
            sum += w[e * count + q] * product;
          }
          plain::atomic_add(to + entries[(e * nodes + a) * nodes + b], sum);
        });
  };
  Data<T>::compare(
      trial, out, [&] { weft::parallel_for("assembly", weft::TeamPolicy<>(elements, weft::AUTO), body); },
      peer, plain::name);
}

}  // namespace

void add_applications(Catalogue& catalogue) {
  catalogue.draw("riemann", [](Trial& t) {
    t.one_of(riemann<double, Left, int>, riemann<double, Right, Index>,
             riemann<float, DefaultLayout, std::size_t>)(t);
  });
  catalogue.draw("boltzmann", [](Trial& t) {
    t.one_of(lattice_boltzmann<double, Left, Index>, lattice_boltzmann<float, Left, int>,
             lattice_boltzmann<double, Right, int>)(t);
  });
  catalogue.draw("deposit",
                 [](Trial& t) { t.one_of(deposit<double, Right, Index>, deposit<float, Left, int>)(t); });
  catalogue.draw("assembly", [](Trial& t) { t.one_of(assembly<double, int>, assembly<float, Index>)(t); });
}

}  // namespace bench::sweep
