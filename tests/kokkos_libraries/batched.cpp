// The batched solvers of Kokkos Kernels.
#include <KokkosBatched_Gbtrf.hpp>
#include <KokkosBatched_LU_Decl.hpp>

#include "small/batches.hpp"

namespace {

namespace kb = KokkosBatched;
using Number = Kokkos::complex<double>;
using Plain = kb::Algo::Level3::Unblocked;
using Member = Kokkos::TeamPolicy<>::member_type;

// A matrix and a right side for each of the cases in a kernel.
template <class T>
struct Cases {
  Kokkos::View<T***, Kokkos::LayoutStride> matrices, sides;
  Kokkos::View<int**> exchanges;
  Kokkos::View<int*> status;

  KOKKOS_FUNCTION auto a(int k) const { return Kokkos::subview(matrices, k, Kokkos::ALL, Kokkos::ALL); }
  KOKKOS_FUNCTION auto x(int k) const { return Kokkos::subview(sides, k, Kokkos::ALL, 0); }
  KOKKOS_FUNCTION auto pivots(int k) const { return Kokkos::subview(exchanges, k, Kokkos::ALL); }
};

template <class T>
test::Dense<T> flipped(const test::Dense<T>& a, bool conjugates) {
  test::Dense<T> result(a.columns, a.rows);
  for (weft::Index e = 0; e < a.rows * a.columns; ++e) {
    const T element = a(e / a.columns, e % a.columns);
    result(e % a.columns, e / a.columns) = conjugates ? weft::conj(element) : element;
  }
  return result;
}

// Runs `launch` on the matrices as they are stored, and requires the solutions of the systems `meant`.
template <class T, class Launch>
std::vector<int> statuses_of(const test::Matrices<T>& stored, const test::Matrices<T>& meant,
                             const Launch& launch) {
  std::mt19937 random(9);
  const weft::Index count = std::ssize(stored);
  const test::Matrices<T> b = test::random_matrices<T>(count, meant[0].rows, 1, random);
  const test::PlacedBatch<T> a(stored, test::BatchOrder::gaps);
  const test::PlacedBatch<T> x(b, test::BatchOrder::gaps);
  const Cases<T> cases{a.view(), x.view(), Kokkos::View<int**>("pivots", count, meant[0].rows),
                       Kokkos::View<int*>("status", count)};
  launch(cases);
  test::require_solved(meant, x.read(), b);
  return test::elements(cases.status);
}

struct BandSolves : Cases<Number> {
  KOKKOS_FUNCTION void operator()(int /*only*/) const {
    for (const int k : {0, 1, 6}) status(k) = kb::SerialGbtrf<Plain>::invoke(a(k), pivots(k), 2, 1);
    kb::SerialGbtrs<kb::Trans::NoTranspose, Plain>::invoke(a(0), pivots(0), x(0), 2, 1);
    kb::SerialGbtrs<kb::Trans::ConjTranspose, Plain>::invoke(a(1), pivots(1), x(1), 2, 1);
    const auto top = [&](int k) { return Kokkos::subview(a(k), Kokkos::pair(0, 3), Kokkos::ALL); };
    for (const int k : {2, 7}) status(k) = kb::SerialPbtrf<kb::Uplo::Lower, Plain>::invoke(top(k));
    kb::SerialPbtrs<kb::Uplo::Lower, Plain>::invoke(top(2), x(2));
    status(3) = kb::SerialPbtrf<kb::Uplo::Upper, Plain>::invoke(top(3));
    kb::SerialPbtrs<kb::Uplo::Upper, Plain>::invoke(top(3), x(3));
    const auto row = [&](int k, int i) { return Kokkos::subview(a(k), i, Kokkos::ALL); };
    for (const int k : {4, 8}) status(k) = kb::SerialPttrf<Plain>::invoke(row(k, 0), row(k, 1));
    kb::SerialPttrs<kb::Uplo::Upper, Plain>::invoke(row(4, 0), row(4, 1), x(4));
    kb::SerialTbsv<kb::Uplo::Lower, kb::Trans::Transpose, kb::Diag::NonUnit, Plain>::invoke(a(5), x(5), 2);
  }
};

struct DenseSolves : Cases<double> {
  Kokkos::View<double**> room;

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      for (const int k : {0, 1, 7}) status(k) = kb::SerialGetrf<Plain>::invoke(a(k), pivots(k));
      kb::SerialGetrs<kb::Trans::NoTranspose, Plain>::invoke(a(0), pivots(0), x(0));
      kb::SerialGetrs<kb::Trans::Transpose, Plain>::invoke(a(1), pivots(1), x(1));
      status(2) = kb::SerialGesv<kb::Gesv::NoPivoting>::invoke(a(2), x(2), x(2), a(2));
      kb::SerialLU<Plain>::invoke(a(6), 1.0);
      kb::SerialTrsv<kb::Uplo::Upper, kb::Trans::NoTranspose, kb::Diag::NonUnit, Plain>::invoke(1, a(6),
                                                                                                x(6));
    });
    for (const int k : {3, 8}) {
      const int own = kb::TeamVectorGesv<Member, kb::Gesv::StaticPivoting>::invoke(team, a(k), x(k), x(k));
      Kokkos::single(Kokkos::PerTeam(team), [&] { status(k) = own; });
    }
    for (const int k : {4, 5}) kb::TeamLU<Member, Plain>::invoke(team, a(k));
    // The inverse is factored in its turn.
    kb::TeamInverseLU<Member, Plain>::invoke(team, a(5), Kokkos::subview(room, 0, Kokkos::ALL));
    kb::TeamLU<Member, Plain>::invoke(team, a(5));
    for (const int k : {4, 5})
      kb::TeamSolveLU<Member, kb::Trans::NoTranspose, Plain>::invoke(team, a(k), x(k));
  }
};

// LAPACK's storage, in six rows, of the diagonals from `above` the main one to `below` it. The rest is NaN.
test::Dense<Number> band_of(test::Dense<Number>& a, int below, int above, int first_row = 0) {
  test::Dense<Number> band(6, a.columns, test::not_a_number<Number>());
  for (weft::Index i = 0; i < a.rows; ++i) {
    for (weft::Index j = 0; j < a.columns; ++j)
      (i - j > below || j - i > above ? a(i, j) = 0 : band(first_row + above + i - j, j) = a(i, j));
  }
  return band;
}

}  // namespace

TEST_CASE("a kernel solves band systems that are stored as in LAPACK") {
  std::mt19937 random(10);
  const int n = GENERATE(2, 9);
  test::Dense<Number> general = test::random_matrix<Number>(n, n, random);
  test::Dense<Number> lower = test::made_definite(general);
  test::Dense<Number> upper = lower;
  test::Dense<Number> definite = lower;
  test::Dense<Number> tridiagonal = lower;
  band_of(definite, 2, 2);
  band_of(tridiagonal, 1, 1);
  const test::Dense<Number> general_band = band_of(general, 2, 1, 2);
  const test::Dense<Number> lower_band = band_of(lower, 2, 0);
  test::Dense<Number> diagonals = lower_band;
  for (int i = 0; i + 1 < n; ++i) diagonals(1, i) = tridiagonal(i, i + 1);
  test::Dense<Number> indefinite = lower_band;
  indefinite(0, 1) = -1;
  const auto statuses = statuses_of<Number>(
      {general_band, general_band, lower_band, band_of(upper, 0, 2), diagonals, lower_band,
       test::Dense<Number>(6, n), indefinite, indefinite},
      {general, flipped(general, true), definite, definite, tridiagonal, flipped(lower, false)},
      [](const Cases<Number>& cases) { Kokkos::parallel_for(1, BandSolves{cases}); });
  REQUIRE(statuses == std::vector{0, 0, 0, 0, 0, 0, 1, 2, 2});
}

TEST_CASE("a kernel solves dense systems by the spellings of KokkosBatched") {
  std::mt19937 random(11);
  const int n = GENERATE(3, 8, 11);
  const test::Dense<double> general = test::random_matrix<double>(n, n, random);
  test::Dense<double> dominant = general;
  const test::Dense<double> zeros(n, n);
  test::Dense<double> identity = zeros;
  for (int i = 0; i < n; ++i) {
    dominant(i, i) += n;
    identity(i, i) = 1;
  }
  // The inverse of I + N is I - N, if N has only its last column, above the diagonal.
  test::Dense<double> sheared = identity;
  test::Dense<double> unsheared = identity;
  for (int i = 0; i + 1 < n; ++i) unsheared(i, n - 1) = -(sheared(i, n - 1) = general(i, 0));
  const auto statuses = statuses_of<double>(
      {general, general, dominant, general, dominant, sheared, zeros, zeros, zeros},
      {general, flipped(general, false), dominant, general, dominant, unsheared, identity},
      [&](const Cases<double>& cases) {
        Kokkos::parallel_for(Kokkos::TeamPolicy<>(1, 3, 1),
                             DenseSolves{cases, Kokkos::View<double**>("room", 1, n * n)});
      });
  REQUIRE(statuses == std::vector{0, 0, 0, 0, 0, 0, 0, 1, 1});
}
