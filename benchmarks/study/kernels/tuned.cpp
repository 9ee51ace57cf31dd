// weft's BLAS and the vendor's, behind plain functions, as each instantiation is costly to compile.
#include "kernels/tuned.hpp"

#include "kernels/plain.hpp"
#include "machine/machine.hpp"
#include "support/vendor.hpp"
#include "weft/blas.hpp"

namespace study {

void tuned_gemm(const Space& space, const Strided<double>& a, const Strided<double>& b,
                const Strided<double>& c) {
  weft::blas::gemm(space, 1, a, b, 0, c);
}

void tuned_gemv(const Space& space, const Strided<double>& a,
                const weft::View<double*, weft::LayoutStride>& x,
                const weft::View<double*, weft::LayoutStride>& y) {
  weft::blas::gemv(space, 1, a, x, 0, y);
}

void tuned_axpy(const Space& space, const Strided<double>& x, const Strided<double>& y) {
  weft::blas::axpy(space, alpha, x, y);
}

const std::string& vendor_name() {
  static const std::string name = bench::start_vendor();
  return name;
}

template <class T>
Trial tuned_products(Index n) {
  using Matrix = weft::View<T**, weft::LayoutLeft>;
  const Matrix a("a", n, n);
  const Matrix b("b", n, n);
  const Matrix c("c", n, n);
  const Action vendor = [=, edge = static_cast<int>(n)] {
    vendor_name();
    bench::vendor_gemm<T>(edge, edge, edge, a, b, c.data());
  };
  const Output output = expect_product<T>(a, b, c);
  return {[=] {
            fill_noise<T>(a, 1);
            fill_noise<T>(b, 2);
          },
          {{"blas::gemm", {}, [=] { weft::blas::gemm(1, a, b, 0, c); }, output, {}, 1, true},
           {"vendor", {}, vendor, output, {}, 1, true}}};
}

template Trial tuned_products<float>(Index);
template Trial tuned_products<double>(Index);

}  // namespace study
