// Solves on Mat beside Eigen or a hand-written kernel, and batches of systems beside the vendor's.
#include "by_hand/small_solves.hpp"
#include "sections.hpp"
#include "support/report.hpp"
#include "support/vendor_batches.hpp"
#include "weft/linalg/batched.hpp"
#include "weft/small.hpp"

namespace bench {
namespace {

using Numbers = weft::View<double*>;
using Strided = weft::View<double***, weft::LayoutStride>;

Work systems(Index count) { return {static_cast<double>(count) * 1e-3, "per ms"}; }

// Adds n to one element of each row. Unless that is on the diagonal, its column is drawn for each matrix, so
// the exchanges cannot be predicted, and yet the peers' results can be compared to many digits.
struct AddLargeElements {
  double* data;
  Index n;
  bool on_diagonal;

  WEFT_FUNCTION void operator()(Index k) const {
    weft::Random random(3, k);
    const auto draw = [&] { return static_cast<Index>(random.uniform() * static_cast<double>(n)) % n; };
    double* const a = data + k * n * n;
    for (Index i = 0; i < n; ++i) a[i * n + i] += static_cast<double>(n + 1);
    for (Index i = 0; !on_diagonal && i < n; ++i) {
      for (Index j = 0, other = draw(); j < n; ++j) {
        const double own = a[j * n + i];
        a[j * n + i] = a[j * n + other];
        a[j * n + other] = own;
      }
    }
  }
};

Numbers well_conditioned(Index count, Index n, bool definite) {
  const Numbers a = with_noise(Numbers("a", count * n * n), 1);
  weft::parallel_for("large elements", count, AddLargeElements{a.data(), n, definite});
  return a;
}

template <int N>
struct SolveEach {
  weft::View<weft::Mat<double, N>*> a;
  weft::View<weft::Vec<double, N>*> b, x;

  WEFT_FUNCTION void operator()(Index k) const { x(k) = solve(a(k), b(k)); }
};

template <int N>
void fixed_size_row() {
  constexpr Index count = 1'000'000;
  const Numbers a = well_conditioned(count, N, false);
  const Numbers b = with_noise(Numbers("b", count * N), 2);
  const Numbers x("x", count * N);
  const auto vectors = [](const Numbers& numbers) {
    return weft::View<weft::Vec<double, N>*>(reinterpret_cast<weft::Vec<double, N>*>(numbers.data()),
                                             Index{count});
  };
  const SolveEach<N> kernel{
      weft::View<weft::Mat<double, N>*>(reinterpret_cast<weft::Mat<double, N>*>(a.data()), count), vectors(b),
      vectors(x)};
  output_row(
      text("10^6 of ", N, "x", N), systems(count), x,
      [&] { weft::parallel_for("solve", Index{count}, kernel); },
      [&](double* out) { by_hand::small_solves<N>(out, a.data(), b.data(), count); });
}

// cuSOLVER's Cholesky may write to the triangle that is not its own.
struct ClearUpper {
  Numbers a, b;
  Index n;

  WEFT_FUNCTION void operator()(Index e) const {
    if (e % n < e / n % n) a(e) = b(e) = 0;
  }
};

// One operand that a routine overwrites: its first values, as the vendor lays them out and as weft is given
// them.
struct Operand {
  Operand(const Numbers& values, const weft::LayoutStride& vendors, const weft::LayoutStride& own)
      : first(values),
        theirs("theirs", values.size()),
        ours("ours", values.size()),
        our_first("our first", values.size()),
        view(ours.data(), own),
        layout(vendors) {
    weft::deep_copy(Strided(our_first.data(), own), Strided(first.data(), layout));
  }

  void require_same(const std::string& name) const {
    const Numbers result("result", ours.size());
    weft::deep_copy(Strided(result.data(), layout), view);
    if (is_lower) weft::parallel_for("upper", result.size(), ClearUpper{result, theirs, view.extent_int(1)});
    require_close(name, result, theirs, 1e-11);
  }

  Numbers first, theirs, ours, our_first;
  Strided view;
  weft::LayoutStride layout;
  bool is_lower = false;
};

weft::LayoutStride layout_of(Index count, Index rows, Index columns, bool interleaved) {
  return interleaved ? weft::LayoutStride(count, 1, rows, count, columns, count * rows)
                     : weft::LayoutStride(count, rows * columns, rows, columns, columns, 1);
}

Operand operand_of(const Numbers& values, Index rows, Index columns, bool interleaved) {
  const Index count = static_cast<Index>(values.size()) / (rows * columns);
  return {values, weft::LayoutStride(count, rows * columns, rows, 1, columns, rows),
          layout_of(count, rows, columns, interleaved)};
}

// Each call first restores the operand. That copy is timed by itself too, and taken off. `their_other` is
// anything else that the vendor overwrites.
void in_place_row(const std::string& name, const Operand& out, const std::function<void()>& ours,
                  const std::function<void()>& vendor, const Operand* their_other = nullptr) {
  const weft::DefaultExecutionSpace space;
  const auto restore_ours = [&] { weft::deep_copy(space, out.ours, out.our_first); };
  const auto restore_theirs = [&] {
    weft::deep_copy(space, out.theirs, out.first);
    if (their_other != nullptr) weft::deep_copy(space, their_other->theirs, their_other->first);
  };
  std::vector<std::function<void()>> contenders{restore_ours, restore_theirs, [&] {
                                                  restore_ours();
                                                  ours();
                                                }};
  contenders.back()();
  const std::vector<std::string> names = vendor_names();
  for (std::size_t v = 0; v < names.size(); ++v) {
    contenders.emplace_back([&, v] {
      select_vendor(v);
      restore_theirs();
      vendor();
    });
    contenders.back()();
    out.require_same(name);
  }
  const std::vector<Timing> timings = measure(contenders, wait, {0.004, 0.02, 0});
  const auto best = std::ranges::min_element(timings.begin() + 3, timings.end(), {}, &Timing::seconds);
  const double own = timings[2].seconds - timings[0].seconds;
  const double peer = best->seconds - timings[1].seconds;
  add_row(name, systems(out.view.extent_int(0)), {own, 1}, {peer, own / peer},
          names[static_cast<std::size_t>(best - timings.begin() - 3)]);
}

void dense_rows(int count, int n, bool interleaved) {
  const auto name = [&](const char* routine) {
    return text(count, " of ", n, "x", n, ", ", routine, interleaved ? ", Left" : ", Right");
  };
  const weft::View<int*> status("status", count);
  const weft::View<int*> their_pivots("their pivots", count * n);
  const weft::View<int*> our_pivots("our pivots", count * n);
  const weft::View<int**, weft::LayoutStride> pivots(
      our_pivots.data(), weft::LayoutStride(count, interleaved ? 1 : n, n, interleaved ? count : 1));
  const auto sides = [&](int columns) {
    return operand_of(with_noise(Numbers("b", Index{count} * n * columns), 2), n, columns, interleaved);
  };
  const auto vendor = [&](BatchRoutine routine, const Operand& a, const Operand& b) {
    return vendor_batch(
        routine, {count, n, b.view.extent_int(2), a.theirs.data(), their_pivots.data(), b.theirs.data()});
  };
  const Operand b = sides(1);
  const Operand many = sides(10);

  const Operand a = operand_of(well_conditioned(count, n, false), n, n, interleaved);
  in_place_row(
      name("LU"), a, [&] { weft::lu_batched(a.view, pivots, status); }, vendor(BatchRoutine::getrf, a, b));
  for (const Operand* x : {&b, &many}) {
    in_place_row(
        name(x == &b ? "LU solve" : "LU solve of 10"), *x,
        [&] { weft::lu_solve_batched(a.view, pivots, x->view); }, vendor(BatchRoutine::getrs, a, *x));
  }

  Operand l = operand_of(well_conditioned(count, n, true), n, n, interleaved);
  l.is_lower = true;
  in_place_row(
      name("Cholesky"), l, [&] { weft::cholesky_batched(l.view, status); },
      vendor(BatchRoutine::potrf, l, b));
  in_place_row(
      name("Cholesky solve"), b, [&] { weft::cholesky_solve_batched(l.view, b.view); },
      vendor(BatchRoutine::potrs, l, b));
}

struct MakeDominant {
  Strided bands;

  WEFT_FUNCTION void operator()(Index k) const {
    for (int i = 0; i < bands.extent_int(1); ++i) bands(k, i, 1) += 4;
    bands(k, 0, 0) = bands(k, bands.extent_int(1) - 1, 2) = 0;
  }
};

void tridiagonal_row(int count, int n, bool interleaved) {
  const Numbers bands = with_noise(Numbers("a", Index{count} * n * 3), 1);
  const weft::LayoutStride vendors(count, n, n, 1, 3, Index{count} * n);
  weft::parallel_for("dominant", count, MakeDominant{Strided(bands.data(), vendors)});
  const Operand a(bands, vendors, layout_of(count, n, 3, interleaved));
  weft::deep_copy(a.ours, a.our_first);
  const Operand b = operand_of(with_noise(Numbers("b", Index{count} * n), 2), n, 1, interleaved);
  const weft::View<int*> status("status", count);
  in_place_row(
      text(count, " of ", n, ", tridiagonal", interleaved ? ", Left" : ", Right"), b,
      [&] { weft::tridiagonal_solve_batched(a.view, b.view, status); },
      vendor_batch(BatchRoutine::gtsv, {count, n, 1, a.theirs.data(), nullptr, b.theirs.data()}), &a);
}

}  // namespace

void small_solves_beside_peer() {
  start_table("Solves on Mat and Vec", on_gpu ? "by hand" : "Eigen");
  fixed_size_row<3>();
  fixed_size_row<5>();
  fixed_size_row<8>();
}

void batched_systems_beside_vendor() {
  start_table("Batches of double systems beside the vendor's", "vendor");
  for (const int n : {3, 7, 11, 16, 23, 32, 45, 100, 190}) {
    const int count = (n <= 32 ? 100'000 : 80'000'000 / (n * n) / 1000 * 1000) / (on_gpu ? 1 : 5);
    for (const bool interleaved : {false, true}) dense_rows(count, n, interleaved);
  }
  for (const auto& [count, n] : {std::pair(100'000, 30), {20'000, 500}, {5000, 700}, {1000, 3000}}) {
    for (const bool interleaved : {false, true}) tridiagonal_row(count, n, interleaved);
  }
}

}  // namespace bench
