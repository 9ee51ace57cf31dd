// The vendor's batches of linear systems: cuBLAS, cuSOLVER and cuSPARSE, or a parallel loop of LAPACK calls.
#pragma once

#include <functional>

namespace bench {

enum class BatchRoutine { getrf, getrs, potrf, potrs, gtsv };

/// The systems lie one after another, by columns. For gtsv, `a` is all the lower diagonals, then all the main
/// ones, then all the upper ones, and a CPU overwrites them. Pivots count from 1.
struct VendorBatch {
  int count;
  int n;
  int sides;
  double* a;
  int* pivots;
  double* b;
};

/// Readies a call. Cholesky's routines use the lower triangle.
std::function<void()> vendor_batch(BatchRoutine routine, const VendorBatch& v);

}  // namespace bench
