// Small systems give the bits of plain loops that round each step as the manual says.
#include "small/batches.hpp"
#include "weft/small.hpp"

namespace {

template <class T>
T less_product(T c, T u, T l) {
  if constexpr (test::is_complex<T>) {
    return {std::fma(u.imag(), l.imag(), std::fma(-u.real(), l.real(), c.real())),
            std::fma(-u.real(), l.imag(), std::fma(-u.imag(), l.real(), c.imag()))};
  } else {
    return std::fma(-u, l, c);
  }
}

template <class T>
T reciprocal_of(T x) {
  if constexpr (test::is_complex<T>) {
    return weft::conj(x) * (1 / weft::real(x * weft::conj(x)));
  } else {
    return 1 / x;
  }
}

template <class T>
void model_lu(test::Dense<T>& a, test::Dense<T>& b) {
  const auto size = [](T x) { return std::abs(weft::real(x)) + std::abs(weft::imag(x)); };
  for (weft::Index k = 0; k < a.rows; ++k) {
    weft::Index best = k;
    for (weft::Index i = k; i < a.rows; ++i) best = size(a(i, k)) > size(a(best, k)) ? i : best;
    for (weft::Index j = 0; j < a.rows; ++j) std::swap(a(k, j), a(best, j));
    for (weft::Index j = 0; j < b.columns; ++j) std::swap(b(k, j), b(best, j));
    for (weft::Index i = k + 1; i < a.rows; ++i) {
      a(i, k) = test::is_complex<T> ? a(i, k) * reciprocal_of(a(k, k)) : a(i, k) / a(k, k);
      for (weft::Index j = k + 1; j < a.rows; ++j) a(i, j) = less_product(a(i, j), a(k, j), a(i, k));
      for (weft::Index j = 0; j < b.columns; ++j) b(i, j) = less_product(b(i, j), b(k, j), a(i, k));
    }
  }
  for (weft::Index e = a.rows * b.columns - 1; e >= 0; --e) {
    const weft::Index k = e / b.columns;
    const weft::Index j = e % b.columns;
    b(k, j) = b(k, j) * reciprocal_of(a(k, k));
    for (weft::Index i = 0; i < k; ++i) b(i, j) = less_product(b(i, j), b(k, j), a(i, k));
  }
}

template <class T>
void model_cholesky(test::Dense<T>& a) {
  for (weft::Index j = 0; j < a.rows; ++j) {
    for (weft::Index i = j; i < a.rows; ++i) {
      for (weft::Index k = 0; k < j; ++k) a(i, j) = less_product(a(i, j), a(i, k), weft::conj(a(j, k)));
      a(i, j) = i == j ? T(std::sqrt(weft::real(a(j, j)))) : a(i, j) * (1 / weft::real(a(j, j)));
    }
  }
}

template <class T>
void check_bits_of_batches() {
  std::mt19937 random(7);
  test::for_each_instruction_set([&] {
    for (const int n : {3, 7, 16, 27, 45}) {
      for (const int sides : {1, 6}) {
        CAPTURE(n, sides);
        const test::BatchOrder order =
            n == 16 ? test::BatchOrder::interleaved : test::batch_orders[random() % 4];
        const int count = n == 16 ? 41 : 2;
        test::Matrices<T> a = test::random_matrices<T>(count, n, n, random);
        test::Matrices<T> b = test::random_matrices<T>(count, n, sides, random);
        test::Matrices<T> definite{test::made_definite(a[0])};
        const test::PlacedBatch<T> factors(a, order);
        const test::PlacedBatch<T> x(b, order);
        const test::PlacedBatch<T> l(definite, order);
        const weft::View<int**> pivots("pivots", count, n);
        const weft::View<int*> status("status", count);
        weft::lu_batched(factors.view(), pivots, status);
        weft::lu_solve_batched(factors.view(), pivots, x.view());
        weft::cholesky_batched(l.view(), weft::View<int*>("status", 1));
        for (std::size_t k = 0; k < a.size(); ++k) model_lu(a[k], b[k]);
        model_cholesky(definite[0]);
        REQUIRE(test::same_bits(factors.read(), a));
        REQUIRE(test::same_bits(x.read(), b));
        REQUIRE(test::same_bits(l.read(), definite));
      }
    }
  });
}

struct SolvesFixedSize {
  weft::View<weft::Vec<double, 3>*> out;

  WEFT_FUNCTION void operator()(weft::Index /*only*/) const {
    const weft::Vec<double, 3> v = out(0);
    const weft::Mat<double, 3> a = outer(v, v) + diag(cross(v, {1, 2.5, 7})) / 7;
    out(0) = solve(a, v);
    const auto [values, vectors] = eigh(a);
    out(1) = vectors * values;
  }
};

}  // namespace

TEST_CASE("batches of systems have the bits of the plain elimination") {
  check_bits_of_batches<double>();
  check_bits_of_batches<weft::complex<float>>();
}

TEST_CASE("a tridiagonal solve has the bits of the plain elimination on the whole matrix") {
  std::mt19937 random(8);
  const test::Matrices<double> bands = test::random_matrices<double>(1, 70, 3, random);
  test::Matrices<double> b = test::random_matrices<double>(1, 70, 2, random);
  const test::PlacedBatch<double> x(b, test::BatchOrder::by_rows);
  weft::tridiagonal_solve_batched(test::PlacedBatch(bands, test::BatchOrder::by_rows).view(), x.view(),
                                  weft::View<int*>("status", 1));
  test::Dense<double> a = test::from_bands(bands[0]);
  model_lu(a, b[0]);
  REQUIRE(test::same_bits(x.read(), b));
}

TEST_CASE("the solvers of Mat give the same bits everywhere") {
  const SolvesFixedSize kernel{test::view_of<weft::Vec<double, 3>>({{0.3, -1.7, 0.9}, {}})};
  weft::parallel_for(1, kernel);
  // As the serial back end computes them, with no optimisation.
  const std::vector<weft::Vec<double, 3>> expected{
      {0x1.65e19d5b40fdep-7, -0x1.75a5b8748d3dp-1, -0x1.838d767bf65f8p-3},
      {-0x1.2e2ee5aa52b1ap+1, 0x1.8a3ab9d9edb2bp+1, -0x1.a8ece6ef53e41p+0}};
  REQUIRE(test::elements(kernel.out) == expected);
}
