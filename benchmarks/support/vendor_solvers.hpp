// The vendor's dense solvers: cuSOLVER's, or the LAPACK of the selected library.
#pragma once

#include <functional>

#include "support/names.hpp"

namespace bench {

enum class Solver { lu, cholesky, qr, eigh, svd };

/// Readies getrf, potrf, geqrf, syevd or the SVD on an m × n matrix that is stored by columns, with m ≥ n.
/// The last two find the vectors, and leave the values in `values`. The SVD is gesvd on a GPU, and the faster
/// gesdd on a CPU.
template <class T>
std::function<void()> vendor_solver(Solver solver, int m, int n, T* a, RealOf<T>* values);

}  // namespace bench
