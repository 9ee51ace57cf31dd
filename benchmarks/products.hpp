// One row of a table for each BLAS routine: checks weft against the vendor, then times both.
#pragma once

#include "support/data.hpp"
#include "support/report.hpp"
#include "support/vendor.hpp"
#include "weft/blas.hpp"

namespace bench {

template <class T, class ALayout, class BLayout>
double gemm_row(int m, int n, int k) {
  const std::string shape = m == n && n == k ? text(m) : text(m, "x", n, "x", k);
  const std::string name =
      text("gemm ", type_name<T>, " ", shape, ", A ", layout_name<ALayout>, ", B ", layout_name<BLayout>);
  const auto a = with_noise(weft::View<T**, ALayout>("a", m, k), 1);
  const auto b = with_noise(weft::View<T**, BLayout>("b", k, n), 2);
  const weft::View<T**, weft::LayoutLeft> c("c", m, n);
  const weft::View<T**, weft::LayoutLeft> theirs("theirs", m, n);
  const auto ours = [&] { weft::blas::gemm(1, a, b, 0, c); };
  const auto check = [&] {
    ours();
    weft::deep_copy(theirs, 0);
    vendor_gemm<T>(m, n, k, a, b, theirs.data());
    require_close(name, c, theirs, product_tolerance<T>(k));
  };
  const double per_term = sizeof(T) == sizeof(RealOf<T>) ? 2 : 8;
  return compare_with_vendors(
      name, flops(per_term * m * n * k), ours, [&] { vendor_gemm<T>(m, n, k, a, b, c.data()); }, check);
}

template <class T>
void gemm_rows(int size) {
  gemm_row<T, weft::LayoutLeft, weft::LayoutLeft>(size, size, size);
  gemm_row<T, weft::LayoutLeft, weft::LayoutRight>(size, size, size);
  gemm_row<T, weft::LayoutRight, weft::LayoutLeft>(size, size, size);
  gemm_row<T, weft::LayoutRight, weft::LayoutRight>(size, size, size);
}

template <class T, class Layout>
void gemv_row(int m, int n) {
  const std::string name = text("gemv ", type_name<T>, " ", m, "x", n, ", A ", layout_name<Layout>);
  const auto a = with_noise(weft::View<T**, Layout>("a", m, n), 1);
  const auto x = with_noise(weft::View<T*>("x", n), 2);
  const weft::View<T*> y("y", m);
  const weft::View<T*> theirs("theirs", m);
  const auto ours = [&] { weft::blas::gemv(1, a, x, 0, y); };
  const auto check = [&] {
    ours();
    weft::deep_copy(theirs, 0);
    vendor_gemv<T>(m, n, a, x.data(), theirs.data());
    require_close(name, y, theirs, product_tolerance<T>(n));
  };
  compare_with_vendors(
      name, bytes((1.0 * m * n + m + n) * sizeof(T)), ours,
      [&] { vendor_gemv<T>(m, n, a, x.data(), y.data()); }, check);
}

template <class T>
void gemv_rows(int m, int n) {
  gemv_row<T, weft::LayoutLeft>(m, n);
  gemv_row<T, weft::LayoutRight>(m, n);
}

template <class T>
void axpy_row(int power) {
  const std::string name = text("axpy ", type_name<T>, " 2^", power);
  const int n = 1 << power;
  const T alpha = 0.375;
  const auto x = with_noise(weft::View<T*>("x", n), 1);
  const auto y = with_noise(weft::View<T*>("y", n), 2);
  const weft::View<T*> theirs("theirs", n);
  const auto ours = [&] { weft::blas::axpy(alpha, x, y); };
  const auto check = [&] {
    weft::deep_copy(theirs, y);
    ours();
    vendor_axpy(n, alpha, x.data(), theirs.data());
    require_close(name, y, theirs, product_tolerance<T>(1));
  };
  compare_with_vendors(
      name, bytes(3.0 * n * sizeof(T)), ours, [&] { vendor_axpy(n, alpha, x.data(), y.data()); }, check);
}

}  // namespace bench
