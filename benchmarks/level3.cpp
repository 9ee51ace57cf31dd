// The symmetric and triangular products beside the vendor's.
#include "products.hpp"
#include "sections.hpp"
#include "support/vendor_dense.hpp"
#include "weft/array.hpp"

namespace bench {
namespace {

// Near the identity, so that repeated products and solves in place neither overflow nor vanish.
template <class T>
weft::View<T**, weft::LayoutLeft> near_identity(int n) {
  const auto a = with_noise(weft::View<T**, weft::LayoutLeft>("a", n, n), 1);
  const RealOf<T> scale = 1 / static_cast<RealOf<T>>(n);
  weft::parallel_for(
      "shrink", weft::MDRangePolicy({0, 0}, {n, n}),
      WEFT_LAMBDA(Index i, Index j) { a(i, j) = scale * a(i, j) + T(i == j ? 1 : 0); });
  return a;
}

template <class T>
void level3_rows() {
  namespace blas = weft::blas;
  using Matrix = weft::View<T**, weft::LayoutLeft>;
  constexpr int n = on_gpu ? 4096 : 2048;
  constexpr bool real = std::is_floating_point_v<T>;
  constexpr auto lower = blas::Triangle::Lower;
  const Matrix a = with_noise(Matrix("a", n, n), 1);
  const Matrix b = with_noise(Matrix("b", n, n), 2);
  const Matrix triangle = near_identity<T>(n);
  const Matrix c("c", n, n);
  const Matrix theirs("theirs", n, n);
  const auto row = [&](const char* title, Level3 routine, bool from_right,
                       const std::function<void()>& ours) {
    const std::string name = text(title, " ", type_name<T>, " ", n, from_right ? ", from the right" : "");
    const bool in_place = routine == Level3::trmm || routine == Level3::trsm;
    const T* const first = in_place ? triangle.data() : a.data();
    const auto check = [&] {
      weft::deep_copy(c, b);
      weft::deep_copy(theirs, b);
      ours();
      vendor_level3(routine, from_right, n, first, b.data(), theirs.data());
      if (routine == Level3::syrk) {
        // A sum of squares does not cancel, so its partial sums, and a peer's rounding errors, are larger.
        const weft::LayoutStride diagonal(n, n + 1);
        const weft::View<T*, weft::LayoutStride> own(c.data(), diagonal);
        const weft::View<T*, weft::LayoutStride> other(theirs.data(), diagonal);
        if (!(weft::maximum(weft::abs(own / other - 1)) <=
              2 * std::sqrt(n) * std::numeric_limits<RealOf<T>>::epsilon()))
          throw std::runtime_error(name + ": the diagonal differs from the peer's");
        weft::deep_copy(own, other);
      }
      require_close(name, c, theirs, in_place ? product_tolerance<T>(n) / 32 : 2 * product_tolerance<T>(n));
    };
    const double per_cube = (real ? 1 : 4) * (routine == Level3::symm || routine == Level3::syr2k ? 2 : 1);
    compare_with_vendors(
        name, flops(per_cube * n * n * n), ours,
        [&] { vendor_level3(routine, from_right, n, first, b.data(), c.data()); }, check);
  };
  row(real ? "syrk" : "herk", Level3::syrk, false, [&] { blas::herk(lower, 1, a, 0, c); });
  row(real ? "syr2k" : "her2k", Level3::syr2k, false, [&] { blas::her2k(lower, 1, a, b, 0, c); });
  for (const bool right : {false, true}) {
    if (right && !std::is_same_v<T, double>) continue;
    const auto side = right ? blas::Side::Right : blas::Side::Left;
    row(real ? "symm" : "hemm", Level3::symm, right, [&] { blas::hemm(side, lower, 1, a, b, 0, c); });
    row("trmm", Level3::trmm, right,
        [&] { blas::trmm(side, lower, blas::Diagonal::NonUnit, 1, triangle, c); });
    row("trsm", Level3::trsm, right,
        [&] { blas::trsm(side, lower, blas::Diagonal::NonUnit, 1, triangle, c); });
  }
}

}  // namespace

void level3_beside_vendor() {
  start_table("Level 3 beside the vendor's BLAS", "vendor");
  level3_rows<double>();
  level3_rows<float>();
  level3_rows<weft::complex<double>>();
}

}  // namespace bench
