// The Krylov solvers on several ranks.
#include "mpi/world.hpp"
#include "weft/mpi.hpp"
#include "weft/sparse.hpp"

namespace {

using namespace test;  // NOLINT(google-build-using-namespace)
using Vector = weft::View<double*>;
using Field = weft::View<double**, weft::LayoutRight>;
constexpr Index nx = 23;
constexpr Index ny = 18;

WEFT_FUNCTION double exact(Index i, Index j) { return static_cast<double>((7 * i + 3 * j) % 11) / 3; }

// The 5-point Laplacian plus a diagonal that varies.
struct Stencil {
  mpi::Decomposition<2> grid;
  std::shared_ptr<mpi::Halo<2>> halo = std::make_shared<mpi::Halo<2>>(grid, 1, mpi::Ghosts::faces);
  Field ghosted{"ghosted", grid.extent(0) + 2, grid.extent(1) + 2};
  Vector diagonal{"diagonal", grid.extent(0) * grid.extent(1)};
  Vector solution{"solution", diagonal.size()};

  Field shaped(const Vector& flat) const { return Field(flat.data(), grid.extent(0), grid.extent(1)); }

  void fill() const {
    const Field d = shaped(diagonal);
    const Field x = shaped(solution);
    const Index first_i = grid.begin(0);
    const Index first_j = grid.begin(1);
    weft::parallel_for(
        weft::policy_like(d), WEFT_LAMBDA(Index i, Index j) {
          d(i, j) = (first_i + i) % 9 == 0 ? 32 : 4;
          x(i, j) = exact(first_i + i, first_j + j);
        });
  }

  void operator()(const Vector& in, const Vector& out) const {
    const Field u = ghosted;
    const Field d = shaped(diagonal);
    const Field result = shaped(out);
    weft::deep_copy(grid.interior(u), shaped(in));
    halo->exchange(u);
    weft::parallel_for(
        weft::policy_like(result), WEFT_LAMBDA(Index i, Index j) {
          result(i, j) =
              d(i, j) * u(i + 1, j + 1) - u(i, j + 1) - u(i + 2, j + 1) - u(i + 1, j) - u(i + 1, j + 2);
        });
  }
};

}  // namespace

TEST_CASE("the solvers give the same bits on any number of ranks") {
  std::vector<double> on_one_rank;
  on_each_size([&](const mpi::Communicator& comm) {
    const Stencil a{mpi::Decomposition<2>(comm, {nx, ny})};
    a.fill();
    const Vector b("b", a.diagonal.size());
    a(a.solution, b);
    std::vector<double> results;
    const auto note = [&](const auto& solve) {
      const Vector x("x", b.size());
      const weft::SolverReport report = solve(x);
      CHECK(report.converged);
      results.insert(results.end(), {1.0 * report.iterations, report.residual, mpi::dot(comm, x, x)});
      const auto wanted = rows_of(a.solution);
      const auto got = rows_of(x);
      CHECK(std::equal(got.begin(), got.end(), wanted.begin(),
                       [](double u, double v) { return std::abs(u - v) < 1e-4; }));
    };
    const weft::Jacobi jacobi(a.diagonal);
    const weft::Chebyshev chebyshev(a, a.diagonal, {.largest_eigenvalue = 2});
    note([&](const Vector& x) { return mpi::cg(comm, a, b, x, {}, jacobi); });
    note([&](const Vector& x) { return mpi::cg(comm, a, b, x, {}, chebyshev); });
    note([&](const Vector& x) { return mpi::bicgstab(comm, a, b, x); });
    note([&](const Vector& x) { return mpi::gmres(comm, a, b, x, {.restart = 12}, jacobi); });
    if (comm.size() == 1) on_one_rank = results;
    if (comm.rank() == 0) CHECK(results == on_one_rank);
  });
}

TEST_CASE("one rank's callback or mistake reaches all, and a rank may have no unknowns") {
  const mpi::Communicator comm;
  const bool last = comm.rank() + 1 == comm.size();
  const std::size_t size = last ? 20 : 0;
  std::vector<weft::Triplet<double>> entries;
  for (Index i = 0; std::cmp_less(i, size); ++i) entries.push_back({i, i, static_cast<double>(i + 1)});
  const weft::CsrMatrix<double> a("a", size, size, entries);
  const Vector b = with_rows(Vector("b", size), counting(size, 1));
  const Vector x("x", size);
  weft::SolverOptions options;
  if (comm.rank() == 0) options.progress = [](int iteration, double /*residual*/) { return iteration < 3; };
  const auto report = mpi::gmres(comm, a, b, x, options);
  CHECK((report.status == weft::SolverStatus::stopped && report.iterations == 3));
  CHECK(mpi::gmres(comm, a, b, x).converged);
  CHECK_THROWS_WITH(mpi::gmres(comm, a, Vector("b", 0), x),
                    ContainsSubstring("b \"b\" is 0 but x \"x\" is 20"));
  if (comm.size() > 1)
    CHECK_THROWS_WITH(mpi::gmres(comm, a, b, x, {.restart = last ? 5 : 6}), ContainsSubstring("restart 5"));
}
