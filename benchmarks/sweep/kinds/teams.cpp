// Teams with nested loops, and with scratch and barriers.
#include "sweep/data.hpp"
#include "sweep/peers/peers.hpp"
#include "sweep/peers/plain.hpp"

namespace bench::sweep {
namespace {

using plain::Int;

using Teams = weft::TeamPolicy<>;
using Member = Teams::member_type;

template <class T>
using Matrix = weft::View<T**, Right>;

std::string rows_peer(int terms) {
  if (!on_gpu) return "a plain OpenMP loop over rows";
  return text(peers::lanes_for(terms), " lanes for each row");
}

// A matrix of whole numbers, whose rows are contiguous on every back end.
template <class T>
struct Input {
  Buffer<T> buffer;
  Matrix<T> a;

  Input(Index rows, Index terms, Index seed = 1)
      : buffer(Data<T>::whole_numbers(rows * terms, seed)), a(buffer.data(), rows, terms) {}
};

template <class T, class I>
void nested_sum(Trial& trial, int rows, int terms) {
  trial.describe(type_name<T>, " ", rows, " rows of ", terms, ", ", type_name<I>, " indices");
  const Input<T> input(rows, terms);
  const Matrix<T> a = input.a;
  const auto x = Data<T>::whole_numbers(terms, 2);
  const auto y = Data<T>::zeros(rows);
  const auto body = WEFT_LAMBDA(const Member& team) {
    const auto i = static_cast<I>(team.league_rank());
    T total = 0;
    weft::parallel_reduce(
        weft::TeamThreadRange(team, terms), [&](I j, T& own) { own += a(i, j) * x(j); }, total);
    weft::single(weft::PerTeam(team), [&] { y(i) = total; });
  };
  Data<T>::compare(
      trial, y, [&] { weft::parallel_for("rows", Teams(rows, weft::AUTO), body); },
      [&](T* to) { peers::Rows<T>::products(to, a.data(), x.data(), rows, terms); }, rows_peer(terms));
}

// Each team has a block of rows, each member a row, and each lane some of its terms.
template <class T, class I>
void vector_sum(Trial& trial, int rows, int terms) {
  const int lanes = peers::lanes_for(terms);
  const int block = 256 / lanes;
  trial.describe(type_name<T>, " ", rows, " rows of ", terms, ", ", type_name<I>, " indices");
  const Input<T> input(rows, terms);
  const Matrix<T> a = input.a;
  const auto x = Data<T>::whole_numbers(terms, 2);
  const auto y = Data<T>::zeros(rows);
  const auto body = WEFT_LAMBDA(const Member& team) {
    const int first = static_cast<int>(team.league_rank()) * block;
    weft::parallel_for(
        weft::TeamThreadRange(team, first, first + block < rows ? first + block : rows), [&](I i) {
          T total = 0;
          weft::parallel_reduce(
              weft::ThreadVectorRange(team, terms), [&](I j, T& own) { own += a(i, j) * x(j); }, total);
          weft::single(weft::PerThread(team), [&] { y(i) = total; });
        });
  };
  Data<T>::compare(
      trial, y,
      [&] { weft::parallel_for("rows", Teams((rows + block - 1) / block, weft::AUTO, lanes), body); },
      [&](T* to) { peers::Rows<T>::simd_products(to, a.data(), x.data(), rows, terms); },
      on_gpu ? rows_peer(terms) : "an OpenMP SIMD reduction for each row");
}

template <class T, class I>
void nested_loop(Trial& trial, int rows, int terms) {
  trial.describe(type_name<T>, " ", rows, " rows of ", terms, ", ", type_name<I>, " indices");
  const Input<T> input(rows, terms);
  const Matrix<T> a = input.a;
  const auto scales = Data<T>::whole_numbers(rows, 2);
  const auto out = Data<T>::zeros(Index{rows} * terms);
  const Matrix<T> b(out.data(), rows, terms);
  const auto body = WEFT_LAMBDA(const Member& team) {
    const auto i = static_cast<I>(team.league_rank());
    const T scale = scales(i);
    weft::parallel_for(weft::TeamVectorRange(team, terms), [&](I j) { b(i, j) = scale * a(i, j); });
  };
  const T* const from = a.data();
  const T* const by = scales.data();
  const auto peer = [&](T* to) {
    plain::box(
        1, rows, terms, PLAIN_LAMBDA(Int, Int i, Int j) { to[i * terms + j] = by[i] * from[i * terms + j]; });
  };
  Data<T>::compare(
      trial, out, [&] { weft::parallel_for("rows", Teams(rows, weft::AUTO), body); }, peer, plain::name);
}

template <class T, class I>
void nested_scan(Trial& trial, int rows, int terms) {
  trial.describe(type_name<T>, " ", rows, " rows of ", terms, ", ", type_name<I>, " indices");
  const Input<T> input(rows, terms);
  const Matrix<T> a = input.a;
  const auto out = Data<T>::zeros(Index{rows} * terms);
  const Matrix<T> b(out.data(), rows, terms);
  const auto body = WEFT_LAMBDA(const Member& team) {
    const auto i = static_cast<I>(team.league_rank());
    weft::parallel_scan(weft::TeamThreadRange(team, terms), [&](I j, T& total, bool final) {
      total += a(i, j);
      if (final) b(i, j) = total;
    });
  };
  Data<T>::compare(
      trial, out, [&] { weft::parallel_for("rows", Teams(rows, weft::AUTO), body); },
      [&](T* to) { peers::Rows<T>::scans(to, a.data(), rows, terms); }, rows_peer(terms));
}

template <class T>
void tiled_product(Trial& trial, int tiles) {
  constexpr int tile = peers::Rows<T>::tile;
  using Tile = weft::View<T[tile][tile], Right, Teams::execution_space::scratch_memory_space>;
  const int n = tiles * tile;
  trial.describe(type_name<T>, " ", n, ", 16x16 tiles in scratch");
  if (!on_gpu) trial.exempt();
  const Input<T> first(n, n, 1);
  const Input<T> second(n, n, 2);
  const auto out = Data<T>::zeros(Index{n} * n);
  const Matrix<T> a = first.a;
  const Matrix<T> b = second.a;
  const Matrix<T> c(out.data(), n, n);
  const auto body = WEFT_LAMBDA(const Member& team) {
    const Tile a_tile(team.team_scratch(0));
    const Tile b_tile(team.team_scratch(0));
    const int x = static_cast<int>(team.team_rank()) % tile;
    const int y = static_cast<int>(team.team_rank()) / tile;
    const int i = static_cast<int>(team.league_rank()) / tiles * tile + y;
    const int j = static_cast<int>(team.league_rank()) % tiles * tile + x;
    T total = 0;
    for (int start = 0; start < n; start += tile) {
      a_tile(y, x) = a(i, start + x);
      b_tile(y, x) = b(start + y, j);
      team.team_barrier();
      for (int k = 0; k < tile; ++k) total += a_tile(y, k) * b_tile(k, x);
      team.team_barrier();
    }
    c(i, j) = total;
  };
  const auto policy =
      Teams(tiles * tiles, tile * tile).set_scratch_size(0, weft::PerTeam(2 * Tile::shmem_size()));
  Data<T>::compare(
      trial, out, [&] { weft::parallel_for("tiles", policy, body); },
      [&](T* to) { peers::Rows<T>::tiled_product(to, a.data(), b.data(), n); }, plain::name);
}

void draw_rows(Trial& trial, std::initializer_list<void (*)(Trial&, int, int)> choices) {
  const auto run = choices.begin()[trial.between(0, std::ssize(choices) - 1)];
  const Index elements = trial.elements(2 * sizeof(double));
  const Index terms = trial.size(4, std::clamp<Index>(elements / 256, 40, 4000));
  run(trial, static_cast<int>(elements / terms), static_cast<int>(terms));
}

}  // namespace

void add_teams(Catalogue& catalogue) {
  using Size = std::size_t;
  catalogue.draw("team_sum",
                 [](Trial& t) { draw_rows(t, {nested_sum<double, int>, nested_sum<float, Index>}); });
  catalogue.draw("team_vector",
                 [](Trial& t) { draw_rows(t, {vector_sum<double, Index>, vector_sum<float, int>}); });
  catalogue.draw("team_loop",
                 [](Trial& t) { draw_rows(t, {nested_loop<double, Size>, nested_loop<float, int>}); });
  catalogue.draw("team_scan",
                 [](Trial& t) { draw_rows(t, {nested_scan<double, int>, nested_scan<float, Size>}); });
  catalogue.draw("team_scratch", [](Trial& t) {
    const auto run = t.one_of(tiled_product<float>, tiled_product<double>);
    run(t, static_cast<int>(on_gpu ? t.size(t.unless_quick(16, 1), t.unless_quick(128, 3)) : t.size(1, 4)));
  });

  if (on_gpu) {
    for (const auto run : {tiled_product<float>, tiled_product<double>})
      catalogue.fix("team_scratch", [run](Trial& t) { run(t, static_cast<int>(t.unless_quick(128, 2))); });
  }
  for (const int terms : {48, 500, 1000}) {
    catalogue.fix("team_sum", [terms](Trial& t) {
      nested_sum<double, int>(
          t, static_cast<int>(t.unless_quick(on_gpu ? 48'000'000 : 12'000'000, 10'000) / terms), terms);
    });
  }
}

}  // namespace bench::sweep
