// Finds the lowest states of a particle in a plane, in a well that is steeper along y than along x.
//
// In a basis of sinc functions on a grid, the Hamiltonian is a dense symmetric matrix. With ħ = m = 1 and the
// potential (x² + ω² y²) / 2, the exact energies are (p + 1/2) + ω (q + 1/2).
#include <algorithm>
#include <iomanip>
#include <iostream>
#include <weft/weft.hpp>

int main() {
  using weft::Index;
  constexpr Index side = 24;
  constexpr Index n = side * side;
  constexpr double step = 0.45;
  constexpr double omega = 1.7;

  const weft::View<double**> hamiltonian("H", n, n);
  weft::parallel_for(
      "assemble", weft::policy_like(hamiltonian), WEFT_LAMBDA(Index i, Index j) {
        const auto kinetic = [](Index apart) {
          const auto d = static_cast<double>(apart);
          const double pi = weft::numbers::pi;
          return (apart == 0 ? pi * pi / 6 : (apart % 2 == 0 ? 1 : -1) / (d * d)) / (step * step);
        };
        const auto place = [](Index k) { return step * (static_cast<double>(k) - (side - 1) / 2.0); };
        const double x = place(i / side);
        const double y = place(i % side);
        hamiltonian(i, j) = (i % side == j % side ? kinetic(i / side - j / side) : 0) +
                            (i / side == j / side ? kinetic(i % side - j % side) : 0) +
                            (i == j ? (x * x + omega * omega * y * y) / 2 : 0);
      });
  const auto [energies, states] = weft::eigh(hamiltonian);

  std::vector<double> exact;
  for (int p = 0; p < 6; ++p) {
    for (int q = 0; q < 6; ++q) exact.push_back(p + 0.5 + omega * (q + 0.5));
  }
  std::ranges::sort(exact);
  const std::vector<double> found = weft::to_vector(energies);
  double error = 0;
  std::cout << "state       energy        exact\n" << std::fixed << std::setprecision(8);
  for (std::size_t k = 0; k < 6; ++k) {
    std::cout << std::setw(5) << k << std::setw(13) << found[k] << std::setw(13) << exact[k] << '\n';
    error += weft::abs(found[k] - exact[k]);
  }

  // The ground state's mean of x² is 1/2.
  const auto ground = weft::subview(states, weft::ALL, 0);
  double spread = 0;
  weft::parallel_reduce(
      "spread", n,
      WEFT_LAMBDA(Index i, double& sum) {
        const Index column = i / side;
        const double x = step * (static_cast<double>(column) - (side - 1) / 2.0);
        sum += x * x * ground(i) * ground(i);
      },
      spread);
  std::cout << "mean of x² in state 0: " << spread << '\n';
  return error < 1e-5 && weft::abs(spread - 0.5) < 1e-6 ? 0 : 1;
}
