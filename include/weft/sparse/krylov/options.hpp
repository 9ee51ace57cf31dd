// What a Krylov solver is told, and what it reports.
#pragma once

#include <functional>
#include <optional>
#include <tuple>

#include "weft/base/integer.hpp"

namespace WEFT_NAMESPACE {

/// Why a solver stopped.
enum class SolverStatus {
  converged,        ///< The true residual is within the tolerance.
  iteration_limit,  ///< It has taken `max_iterations` iterations.
  breakdown,        ///< The method cannot go on, as when `cg` finds that the matrix is not definite.
  not_finite,       ///< It met a NaN or an infinity.
  stalled,          ///< The true residual has stopped falling.
  stopped,          ///< The `progress` callback returned false.
};

/// The status in words.
inline const char* describe(SolverStatus status) {
  switch (status) {
    case SolverStatus::converged: return "converged";
    case SolverStatus::iteration_limit: return "reached the limit of iterations";
    case SolverStatus::breakdown: return "broke down";
    case SolverStatus::not_finite: return "met a NaN or an infinity";
    case SolverStatus::stalled: return "stalled";
    case SolverStatus::stopped: break;
  }
  return "was stopped by its callback";
}

/// What a solver returns. A structured binding takes its first three members.
struct SolverReport {
  /// Whether `residual` is within the tolerance.
  bool converged = false;
  /// How many iterations it took.
  int iterations = 0;
  /// ‖b − A x‖ / ‖b‖, computed afresh from the x that is returned.
  double residual = 0;
  /// Why it stopped.
  SolverStatus status = SolverStatus::iteration_limit;

  /// For structured bindings.
  template <std::size_t Member>
  auto get() const {
    return std::get<Member>(std::tuple(converged, iterations, residual));
  }
};

namespace detail::krylov {

// A callback that may return nothing, or whether to go on.
class Progress {
 public:
  Progress() = default;

  template <std::invocable<int, double> F>
  Progress(F f)
      : call_([f = std::move(f)](int iteration, double residual) mutable {
          if constexpr (std::is_void_v<std::invoke_result_t<F&, int, double>>) {
            f(iteration, residual);
            return true;
          } else {
            return static_cast<bool>(f(iteration, residual));
          }
        }) {}

  bool is_set() const { return call_ != nullptr; }
  bool operator()(int iteration, double residual) const { return !is_set() || call_(iteration, residual); }

 private:
  std::function<bool(int, double)> call_;
};

}  // namespace detail::krylov

// NOLINTBEGIN(readability-redundant-member-init): without them, g++ warns of each member that a caller omits.
/// The settings of `cg`, `bicgstab` and `gmres`.
struct SolverOptions {
  /// The solver has converged when ‖b − A x‖ ≤ tolerance ‖b‖. By default 1e-8, or 1e-4 in single precision.
  std::optional<double> tolerance = {};
  /// The most iterations that it may take.
  int max_iterations = 10'000;
  /// For `gmres`: the iterations between restarts. It keeps that many vectors.
  int restart = 30;
  /// For `gmres`: whether the preconditioner may differ from call to call. It then keeps twice as many.
  bool flexible = false;
  /// Whether your own operator and preconditioner may be recorded in a graph, and so not be called each time.
  bool recordable = false;
  /// Called as `progress(iteration, residual)` after each iteration, with the method's own estimate of the
  /// relative residual. It may return false to stop the solver.
  detail::krylov::Progress progress = {};
};
// NOLINTEND(readability-redundant-member-init)

}  // namespace WEFT_NAMESPACE

/// @cond
template <>
struct std::tuple_size<weft::SolverReport> : std::integral_constant<std::size_t, 3> {};

template <std::size_t Member>
struct std::tuple_element<Member, weft::SolverReport>
    : std::tuple_element<Member, std::tuple<bool, int, double>> {};
/// @endcond
