// The peers of the sparse operations and solvers: cuSPARSE and CUDA on a GPU; Eigen, MKL and OpenMP on a CPU.
#pragma once

#include "by_hand/by_hand.hpp"

namespace bench::by_hand {

/// Builds a matrix, whose arrays last until the next call. It is empty if there is no peer for the job.
using Builder = std::function<SparseRows()>;

struct TripletArrays {
  int size;
  int count;
  const int* rows;
  const int* columns;
  const double* values;
};

/// Eigen's setFromTriplets, which has one thread, or CUB's sort and reduction by key.
Builder assembler(const TripletArrays& triplets);

/// On a CPU these need MKL in WEFT_PEERS. Like weft's, their results have sorted columns.
Builder transposer(const SparseRows& a);
Builder adder(const SparseRows& a, const SparseRows& b);
Builder multiplier(const SparseRows& a, const SparseRows& b);

/// y = a x, for matrices of that many columns that are stored by rows.
Product block_product(const SparseRows& a, int columns);

/// So many iterations of conjugate gradients from zero, in one OpenMP region or as launches of one CUDA
/// graph.
Product conjugate_gradients(const SparseRows& a, int iterations);

}  // namespace bench::by_hand
