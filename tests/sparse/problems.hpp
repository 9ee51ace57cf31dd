// Discretised equations for the tests of the solvers, and their residuals by a plain loop.
#pragma once

#include <array>
#include <functional>
#include <random>

#include "support/views.hpp"
#include "weft/sparse.hpp"

namespace test {

using weft::Index;
using Cell = std::array<Index, 3>;

template <class T = double>
struct Problem {
  Index size = 0;
  std::vector<weft::Triplet<T>> triplets;

  weft::CsrMatrix<T> matrix() const { return {"a", size, size, triplets}; }

  std::vector<T> times(const std::vector<T>& x) const {
    std::vector<T> y(x.size());
    for (const auto& [i, j, value] : triplets)
      y[static_cast<std::size_t>(i)] += value * x[static_cast<std::size_t>(j)];
    return y;
  }

  /// ‖b − A x‖ / ‖b‖
  double residual(const weft::View<T*>& b, const weft::View<T*>& x) const {
    const std::vector<T> wanted = elements(b);
    const std::vector<T> got = times(elements(x));
    double error = 0;
    double norm = 0;
    for (std::size_t i = 0; i < got.size(); ++i) {
      error = std::hypot(error, weft::abs(wanted[i] - got[i]));
      norm = std::hypot(norm, weft::abs(wanted[i]));
    }
    return error / norm;
  }

  /// Numbers in [−1, 1) that are the same with every standard library.
  std::vector<T> noise(unsigned seed = 1) const {
    std::mt19937 random(seed);
    std::vector<T> values(static_cast<std::size_t>(size));
    for (T& value : values) value = static_cast<float>(random() % 65536) / 32768 - 1;
    return values;
  }
};

struct Medium {
  std::array<double, 3> conductivity{1, 1, 1};  // along each axis
  std::array<double, 3> velocity{};             // in cells
  std::function<double(Cell)> factor = [](Cell /*cell*/) { return 1.0; };
  bool insulated = false;  // otherwise the solution is zero outside
};

/// Diffusion and upwind convection by finite volumes. By default it is the 7-point Laplacian.
template <class T = double>
Problem<T> transport(Cell extent, const Medium& medium = {}) {
  Problem<T> problem{extent[0] * extent[1] * extent[2], {}};
  const Cell stride{extent[1] * extent[2], extent[2], 1};
  const auto add = [&](Index i, Index j, double value) {
    problem.triplets.push_back({i, j, static_cast<decltype(weft::real(T{}))>(value)});
  };
  for (Index row = 0; row < problem.size; ++row) {
    const Cell cell{row / stride[0], row / stride[1] % extent[1], row % extent[2]};
    double diagonal = 0;
    for (std::size_t d = 0; d < 3; ++d) {
      for (const int side : {-1, 1}) {
        Cell other = cell;
        other[d] += side;
        const bool inside = other[d] >= 0 && other[d] < extent[d];
        if (extent[d] == 1 || (!inside && medium.insulated)) continue;
        const double own = medium.factor(cell);
        const double theirs = inside ? medium.factor(other) : own;
        const double link = medium.conductivity[d] * (2 * own * theirs / (own + theirs)) +
                            std::max(-side * medium.velocity[d], 0.0);
        diagonal += link;
        if (inside) add(row, row + side * stride[d], -link);
      }
    }
    add(row, row, diagonal);
  }
  return problem;
}

/// Linear elasticity on unit cubes, with a Poisson ratio of 0.3. Stiff springs hold the nodes at x = 0.
inline Problem<> elastic_beam(Cell nodes, std::vector<double>& coordinates) {
  double stiffness[24][24] = {};
  for (int point = 0; point < 8; ++point) {
    double gradient[8][3];
    for (int k = 0; k < 24; ++k) {
      double& product = gradient[k / 3][k % 3] = 1;
      for (int d = 0; d < 3; ++d) {
        const bool upper = (k / 3 >> d & 1) != 0;
        const double near = 0.5 + (upper == ((point >> d & 1) != 0) ? 0.5 : -0.5) / weft::numbers::sqrt3;
        product *= d != k % 3 ? near : upper ? 1 : -1;
      }
    }
    for (int k = 0; k < 24 * 24; ++k) {
      const double* const u = gradient[k / 24 / 3];
      const double* const v = gradient[k % 24 / 3];
      const int i = k / 24 % 3;
      const int j = k % 3;
      stiffness[k / 24][k % 24] +=
          (1.5 * u[i] * v[j] + u[j] * v[i] + (i == j ? u[0] * v[0] + u[1] * v[1] + u[2] * v[2] : 0)) / 8;
    }
  }
  Problem<> problem{3 * nodes[0] * nodes[1] * nodes[2], {}};
  for (Index node = 0; node < problem.size / 3; ++node) {
    const Cell at{node / nodes[2] / nodes[1], node / nodes[2] % nodes[1], node % nodes[2]};
    for (const Index place : at) coordinates.push_back(static_cast<double>(place));
    for (Index d = 0; d < 3 && at[0] == 0; ++d) problem.triplets.push_back({3 * node + d, 3 * node + d, 1e4});
    if (at[0] + 1 == nodes[0] || at[1] + 1 == nodes[1] || at[2] + 1 == nodes[2]) continue;
    const auto unknown = [&](int k) {
      return 3 * (node + ((k / 3 & 1) * nodes[1] + (k / 6 & 1)) * nodes[2] + k / 12) + k % 3;
    };
    for (int k = 0; k < 24 * 24; ++k)
      problem.triplets.push_back({unknown(k / 24), unknown(k % 24), stiffness[k / 24][k % 24]});
  }
  return problem;
}

}  // namespace test
