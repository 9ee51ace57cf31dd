// The vendor's BLAS on this back end: cuBLAS on a GPU; on a CPU, OpenBLAS and those in WEFT_PEERS.
#pragma once

#include <string>
#include <vector>

#include "weft/core.hpp"

namespace bench {

/// A matrix as the BLAS takes it: by columns, and perhaps transposed.
template <class T>
struct VendorMatrix {
  const T* data;
  int lead;
  bool transposed;

  template <weft::ViewOfRank<2> V>
  VendorMatrix(const V& view)
      : data(view.data()),
        lead(static_cast<int>(
            view.stride(std::is_same_v<typename V::array_layout, weft::LayoutLeft> ? 1 : 0))),
        transposed(std::is_same_v<typename V::array_layout, weft::LayoutRight>) {}
};

/// Starts the libraries, and returns their names, their versions and the kernels that they chose.
std::string start_vendor();

/// The short name of each library.
std::vector<std::string> vendor_names();

/// Sends the calls below to the library at this place in that list. They start with the first.
void select_vendor(std::size_t place);

/// On a CPU, a function of the selected library, or null.
void* vendor_symbol(const char* name);

/// c = a b, where c is m × n, by columns.
template <class T>
void vendor_gemm(int m, int n, int k, VendorMatrix<T> a, VendorMatrix<T> b, T* c, int c_lead);

/// The same for a c with no padding.
template <class T>
void vendor_gemm(int m, int n, int k, VendorMatrix<T> a, VendorMatrix<T> b, T* c) {
  vendor_gemm(m, n, k, a, b, c, m);
}

/// The same for operands of 16 bits, summed in float. Only a GPU's library has it.
template <class Operand, class T>
void vendor_short_gemm(int m, int n, int k, VendorMatrix<Operand> a, VendorMatrix<Operand> b, T* c);

/// y = a x, where a is m × n.
template <class T>
void vendor_gemv(int m, int n, VendorMatrix<T> a, const T* x, T* y);

template <class T>
void vendor_axpy(int n, T alpha, const T* x, T* y);

double vendor_dot(int n, const double* x, const double* y);

}  // namespace bench
