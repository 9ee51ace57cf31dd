// Products of halves, and of floats that are split into halves, beside the vendor's.
#include "products.hpp"
#include "sections.hpp"
#include "weft/array.hpp"

namespace bench {
namespace {

using Left = weft::LayoutLeft;
using Right = weft::LayoutRight;

template <class T, class From, class Layout>
weft::View<T**, Layout> converted(const weft::View<From**, Layout>& matrix) {
  const weft::View<T**, Layout> result("converted", matrix.extent(0), matrix.extent(1));
  weft::assign(result, weft::astype<T>(matrix));
  return result;
}

// A CPU's peer is the vendor's product of the same numbers as floats.
template <class Operand, class T, class ALayout, class BLayout>
void short_row(int m, int n, int k) {
  const std::string name = text("gemm ", type_name<Operand>, " to ", type_name<T>, " ",
                                m == n && n == k ? text(m) : text(m, "x", n, "x", k), ", A ",
                                layout_name<ALayout>, ", B ", layout_name<BLayout>);
  const auto a = converted<Operand>(with_noise(weft::View<float**, ALayout>("a", m, k), 1));
  const auto b = converted<Operand>(with_noise(weft::View<float**, BLayout>("b", k, n), 2));
  const auto wide_a = converted<float>(a);
  const auto wide_b = converted<float>(b);
  const weft::View<T**, Left> c("c", m, n);
  const weft::View<float**, Left> exact("exact", m, n);
  const auto ours = [&] { weft::blas::gemm(1, a, b, 0, c); };
  const auto in_floats = [&] { vendor_gemm<float>(m, n, k, wide_a, wide_b, exact.data()); };
  const auto vendor = [&] {
    if constexpr (on_gpu) {
      vendor_short_gemm<Operand>(m, n, k, a, b, c.data());
    } else {
      in_floats();
    }
  };
  const auto check = [&] {
    // Tensor cores round each step towards zero, and a short result is rounded again.
    const double rounding = static_cast<double>(std::numeric_limits<T>::epsilon()) + k * 0x1p-26;
    const double tolerance = product_tolerance<float>(k) + 2 * std::sqrt(k) * rounding;
    in_floats();
    ours();
    require_close(name, converted<float>(c), exact, tolerance);
    vendor();
    require_close(text(name, ", the peer"), converted<float>(c), exact, tolerance);
  };
  compare_with_vendors(name, flops(2.0 * m * n * k), ours, vendor, check);
}

template <class ALayout, class BLayout>
void split_row(int m, int n, int k) {
  const std::string name = text("gemm split floats ", m == n && n == k ? text(m) : text(m, "x", n, "x", k),
                                ", A ", layout_name<ALayout>, ", B ", layout_name<BLayout>);
  const weft::View<float**, ALayout> a("a", m, k);
  const weft::View<float**, BLayout> b("b", k, n);
  weft::fill_normal(a, 1);
  weft::fill_normal(b, 2);
  const weft::View<float**, Left> c("c", m, n);
  const weft::View<float**, Left> theirs("theirs", m, n);
  const auto ours = [&] { weft::blas::gemm(1, a, b, 0, c, weft::blas::split_floats); };
  const auto vendor = [&] { vendor_gemm<float>(m, n, k, a, b, theirs.data()); };
  compare_with_vendors(name, flops(2.0 * m * n * k), ours, vendor, [&] {
    ours();
    vendor();
    require_close(name, c, theirs, 3 * product_tolerance<float>(k));
  });
}

enum class Inputs { random_signs, positive, scaled };

// Fills an operand that is given as outer × depth.
struct DrawOperand {
  weft::View<float**, weft::LayoutStride> matrix;
  Inputs inputs;
  Index seed;

  WEFT_FUNCTION void operator()(Index i, Index p) const {
    const double size = weft::Random(seed, i * matrix.extent_int(1) + p).uniform();
    const int exponent = static_cast<int>(81 * weft::Random(seed + 2, i).uniform()) - 40;
    matrix(i, p) = static_cast<float>(
        inputs == Inputs::positive ? size
                                   : std::ldexp(2 * size - 1, inputs == Inputs::scaled ? exponent : 0));
  }
};

// Each element's error, beside a product in double, is divided by the sum of its terms' sizes.
void error_row(Inputs inputs, int edge, int k) {
  using Floats = weft::View<float**, Left>;
  using Doubles = weft::View<double**, Left>;
  const Floats a("a", edge, k);
  const Floats b("b", k, edge);
  weft::parallel_for(weft::MDRangePolicy({0, 0}, {edge, k}), DrawOperand{a, inputs, 1});
  weft::parallel_for(weft::MDRangePolicy({0, 0}, {edge, k}), DrawOperand{weft::transpose(b), inputs, 2});
  const Doubles wide_a = converted<double>(a);
  const Doubles wide_b = converted<double>(b);
  const Doubles exact("exact", edge, edge);
  const Doubles sizes("sizes", edge, edge);
  vendor_gemm<double>(edge, edge, k, wide_a, wide_b, exact.data());
  weft::assign(wide_a, weft::abs(wide_a));
  weft::assign(wide_b, weft::abs(wide_b));
  vendor_gemm<double>(edge, edge, k, wide_a, wide_b, sizes.data());
  const Floats c("c", edge, edge);
  const auto print_error = [&] {
    const auto errors = weft::eval(weft::abs(converted<double>(c) - exact) / sizes);
    std::printf(" %9.2e %8.2e", std::sqrt(weft::mean(errors * errors)), weft::maximum(errors));
  };
  constexpr const char* names[] = {"random signs", "all positive", "scaled by up to 2^40"};
  std::printf("%-40s", text(names[static_cast<int>(inputs)], ", ", edge, "x", edge, "x", k).c_str());
  weft::blas::gemm(1, a, b, 0, c);
  print_error();
  weft::blas::gemm(1, a, b, 0, c, weft::blas::split_floats);
  print_error();
  vendor_gemm<float>(edge, edge, k, a, b, c.data());
  print_error();
  std::printf("\n");
}

}  // namespace

void precisions_beside_vendor() {
  start_table("Products of 16-bit operands, and of split floats", "vendor");
  const auto sizes = on_gpu ? std::vector{1024, 2048, 4096, 8192} : std::vector{2048};
  for (const int n : sizes) {
    short_row<weft::half, float, Left, Left>(n, n, n);
    short_row<weft::half, float, Left, Right>(n, n, n);
    short_row<weft::half, weft::half, Right, Left>(n, n, n);
    short_row<weft::bfloat16, float, Right, Right>(n, n, n);
    short_row<weft::bfloat16, weft::bfloat16, Right, Left>(n, n, n);
  }
  const int odd = on_gpu ? 4095 : 1023;
  short_row<weft::half, float, Left, Left>(odd, odd, odd);
  for (const int n : sizes) {
    split_row<Left, Left>(n, n, n);
    split_row<Right, Left>(n, n, n);
  }

  std::printf("\nErrors of products of floats: the root mean square, and the largest\n%-40s %18s %18s %18s\n",
              "", "weft", "split_floats", "vendor");
  const int edge = on_gpu ? 2048 : 256;
  for (const Inputs inputs : {Inputs::random_signs, Inputs::positive, Inputs::scaled}) {
    for (const int k : {1024, 2048, 8192, 100'000}) {
      error_row(inputs, edge / 2, k);
      error_row(inputs, edge, k);
    }
  }
}

}  // namespace bench
