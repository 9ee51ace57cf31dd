// The hand-written peers in OpenMP.
#include <cstdlib>
#include <numeric>

#include "by_hand/by_hand.hpp"

namespace bench::by_hand {

void copy(double* to, const double* from, Index n) {
#pragma omp parallel for
  for (Index i = 0; i < n; ++i) to[i] = from[i];
}

void triad(double* out, const double* x, const double* y, Index n) {
#pragma omp parallel for
  for (Index i = 0; i < n; ++i) out[i] = x[i] + 3 * y[i];
}

void fused(double* out, const double* a, const double* b, const double* c, Index n) {
#pragma omp parallel for
  for (Index i = 0; i < n; ++i) out[i] = a[i] + 2 * b[i] * c[i];
}

double dot(const double* x, const double* y, Index n) {
  double total = 0;
#pragma omp parallel for simd reduction(+ : total)
  for (Index i = 0; i < n; ++i) total += x[i] * y[i];
  return total;
}

void stencil(double* out, const double* in, Index edge) {
#pragma omp parallel for collapse(2)
  for (Index i = 1; i < edge - 1; ++i) {
    for (Index j = 1; j < edge - 1; ++j) {
      const Index row = (i * edge + j) * edge;
      for (Index e = row + 1; e < row + edge - 1; ++e) {
        out[e] = in[e - edge * edge] + in[e + edge * edge] + in[e - edge] + in[e + edge] + in[e - 1] +
                 in[e + 1] - 6 * in[e];
      }
    }
  }
}

double sum(const double* in, Index edge) {
  double total = 0;
#pragma omp parallel for reduction(+ : total)
  for (Index row = 0; row < edge * edge; ++row) {
#pragma omp simd reduction(+ : total)
    for (Index k = 0; k < edge; ++k) total += in[row * edge + k];
  }
  return total;
}

double maximum(const double* in, Index edge) {
  double most = in[0];
#pragma omp parallel for reduction(max : most)
  for (Index row = 0; row < edge * edge; ++row) {
#pragma omp simd reduction(max : most)
    for (Index k = 0; k < edge; ++k) most = in[row * edge + k] > most ? in[row * edge + k] : most;
  }
  return most;
}

void forces(double* force, const double* x, const int* neighbours, Index atoms, Index per_atom) {
#pragma omp parallel for
  for (Index i = 0; i < atoms; ++i) {
    double f[3] = {};
    for (Index n = 0; n < per_atom; ++n) {
      const Index j = neighbours[i * per_atom + n];
      const double d[] = {x[3 * i] - x[3 * j], x[3 * i + 1] - x[3 * j + 1], x[3 * i + 2] - x[3 * j + 2]};
      const double scale = force_over_distance(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
      for (int a = 0; a < 3; ++a) f[a] += scale * d[a];
    }
    for (int a = 0; a < 3; ++a) force[3 * i + a] = f[a];
  }
}

Product sparse_product(const SparseRows& a, bool uneven) {
  return [a, uneven](const double* x, double* y) {
    const auto row = [=](int i) {
      double total = 0;
      for (int e = a.offsets[i]; e < a.offsets[i + 1]; ++e) total += a.values[e] * x[a.columns[e]];
      y[i] = total;
    };
    if (uneven) {  // NOLINT(bugprone-branch-clone): the schedules differ
#pragma omp parallel for schedule(dynamic, 1024)
      for (int i = 0; i < a.size; ++i) row(i);
    } else {
#pragma omp parallel for
      for (int i = 0; i < a.size; ++i) row(i);
    }
  };
}

void make_and_drop(std::size_t bytes) {
  void* const memory = std::calloc(bytes, 1);
  for (std::size_t at = 0; at < bytes; at += 4096) static_cast<volatile char*>(memory)[at] = 0;
  std::free(memory);
}

void scan(double* out, const double* in, Index n) { std::inclusive_scan(in, in + n, out); }

}  // namespace bench::by_hand
