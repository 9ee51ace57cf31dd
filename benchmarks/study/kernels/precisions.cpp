// One product of floats in each precision that blas::gemm has, and the error of each.
#include "kernels/tuned.hpp"
#include "machine/machine.hpp"
#include "support/vendor.hpp"
#include "weft/array.hpp"
#include "weft/blas.hpp"

namespace study {
namespace {

template <class T>
using Matrix = weft::View<T**, weft::LayoutLeft>;

// The error of one element of some of the rows, and its exact value.
struct CompareWithDoubles {
  Matrix<float> a, b, c;
  Matrix<double> errors, exact;

  WEFT_FUNCTION void operator()(Index row, Index j) const {
    const Index i = row * a.extent_int(0) / exact.extent_int(0);
    double sum = 0;
    for (std::size_t p = 0; p < a.extent(1); ++p) sum += static_cast<double>(a(i, p)) * b(p, j);
    exact(row, j) = sum;
    errors(row, j) = c(i, j) - sum;
  }
};

// In the Frobenius norm, over at most 32 rows.
double relative_error(const Matrix<float>& a, const Matrix<float>& b, const Matrix<float>& c) {
  const Index rows = std::min(c.extent_int(0), 32);
  const CompareWithDoubles job{a, b, c, Matrix<double>("errors", rows, c.extent(1)),
                               Matrix<double>("exact", rows, c.extent(1))};
  weft::parallel_for("error", weft::policy_like(job.exact), job);
  return std::sqrt(weft::sum(job.errors * job.errors) / weft::sum(job.exact * job.exact));
}

// Its result is verified for the rounded operands, and its error includes their rounding.
template <class Short>
void add_short_product(Trial& trial, const char* name, const Matrix<float>& a, const Matrix<float>& b,
                       const Matrix<float>& c) {
  const Matrix<Short> narrow[] = {Matrix<Short>("a", a.layout()), Matrix<Short>("b", b.layout())};
  const Matrix<float> rounded[] = {Matrix<float>("a", a.layout()), Matrix<float>("b", b.layout())};
  trial.load = [=, load = trial.load] {
    load();
    for (int operand = 0; operand < 2; ++operand) {
      weft::assign(narrow[operand], weft::astype<Short>(operand == 0 ? a : b));
      weft::assign(rounded[operand], weft::astype<float>(narrow[operand]));
    }
  };
  trial.contenders.push_back({name,
                              {},
                              [=] { weft::blas::gemm(1, narrow[0], narrow[1], 0, c); },
                              expect_product<float>(rounded[0], rounded[1], c)});
}

}  // namespace

Trial products_by_precision(Index n) {
  const Matrix<float> a("a", n, n);
  const Matrix<float> b("b", n, n);
  const Matrix<float> c("c", n, n);
  const Action vendor = [=, edge = static_cast<int>(n)] {
    vendor_name();
    bench::vendor_gemm<float>(edge, edge, edge, a, b, c.data());
  };
  const Output output = expect_product<float>(a, b, c);
  Trial trial{
      [=] {
        fill_noise<float>(a, 1);
        fill_noise<float>(b, 2);
      },
      {{"float", {}, [=] { weft::blas::gemm(1, a, b, 0, c); }, output},
       {"the vendor's float", {}, vendor, output},
       {"split floats", {}, [=] { weft::blas::gemm(1, a, b, 0, c, weft::blas::split_floats); }, output}}};
  add_short_product<weft::half>(trial, "half", a, b, c);
  add_short_product<weft::bfloat16>(trial, "bfloat16", a, b, c);
  for (Contender& contender : trial.contenders) {
    contender.is_tuned = true;
    contender.error = [=] { return relative_error(a, b, c); };
  }
  return trial;
}

}  // namespace study
