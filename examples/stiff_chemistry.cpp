// Robertson's three reactions in each cell of a grid that is hot in the middle. Their rates span nine
// decades, so each cell takes implicit steps of its own, and solves 3×3 systems in registers.
#include <iostream>
#include <weft/weft.hpp>

namespace {

using Amounts = weft::Vec<double, 3>;
using Matrix = weft::Mat<double, 3>;

// A → B, B + B → B + C, and B + C → A + C.
struct Reactions {
  double k1, k2, k3;

  WEFT_FUNCTION Amounts rates(const Amounts& y) const {
    const auto [a, b, c] = y;
    return k1 * a * Amounts{-1, 1, 0} + k2 * b * b * Amounts{0, -1, 1} + k3 * b * c * Amounts{1, -1, 0};
  }

  WEFT_FUNCTION Matrix jacobian(const Amounts& y) const {
    const auto [a, b, c] = y;
    return {{-k1, k3 * c, k3 * b}, {k1, -2 * k2 * b - k3 * c, -k3 * b}, {0, 2 * k2 * b, 0}};
  }
};

// Advances y by the Rosenbrock method of Shampine and Reichelt, whose three stages share one factorisation.
// Returns the number of steps tried, or -1 if that grows too large.
WEFT_FUNCTION int advance(const Reactions& reactions, Amounts& y, double duration) {
  constexpr double tolerance = 1e-7;
  constexpr double root2 = weft::numbers::sqrt2;
  double step = 1e-6;
  for (int tried = 1; tried < 100'000; ++tried) {
    const double h = weft::min(step, duration);
    const auto factors = weft::lu(Matrix::identity() - h / (2 + root2) * reactions.jacobian(y));
    if (factors.status() != 0) {
      step = h / 2;
      continue;
    }
    const Amounts f0 = reactions.rates(y);
    const Amounts k1 = factors.solve(f0);
    const Amounts f1 = reactions.rates(y + h / 2 * k1);
    const Amounts k2 = factors.solve(f1 - k1) + k1;
    const Amounts next = y + h * k2;
    const Amounts k3 = factors.solve(reactions.rates(next) - (6 + root2) * (k2 - f1) - 2 * (k1 - f0));
    const double error = weft::norm(k1 - 2 * k2 + k3) * h / 6 / tolerance;
    step = h * weft::clamp(0.8 / weft::cbrt(error), 0.2, 4.0);
    if (error > 1) continue;
    y = next;
    if (h == duration) return tried;
    duration -= h;
  }
  return -1;
}

}  // namespace

int main() {
  const int n = 48;
  const weft::View<Amounts**> amounts("amounts", n, n);
  const weft::View<int**> steps("steps", n, n);
  weft::deep_copy(amounts, Amounts{1, 0, 0});

  Amounts total;
  weft::parallel_reduce(
      "react", weft::policy_like(amounts),
      WEFT_LAMBDA(weft::Index i, weft::Index j, Amounts & sum) {
        const double x = static_cast<double>(i) / n;
        const double y = static_cast<double>(j) / n;
        const double kelvin = 300 + 16 * 150 * x * (1 - x) * y * (1 - y);
        const double arrhenius = weft::exp(5000 * (1.0 / 300 - 1 / kelvin));
        Amounts own = amounts(i, j);
        steps(i, j) = advance({0.04 * arrhenius, 3e7, 1e4}, own, 40);
        amounts(i, j) = own;
        sum += own;
      },
      total);

  const auto result = weft::create_mirror_view_and_copy(weft::HostSpace{}, amounts);
  std::cout << "A, B and C after 40 s\nat 300 K: " << result(0, 0) << "\nat 450 K: " << result(n / 2, n / 2)
            << "\nmean:     " << total / (n * n) << "\nsteps in a cell: " << weft::minimum(steps) << " to "
            << weft::maximum(steps) << '\n';

  // The cold corner is the classic test problem, whose solution is known.
  const double error = weft::norm(result(0, 0) - Amounts{0.7158270687, 9.185534765e-6, 0.2841637457});
  const double lost = weft::dot(total, Amounts{1, 1, 1}) / (n * n) - 1;
  return weft::minimum(steps) > 0 && error < 1e-5 && weft::abs(lost) < 1e-10 ? 0 : 1;
}
