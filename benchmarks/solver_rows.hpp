// The dense solvers beside the vendor's. Both sides start from a copy of the matrix.
#pragma once

#include "support/report.hpp"
#include "support/vendor_solvers.hpp"
#include "weft/blas.hpp"
#include "weft/linalg.hpp"

namespace bench {

template <class T>
class SolverRow {
  using R = RealOf<T>;
  using Matrix = weft::View<T**, weft::LayoutLeft>;
  using Vector = weft::View<T*>;

 public:
  SolverRow(Solver solver, int m, int n)
      : solver_(solver),
        name_(text(solver_names[static_cast<int>(solver)], " ", type_name<T>, " ", m, "x", n)),
        a_(with_noise(Matrix("a", m, n), 1)),
        x_(with_noise(Vector("x", n), 2)),
        ax_("A x", m) {
    if (solver == Solver::cholesky || solver == Solver::eigh)
      make_hermitian(a_, solver == Solver::cholesky ? 2 * std::sqrt(static_cast<R>(n)) : 0);
    weft::blas::gemv(1, a_, x_, 0, ax_);
  }

  void run() const {
    const int m = a_.extent_int(0);
    const int n = a_.extent_int(1);
    const Matrix work("work", m, n);
    const weft::View<R*> values("values", n);
    const auto theirs = vendor_solver<T>(solver_, m, n, work.data(), values.data());
    const auto peer = [&] {
      weft::deep_copy(weft::DefaultExecutionSpace{}, work, a_);
      theirs();
    };
    const double ours = checked_invariant();
    const auto check = [&] {
      peer();
      require_small(solver_ == Solver::eigh || solver_ == Solver::svd
                        ? sum_of_sizes(values) / ours - 1
                        : (log_of_diagonal(work) - ours) / n / n,
                    "disagrees with the peer");
    };
    if constexpr (on_gpu) {
      check();
      compare(name_, flops(operations(m, n)), [&] { solve(); }, peer);
    } else {
      compare_with_vendors(name_, flops(operations(m, n)), [&] { solve(); }, peer, check);
    }
  }

  // The functions with lambdas are public for nvcc.
  static void make_hermitian(const Matrix& a, R shift) {
    weft::parallel_for(
        "hermitian", weft::MDRangePolicy({0, 0}, {a.extent(0), a.extent(0)}), WEFT_LAMBDA(Index i, Index j) {
          if (i <= j) a(i, j) = i == j ? T{weft::real(a(i, i)) + shift} : weft::conj(a(j, i));
        });
  }

  template <class V>
  static double log_of_diagonal(const V& a) {
    double sum = 0;
    weft::parallel_reduce(
        "log", a.extent(1), WEFT_LAMBDA(Index j, double& own) { own += std::log(weft::abs(a(j, j))); }, sum);
    return sum;
  }

  // y = left diag(values) right x.
  template <class Left, class Right>
  Vector through(const Left& left, const weft::View<R*>& values, const Right& right) const {
    const Vector inner("inner", values.size());
    const Vector y("y", ax_.size());
    weft::blas::gemv(1, right, x_, 0, inner);
    weft::parallel_for("scale", values.size(), WEFT_LAMBDA(Index i) { inner(i) *= values(i); });
    weft::blas::gemv(1, left, inner, 0, y);
    return y;
  }

 private:
  static constexpr const char* solver_names[] = {"lu", "cholesky", "qr", "eigh", "svd"};

  // The usual counts, in real operations.
  double operations(double m, double n) const {
    const double of_solver[] = {2 * n / 3, n / 3, 2 * (m - n / 3), 14 * n / 3, 6 * m + 8 * n / 3};
    return (std::is_same_v<T, R> ? 1 : 4) * n * n * of_solver[static_cast<int>(solver_)];
  }

  static double sum_of_sizes(const weft::View<R*>& values) { return weft::blas::asum(values); }

  void require_small(double error, const char* otherwise) const {
    const auto size = static_cast<double>(a_.extent(1));
    if (!(std::abs(error) <= 15 * std::max(size, 100.0) * std::numeric_limits<R>::epsilon()))
      throw std::runtime_error(text(name_, " ", otherwise, ", by ", error));
  }

  void solve() const {
    switch (solver_) {
      case Solver::lu: return static_cast<void>(weft::LU(a_));
      case Solver::cholesky: return static_cast<void>(weft::Cholesky(a_));
      case Solver::qr: return static_cast<void>(weft::QR(a_));
      case Solver::eigh: return static_cast<void>(weft::eigh(a_));
      case Solver::svd: return static_cast<void>(weft::svd(a_));
    }
  }

  // Checks that the factors give A x again, and returns a number that the peer's must share.
  double checked_invariant() const {
    Vector again("again", ax_.size());
    double invariant = 0;
    const auto solve_with = [&](const auto& factors) {
      weft::blas::gemv(1, a_, factors.solve(ax_), 0, again);
    };
    if (solver_ == Solver::lu) {
      const weft::LU lu(a_);
      solve_with(lu);
      invariant = log_of_diagonal(lu.factors());
    } else if (solver_ == Solver::cholesky) {
      const weft::Cholesky cholesky(a_);
      solve_with(cholesky);
      invariant = cholesky.slogdet().logabsdet / 2;
    } else if (solver_ == Solver::qr) {
      const weft::QR qr(a_);
      weft::blas::gemv(1, qr.r(), x_, 0, weft::subview(again, weft::pair<Index, Index>(0, a_.extent(1))));
      qr.apply_q(again);
      invariant = log_of_diagonal(qr.r());
    } else if (solver_ == Solver::eigh) {
      const auto [values, vectors] = weft::eigh(a_);
      again = through(vectors, values, weft::adjoint(vectors));
      invariant = sum_of_sizes(values);
    } else {
      const auto [u, s, vh] = weft::svd(a_);
      again = through(u, s, vh);
      invariant = sum_of_sizes(s);
    }
    weft::blas::axpy(-1, ax_, again);
    require_small(weft::blas::nrm2(again) / weft::blas::nrm2(ax_), "does not give the matrix again");
    return invariant;
  }

  Solver solver_;
  std::string name_;
  Matrix a_;
  Vector x_;
  Vector ax_;
};

// Each type has its own file, as each takes long to compile.
void float_solver_rows();
void complex_solver_rows();

template <class T>
void rows_of_other_type() {
  for (const Solver solver : {Solver::lu, Solver::cholesky, Solver::qr, Solver::eigh, Solver::svd}) {
    const int n = solver == Solver::svd ? 700 : solver == Solver::eigh ? 1500 : 3000;
    SolverRow<T>(solver, n, n).run();
  }
}

}  // namespace bench
