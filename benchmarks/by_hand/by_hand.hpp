// The peers of weft's loops, as an expert would write them with no library: in OpenMP, or in CUDA with CUB.
#pragma once

#include <functional>

#include "weft/core.hpp"

namespace bench::by_hand {

using weft::Index;

void copy(double* to, const double* from, Index n);
void triad(double* out, const double* x, const double* y, Index n);

/// out = a + 2 b c.
void fused(double* out, const double* a, const double* b, const double* c, Index n);

/// On a CPU an OpenMP SIMD reduction, and on a GPU cuBLAS.
double dot(const double* x, const double* y, Index n);

/// The 7-point stencil inside a cube, and the cube's sum and maximum. A cube is the same in either layout.
void stencil(double* out, const double* in, Index edge);
double sum(const double* in, Index edge);
double maximum(const double* in, Index edge);

/// Lennard-Jones forces. All three arrays have the default layout.
void forces(double* force, const double* x, const int* neighbours, Index atoms, Index per_atom);

/// A square matrix in compressed rows.
struct SparseRows {
  int size;
  int entries;
  const int* offsets;
  const int* columns;
  const double* values;
};

/// Readies y = a x: a loop over the rows on a CPU, and cuSPARSE, with its preprocessing, on a GPU.
using Product = std::function<void(const double* x, double* y)>;
Product sparse_product(const SparseRows& a, bool uneven);

/// Gets zeroed memory and gives it back: calloc with each page touched, or a warm CUDA pool and a memset.
void make_and_drop(std::size_t bytes);

/// An inclusive scan: CUB's on a GPU, and a serial loop on a CPU.
void scan(double* out, const double* in, Index n);

/// The force on an atom at distance d from another, over d.
WEFT_FUNCTION inline double force_over_distance(double squared) {
  const double inverse = 1 / (squared + 1);
  const double sixth = inverse * inverse * inverse;
  return 24 * sixth * (2 * sixth - 1) * inverse;
}

}  // namespace bench::by_hand
