// Factorisations and solves inside kernels, by a team or by one thread.
#include "small/batches.hpp"
#include "weft/linalg/team_solvers.hpp"

using namespace test;  // NOLINT(google-build-using-namespace)

namespace {

enum class Kind { lu, cholesky, tridiagonal };

struct SolvesInKernel {
  Kind kind;
  weft::View<double***, weft::LayoutStride> matrices, sides;
  weft::View<int**> exchanges;
  weft::View<int*> status;

  // Each member adds its own copy of the status.
  WEFT_FUNCTION void operator()(const weft::TeamPolicy<>::member_type& team) const {
    const auto a = weft::subview(matrices, team.league_rank(), weft::ALL, weft::ALL);
    const auto b = weft::subview(sides, team.league_rank(), weft::ALL, weft::ALL);
    const auto pivots = weft::subview(exchanges, team.league_rank(), weft::ALL);
    const int own = kind == Kind::lu         ? weft::team_lu(team, a, pivots)
                    : kind == Kind::cholesky ? weft::team_cholesky(team, a)
                                             : weft::team_tridiagonal_lu(team, a, pivots);
    if (kind == Kind::lu) weft::team_lu_solve(team, a, pivots, b);
    if (kind == Kind::cholesky) weft::team_cholesky_solve(team, a, b);
    if (kind == Kind::tridiagonal) weft::team_tridiagonal_lu_solve(team, a, pivots, b);
    weft::single(weft::PerThread(team), [&] { weft::atomic_add(&status(team.league_rank()), own); });
  }

  WEFT_FUNCTION void operator()(Index k) const {
    const auto a = weft::subview(matrices, k, weft::ALL, weft::ALL);
    const auto pivots = weft::subview(exchanges, k, weft::ALL);
    status(k) = kind == Kind::lu         ? weft::serial_lu(a, pivots)
                : kind == Kind::cholesky ? weft::serial_cholesky(a)
                                         : weft::serial_tridiagonal_lu(a, pivots);
    for (int j = 0; j < sides.extent_int(2); ++j) {
      const auto b = weft::subview(sides, k, weft::ALL, j);
      if (kind == Kind::lu) weft::serial_lu_solve(a, pivots, b);
      if (kind == Kind::cholesky) weft::serial_cholesky_solve(a, b);
      if (kind == Kind::tridiagonal) weft::serial_tridiagonal_lu_solve(a, pivots, b);
    }
  }
};

}  // namespace

TEST_CASE("teams of any shape, and single threads, solve systems and learn of bad ones") {
  std::mt19937 random(6);
  const Kind kind = GENERATE(Kind::lu, Kind::cholesky, Kind::tridiagonal);
  for (const auto& [members, lanes] : {std::pair(0, 0), {1, 1}, {3, 4}, {40, 1}}) {
    for (const int n : {0, 1, 6, 19}) {
      CAPTURE(static_cast<int>(kind), members, lanes, n);
      Matrices<double> stored = random_matrices<double>(3, n, kind == Kind::tridiagonal ? 4 : n, random);
      Matrices<double> a;
      for (Dense<double>& matrix : stored) {
        if (kind == Kind::cholesky) matrix = made_definite(matrix);
        a.push_back(kind == Kind::tridiagonal ? from_bands(matrix) : matrix);
      }
      stored[2] = Dense<double>(n, stored[2].columns);
      a.pop_back();
      const Matrices<double> b = random_matrices<double>(3, n, n == 6 ? 1 : 5, random);
      const PlacedBatch<double> placed(stored, BatchOrder::by_rows);
      const PlacedBatch<double> x(b, BatchOrder::gaps);
      const SolvesInKernel kernel{kind, placed.view(), x.view(), weft::View<int**>("pivots", 3, n),
                                  weft::View<int*>("status", 3)};
      if (members == 0) weft::parallel_for(3, kernel);
      if (members > 0) weft::parallel_for(weft::TeamPolicy<>(3, members, lanes), kernel);
      REQUIRE(elements(kernel.status) == std::vector{0, 0, n == 0 ? 0 : std::max(members, 1)});
      require_solved(a, x.read(), b);
    }
  }
}

TEST_CASE("a system whose extents do not match is refused") {
  using Matrix = weft::View<double**, weft::HostSpace>;
  REQUIRE_THROWS_WITH(weft::serial_cholesky(Matrix("a", 2, 3)),
                      "serial_cholesky: A is 2×3, which is not square");
  REQUIRE_THROWS_WITH(weft::serial_cholesky_solve(Matrix("a", 2, 2), Matrix("b", 3, 1)),
                      "serial_cholesky_solve: A is 2×2, but another argument has 3 rows");
}
