// cg, bicgstab and gmres.
#include "sparse/problems.hpp"
#include "support/catch.hpp"

namespace {

using namespace test;  // NOLINT(google-build-using-namespace)
using Status = weft::SolverStatus;
using Vector = weft::View<double*>;
enum class Method { cg, bicgstab, gmres };
constexpr Method methods[] = {Method::cg, Method::bicgstab, Method::gmres};

template <class... Arguments>
weft::SolverReport solve_by(Method method, const Arguments&... arguments) {
  return method == Method::cg         ? weft::cg(arguments...)
         : method == Method::bicgstab ? weft::bicgstab(arguments...)
                                      : weft::gmres(arguments...);
}

Problem<> diagonal_problem(const std::vector<double>& diagonal) {
  Problem<> problem;
  for (const double value : diagonal) {
    problem.triplets.push_back({problem.size, problem.size, value});
    ++problem.size;
  }
  return problem;
}

}  // namespace

TEMPLATE_TEST_CASE("each solver reaches its tolerance, and reports the true residual", "", float, double,
                   weft::complex<double>) {
  using T = TestType;
  const double tolerance = std::is_same_v<T, float> ? 1e-4 : 1e-8;
  for (const Method method : methods) {
    Problem<T> problem = transport<T>({5, 6, 7}, {.velocity = {0, method == Method::cg ? 0.0 : 2.0, 0}});
    if constexpr (!std::is_floating_point_v<T>) {
      for (auto& [i, j, value] : problem.triplets)
        value *= weft::polar(1.0, i < j ? 0.4 : i > j ? -0.4 : method == Method::cg ? 0 : 0.3);
    }
    const auto a = problem.matrix();
    const auto b = view_of(problem.noise());
    const auto x = view_of(problem.noise(2));
    CAPTURE(method);
    const auto [converged, iterations, residual] =
        solve_by(method, a, b, x, weft::SolverOptions{.restart = 19});
    CHECK(converged);
    CHECK((iterations > 5 && iterations < 70));
    CHECK(residual <= tolerance);
    CHECK_THAT(problem.residual(b, x), WithinRel(residual, 0.02));
    CHECK(solve_by(method, a, b, x, weft::SolverOptions{}).iterations == 0);
  }
}

TEST_CASE("a matrix with k different eigenvalues takes k iterations, at any scale and with any strides") {
  for (const Method method : methods) {
    for (const double scale : {1.0, 1e250, -1e-250}) {
      const auto a = diagonal_problem({-1, -2, -4, -2, -1, -8}).matrix();
      const weft::View<double**, weft::LayoutRight> both("both", 6, 2);
      const auto x = weft::subview(both, weft::ALL, 0);
      weft::deep_copy(weft::subview(both, weft::ALL, 1), scale);
      CHECK(solve_by(method, a, weft::subview(both, weft::ALL, 1), x).iterations == 4);
      CHECK_THAT(to_host(both)(5, 0), WithinRel(scale / -8, 1e-10));
      CHECK(to_host(both)(5, 1) == scale);
    }
  }
}

TEST_CASE("a callable takes the iterations of the matrix, whether it is recorded or not") {
  const Problem<> problem =
      transport({9, 8, 7}, {.factor = [](Cell cell) { return 1.0 + static_cast<double>(cell[0]); }});
  const auto a = problem.matrix();
  const weft::Jacobi jacobi(a);
  const auto b = view_of(problem.noise());
  const auto instance = weft::DefaultExecutionSpace::create_instance();
  int calls = 0;
  const auto multiply = [&](const Vector& in, const Vector& out) {
    ++calls;
    weft::spmv(1, a, in, 0, out);
  };
  const auto precondition = [&](const auto& space, const auto& in, const auto& out) {
    jacobi(space, in, out);
  };
  for (const Method method : methods) {
    const Vector xs[] = {Vector("x", b.size()), Vector("x", b.size()), Vector("x", b.size())};
    weft::fence();
    const int iterations = solve_by(method, a, b, xs[0], weft::SolverOptions{}, jacobi).iterations;
    calls = 0;
    CHECK(solve_by(method, instance, multiply, b, xs[1], weft::SolverOptions{}, precondition).iterations ==
          iterations);
    CHECK(calls > iterations);
    calls = 0;
    CHECK(solve_by(method, multiply, b, xs[2], weft::SolverOptions{.recordable = true}, precondition)
              .iterations == iterations);
    CHECK((calls < iterations) == on_gpu);
    for (const Vector& x : xs) CHECK(problem.residual(b, x) <= 1e-8);
  }
}

TEST_CASE("flexible gmres takes a preconditioner that is itself a solver") {
  const Problem<> problem = transport({20, 20, 1}, {.velocity = {1, 3, 0}});
  const auto a = problem.matrix();
  const auto b = view_of(problem.noise());
  const Vector x("x", b.size());
  const auto inner = [&](const Vector& in, const Vector& out) {
    weft::deep_copy(out, 0.0);
    weft::gmres(a, in, out, {.max_iterations = 8});
  };
  CHECK(weft::gmres(a, b, x, {.flexible = true}, inner).iterations < 14);
  CHECK(problem.residual(b, x) <= 1e-8);
}

TEST_CASE("gmres keeps its basis orthogonal through a long cycle") {
  std::vector<double> diagonal(60);
  for (int k = 0; double& value : diagonal) value = std::pow(1.4, k++);
  const Problem<> problem = diagonal_problem(diagonal);
  const auto b = view_of(problem.noise());
  CHECK(weft::gmres(problem.matrix(), b, Vector("x", 60),
                    {.tolerance = 1e-6, .max_iterations = 60, .restart = 1'000'000})
            .converged);
}

TEST_CASE("the callback sees each iteration, and can stop the solver") {
  const Problem<> problem = transport({9, 9, 9});
  const auto a = problem.matrix();
  const auto b = view_of(problem.noise());
  for (const Method method : methods) {
    std::vector<double> history;
    const weft::SolverOptions watching{.progress = [&](int iteration, double residual) {
      history.push_back(residual);
      CHECK(iteration == std::ssize(history));
    }};
    const auto whole = solve_by(method, a, b, Vector("x", b.size()), watching);
    REQUIRE(whole.iterations == std::ssize(history));
    const weft::SolverOptions stopping{
        .progress = [](int iteration, double /*residual*/) { return iteration < 9; }};
    for (const weft::SolverOptions& options : {stopping, weft::SolverOptions{.max_iterations = 9}}) {
      const Vector x("x", b.size());
      const auto report = solve_by(method, a, b, x, options);
      CHECK(report.status == (options.max_iterations == 9 ? Status::iteration_limit : Status::stopped));
      CHECK((report.iterations == 9 && !report.converged));
      CHECK_THAT(problem.residual(b, x), WithinRel(history[8], 1e-6));
    }
  }
}

TEST_CASE("a breakdown, a NaN and a stall are reported as such") {
  const auto status_of = [](Method method, const Problem<>& problem, const std::vector<double>& b,
                            const weft::SolverOptions& options = {}) {
    const auto report = solve_by(method, problem.matrix(), view_of(b), Vector("x", b.size()), options);
    CHECK(report.converged == (report.status == Status::converged));
    return report.status;
  };
  const Problem<> rotation{2, {{0, 1, 1}, {1, 0, -1}}};
  CHECK(status_of(Method::cg, diagonal_problem({3, -1, 2}), {1, 1, 1}) == Status::breakdown);
  CHECK(status_of(Method::bicgstab, rotation, {1, 0}) == Status::breakdown);
  CHECK(status_of(Method::gmres, rotation, {1, 0}, {.restart = 1}) == Status::stalled);
  CHECK(status_of(Method::gmres, rotation, {1, 0}) == Status::converged);
  for (const Method method : methods) {
    CAPTURE(method);
    CHECK(status_of(method, diagonal_problem({0, 0}), {1, 1}) == Status::breakdown);
    CHECK(status_of(method, diagonal_problem({1, 0}), {1, 1}) != Status::converged);
    CHECK(status_of(method, diagonal_problem({1, NAN}), {1, 1}) == Status::not_finite);
    CHECK(status_of(method, diagonal_problem({1, 2}), {1, INFINITY}) == Status::not_finite);
    CHECK(status_of(method, transport({6, 6, 6}), transport({6, 6, 6}).noise(), {.tolerance = 1e-20}) ==
          Status::stalled);
    CHECK(status_of(method, {}, {}) == Status::converged);
    const auto x = view_of<double>({NAN, 1});
    CHECK(solve_by(method, rotation.matrix(), Vector("zero", 2), x, weft::SolverOptions{}).converged);
    CHECK(elements(x) == std::vector<double>{0, 0});
  }
}

TEST_CASE("a solver refuses what does not fit") {
  const auto a = diagonal_problem({1, 2, 3}).matrix();
  const Vector b("b", 3);
  const Vector x("x", 3);
  CHECK_THROWS_WITH(weft::cg(a, b, Vector("x", 2)), "cg: A \"a\" is 3×3 but x \"x\" is 2");
  CHECK_THROWS_WITH(weft::gmres(a, Vector("b", 4), x), "gmres: b \"b\" is 4 but x \"x\" is 3");
  CHECK_THROWS_WITH(weft::bicgstab(a, x, x), ContainsSubstring("overlaps b"));
  CHECK_THROWS_WITH(weft::cg(a, b, x, {}, weft::Jacobi(view_of<double>({1, 2}))),
                    ContainsSubstring("is 2×2 but x"));
  CHECK_THROWS_WITH(weft::cg(a, b, x, {.tolerance = NAN}), "cg: the tolerance is negative or NaN");
  CHECK_THROWS_WITH(weft::gmres(a, b, x, {.restart = 0}), ContainsSubstring("restart is 0"));
  CHECK_THROWS_WITH(weft::record([&] { weft::cg(a, b, x); }),
                    ContainsSubstring("while a graph is being recorded"));
}

TEST_CASE("a solution so large that its residual rounds to zero has not converged") {
  for (const Method method : methods) {
    for (int draw = 0; draw < 100; ++draw) {
      const int tenths = draw / 10;
      const double p = 0.1 * (1 + draw % 10);
      const double q = 0.1 * (11 + tenths);
      Problem<> problem;
      problem.size = 2;
      problem.triplets = {{0, 0, p * p}, {0, 1, p * q}, {1, 0, p * q}, {1, 1, q * q}};
      CAPTURE(method, p, q);
      CHECK(!solve_by(method, problem.matrix(), view_of<double>({2, 2}), Vector("x", 2),
                      weft::SolverOptions{.max_iterations = 40})
                 .converged);
    }
  }
}
