// The vendor's BLAS on any shape, for the routines that support/vendor.hpp lacks or has only in part.
#pragma once

#include "support/vendor.hpp"

namespace bench::sweep::peers {

inline std::string vendor_name() { return vendor_names().back(); }

/// For float, double and complex<double>. The elements of a vector lie `step` apart.
template <class T>
struct Level1 {
  static void axpy(int n, T alpha, const T* x, T* y, int step);
  static void scal(int n, T alpha, T* x, int step);
  static T dot(int n, const T* x, const T* y, int step);
  static double nrm2(int n, const T* x, int step);
  static double asum(int n, const T* x, int step);
  static int iamax(int n, const T* x, int step);  // from 0
};

/// A triangle of a square matrix, which is stored by columns or else by rows.
struct Triangle {
  int order;
  bool lower;
  bool by_columns;

  bool lower_by_columns() const { return lower == by_columns; }
};

/// For float and double, with an alpha of 1 and a beta of 0. Other matrices are stored as the triangle is,
/// with no padding.
template <class T>
struct Matrices {
  static void symv(Triangle triangle, const T* a, const T* x, T* y);
  static void trmv(Triangle triangle, const T* a, T* x);
  static void trsv(Triangle triangle, const T* a, T* x);

  /// a += x yᵀ, where a is m × n, by columns.
  static void ger(int m, int n, const T* x, const T* y, T* a);

  /// c = a aᵀ, where a has k columns.
  static void syrk(Triangle triangle, int k, const T* a, T* c);

  /// b = a⁻¹ b, where b has k columns.
  static void trsm(Triangle triangle, int k, const T* a, T* b);
};

}  // namespace bench::sweep::peers
