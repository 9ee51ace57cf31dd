// Batches for tests in any layout, and the factorisations as textbooks state them.
#pragma once

#include "support/instruction_sets.hpp"
#include "support/matrices.hpp"
#include "weft/linalg/batched.hpp"

namespace test {

template <class T>
using Matrices = std::vector<Dense<T>>;

/// Which index is contiguous: the batch's, the row's or the column's; or none, with gaps everywhere.
enum class BatchOrder { interleaved, by_columns, by_rows, gaps };
inline constexpr std::array batch_orders{BatchOrder::interleaved, BatchOrder::by_columns, BatchOrder::by_rows,
                                         BatchOrder::gaps};

/// Matrices of one shape in the default memory space. The gaps hold a mark that `read` looks for.
template <class T>
class PlacedBatch {
 public:
  PlacedBatch(const Matrices<T>& matrices, BatchOrder order)
      : count_(std::ssize(matrices)), rows_(matrices[0].rows), columns_(matrices[0].columns) {
    const Index m = std::max<Index>(rows_, 1);
    const Index n = std::max<Index>(columns_, 1);
    stride_ = order == BatchOrder::interleaved  ? std::array{Index{1}, count_, count_ * m}
              : order == BatchOrder::by_columns ? std::array{m * n, Index{1}, m}
              : order == BatchOrder::by_rows    ? std::array{m * n, n, Index{1}}
                                                : std::array{m * (2 * n + 1) + 3, 2 * n + 1, Index{2}};
    std::vector<T> all(place(count_ - 1, m - 1, n - 1) + 2, T(77));
    for_each_place([&](std::size_t k, Index i, Index j, std::size_t at) { all[at] = matrices[k](i, j); });
    memory_ = view_of(all);
  }

  weft::View<T***, weft::LayoutStride> view() const {
    return {memory_.data() + 1,
            weft::LayoutStride(count_, stride_[0], rows_, stride_[1], columns_, stride_[2])};
  }

  /// The first column of each.
  weft::View<T**, weft::LayoutStride> vectors() const {
    return {memory_.data() + 1, weft::LayoutStride(count_, stride_[0], rows_, stride_[1])};
  }

  Matrices<T> read() const {
    std::vector<T> all = elements(memory_);
    Matrices<T> matrices(static_cast<std::size_t>(count_), Dense<T>(rows_, columns_));
    for_each_place([&](std::size_t k, Index i, Index j, std::size_t at) {
      matrices[k](i, j) = std::exchange(all[at], T(77));
    });
    if (std::ranges::count(all, T(77)) != std::ssize(all)) FAIL("a gap was written");
    return matrices;
  }

 private:
  std::size_t place(Index k, Index i, Index j) const {
    return static_cast<std::size_t>(1 + k * stride_[0] + i * stride_[1] + j * stride_[2]);
  }

  template <class Use>
  void for_each_place(const Use& use) const {
    for (Index e = 0; e < count_ * rows_ * columns_; ++e) {
      const Index k = e / (rows_ * columns_);
      use(static_cast<std::size_t>(k), e / columns_ % rows_, e % columns_,
          place(k, e / columns_ % rows_, e % columns_));
    }
  }

  Index count_;
  Index rows_;
  Index columns_;
  std::array<Index, 3> stride_{};
  weft::View<T*> memory_;
};

inline PlacedBatch<int> room_for_pivots(Index count, Index n, BatchOrder order) {
  return {Matrices<int>(static_cast<std::size_t>(count), Dense<int>(n, 1, -5)), order};
}

template <class T>
Matrices<T> random_matrices(Index count, Index rows, Index columns, std::mt19937& random) {
  Matrices<T> matrices;
  for (Index k = 0; k < count; ++k) matrices.push_back(random_matrix<T>(rows, columns, random));
  return matrices;
}

/// Hermitian, and positive definite by its diagonal.
template <class T>
Dense<T> made_definite(Dense<T> a) {
  for (Index i = 0; i < a.rows; ++i) {
    for (Index j = 0; j < i; ++j) a(j, i) = weft::conj(a(i, j));
    a(i, i) = number<T>(1.5 * static_cast<double>(a.rows) + weft::real(a(i, i)), 0);
  }
  return a;
}

/// The square matrix whose three diagonals are the first columns of `bands`.
template <class T>
Dense<T> from_bands(const Dense<T>& bands) {
  Dense<T> a(bands.rows, bands.rows);
  for (Index i = 0; i < a.rows; ++i) {
    for (Index j = std::max<Index>(i - 1, 0); j < std::min(i + 2, a.rows); ++j) a(i, j) = bands(i, j - i + 1);
  }
  return a;
}

/// The greatest |A x - b| of a row, over n ε max(|A| |x|). It is infinite if any is NaN.
template <class T>
double residual_ratio(const Dense<T>& a, const Dense<T>& x, const Dense<T>& b) {
  using Wide = std::complex<long double>;
  const auto wide = [](const T& z) { return Wide(weft::real(z), weft::imag(z)); };
  const auto size = [](const Wide& z) { return std::abs(z.real()) + std::abs(z.imag()); };
  long double worst = 0;
  for (Index j = 0; j < b.columns; ++j) {
    long double error = 0;
    long double scale = 0;
    for (Index i = 0; i < a.rows; ++i) {
      Wide rest = wide(b(i, j));
      long double terms = 0;
      for (Index k = 0; k < a.columns; ++k) {
        const Wide term = wide(a(i, k)) * wide(x(k, j));
        rest -= term;
        terms += size(term);
      }
      if (!std::isfinite(size(rest))) return HUGE_VAL;
      error = std::max(error, size(rest));
      scale = std::max(scale, terms);
    }
    if (error > 0) worst = std::max(worst, error / scale);
  }
  return static_cast<double>(worst) / static_cast<double>(std::max<Index>(a.rows, 1)) /
         std::numeric_limits<RealOf<T>>::epsilon();
}

template <class T>
void require_solved(const Matrices<T>& a, const Matrices<T>& x, const Matrices<T>& b) {
  double worst = 0;
  for (std::size_t k = 0; k < a.size(); ++k) worst = std::max(worst, residual_ratio(a[k], x[k], b[k]));
  REQUIRE(worst < 10);
}

template <class T>
bool same_bits(const Matrices<T>& a, const Matrices<T>& b) {
  return std::ranges::equal(a, b, &Dense<T>::same_bits);
}

/// Checks that P A = L U, and that no multiplier is larger than partial pivoting allows.
template <class T>
void require_lu(Matrices<T> a, const Matrices<T>& factors, const Matrices<int>& pivots) {
  const Index n = a[0].rows;
  Matrices<T> l(a.size(), Dense<T>(n, n));
  Matrices<T> u = l;
  double largest = 0;
  for (std::size_t k = 0; k < a.size(); ++k) {
    for (Index i = 0; i < n; ++i) {
      if (pivots[k](i, 0) < i || pivots[k](i, 0) >= n) FAIL("a pivot is out of range");
      for (Index j = 0; j < n; ++j) {
        std::swap(a[k](i, j), a[k](pivots[k](i, 0), j));
        (j < i ? l : u)[k](i, j) = factors[k](i, j);
        largest = std::max<double>(largest, weft::abs(l[k](i, j)));
      }
      l[k](i, i) = 1;
    }
  }
  REQUIRE(largest <= (is_complex<T> ? 1.415 : 1));
  require_solved(l, u, a);
}

/// Runs each routine on `count` random systems of order n with this many right sides.
template <class T>
void check_batch(Index count, Index n, Index sides, BatchOrder order, std::mt19937& random) {
  CAPTURE(count, n, sides, static_cast<int>(order));
  const std::vector<int> zeros(static_cast<std::size_t>(count));
  const weft::View<int*> status("status", count);
  const auto succeeded = [&] {
    const bool all = elements(status) == zeros;
    weft::deep_copy(status, 9);
    return all;
  };
  weft::deep_copy(status, 9);
  const Matrices<T> b = random_matrices<T>(count, n, sides, random);
  const auto require_solves = [&](const Matrices<T>& a, const auto& solve) {
    const PlacedBatch<T> x(b, batch_orders[random() % 4]);
    solve(x.view());
    require_solved(a, x.read(), b);
  };
  const PlacedBatch<int> pivots = room_for_pivots(count, n, order);

  Matrices<T> a = random_matrices<T>(count, n, n, random);
  const PlacedBatch<T> general(a, order);
  require_solves(a, [&](const auto& x) { weft::solve_batched(general.view(), x, status); });
  REQUIRE(succeeded());
  REQUIRE(same_bits(general.read(), a));
  weft::lu_batched(general.view(), pivots.vectors(), status);
  REQUIRE(succeeded());
  require_lu(a, general.read(), pivots.read());
  require_solves(a, [&](const auto& x) { weft::lu_solve_batched(general.view(), pivots.vectors(), x); });

  Matrices<T> lower;
  for (Dense<T>& matrix : a) {
    lower.push_back(matrix = made_definite(matrix));
    for (Index e = 0; e < n * n; ++e) {
      if (e % n > e / n) lower.back()(e / n, e % n) = not_a_number<T>();
    }
  }
  const PlacedBatch<T> definite(lower, order);
  weft::cholesky_batched(definite.view(), status);
  REQUIRE(succeeded());
  require_solves(a, [&](const auto& x) { weft::cholesky_solve_batched(definite.view(), x); });
  const Dense<T> l = definite.read().back();
  REQUIRE(std::ranges::count_if(l.values, [](const T& x) { return weft::isnan(x); }) == n * (n - 1) / 2);

  Matrices<T> bands = random_matrices<T>(count, n, 4, random);
  for (std::size_t k = 0; n > 0 && k < a.size(); ++k) {
    a[k] = from_bands(bands[k]);
    bands[k](0, 0) = bands[k](n - 1, 2) = bands[k](n / 2, 3) = not_a_number<T>();
  }
  const PlacedBatch<T> banded(bands, order);
  const weft::View<T***, weft::LayoutStride> three =
      weft::subview(banded.view(), weft::ALL, weft::ALL, std::pair(0, 3));
  require_solves(a, [&](const auto& x) { weft::tridiagonal_solve_batched(three, x, status); });
  REQUIRE(succeeded());
  REQUIRE(same_bits(banded.read(), bands));
  weft::tridiagonal_lu_batched(banded.view(), pivots.vectors(), status);
  REQUIRE(succeeded());
  require_solves(
      a, [&](const auto& x) { weft::tridiagonal_lu_solve_batched(banded.view(), pivots.vectors(), x); });
}

template <class T>
void check_batches() {
  std::mt19937 random(1);
  for_each_instruction_set([&] {
    for (const Index n : {0, 1, 2, 3, 4, 5, 7, 8, 9, 13, 16, 17, 24, 31, 32, 33, 43}) {
      for (const BatchOrder order : batch_orders) {
        const auto count = static_cast<Index>(1 + random() % (n < 10 ? 70 : n < 20 ? 20 : 3));
        check_batch<T>(count, n, static_cast<Index>(random() % 2 == 0 ? 1 : random() % 11), order, random);
      }
    }
  });
}

/// Each of a few matrices has its own fault, and the last has none.
template <class T>
void check_statuses() {
  std::mt19937 random(2);
  const T infinity = number<T>(HUGE_VAL, 0);
  for (const int n : {3, 8, 13, 32, 41}) {
    for (const BatchOrder order : {BatchOrder::interleaved, BatchOrder::by_rows}) {
      CAPTURE(n, static_cast<int>(order));
      const weft::View<int*> status("status", 6);
      const PlacedBatch<int> pivots = room_for_pivots(6, n, order);
      Matrices<T> a = random_matrices<T>(6, n, n, random);
      for (Dense<T>& matrix : a) matrix = made_definite(matrix);
      for (Index i = 0; i < n; ++i) a[0](i, 1) = a[0](1, i) = 0;
      a[1] = Dense<T>(n, n);
      a[2](n - 1, 1) = not_a_number<T>();
      a[3](n - 1, n - 1) = infinity;
      a[4](n - 1, n - 1) = -a[4](n - 1, n - 1);

      const PlacedBatch<T> general(a, order);
      weft::lu_batched(general.view(), pivots.vectors(), status);
      REQUIRE(elements(status) == std::vector{2, 1, -2, -n, 0, 0});
      const Matrices<T> factors = general.read();
      const Matrices<int> exchanges = pivots.read();
      require_lu<T>({a[0], a[1], a[5]}, {factors[0], factors[1], factors[5]},
                    {exchanges[0], exchanges[1], exchanges[5]});

      const PlacedBatch<T> definite(a, order);
      weft::cholesky_batched(definite.view(), status);
      REQUIRE(elements(status) == std::vector{2, 1, -n, -n, n, 0});
      REQUIRE(weft::isnan(definite.read()[4](n - 1, n - 1)));
    }
  }
}

template <class T>
void check_dependent_rows() {
  std::mt19937 random(8);
  for (const int n : {2, 5, 14, 30, 37}) {
    Matrices<T> a = random_matrices<T>(20, n, n, random);
    std::vector<int> expected;
    for (Dense<T>& matrix : a) {
      const bool repeats = expected.size() % 2 == 0;
      for (Index j = 0; j < n; ++j)
        matrix(0, j) = repeats ? matrix(n / 2, j) : matrix(0, j) * RealOf<T>(1e18);
      expected.push_back(repeats ? n : 0);
    }
    const weft::View<int*> status("status", 20);
    weft::lu_batched(PlacedBatch<T>(a, BatchOrder::interleaved).view(), weft::View<int**>("pivots", 20, n),
                     status);
    REQUIRE(elements(status) == expected);
  }
}

/// Scales at both ends of the range, where a pivot has no reciprocal.
template <class T>
void check_extreme_scales() {
  using Limits = std::numeric_limits<RealOf<T>>;
  std::mt19937 random(3);
  for (const int n : {3, 12, 35}) {
    for (const RealOf<T> scale : {Limits::min() / 64, Limits::max() / RealOf<T>(1.6)}) {
      CAPTURE(n, scale);
      Matrices<T> a{made_definite(random_matrix<T>(n, n, random))};
      Matrices<T> b = random_matrices<T>(1, n, 3, random);
      for (T& x : a[0].values) x = x / static_cast<RealOf<T>>(1.5 * n + 1) * scale;
      for (T& x : b[0].values) x = x * (scale / 4);
      const PlacedBatch<T> x(b, BatchOrder::by_rows);
      const weft::View<int*> status("status", 1);
      weft::solve_batched(PlacedBatch<T>(a, BatchOrder::by_rows).view(), x.view(), status);
      REQUIRE(elements(status)[0] == 0);
      // These subnormal numbers have about eight bits fewer.
      REQUIRE(residual_ratio(a[0], x.read()[0], b[0]) < (scale < 1 ? 2560 : 10));
    }
  }
}

}  // namespace test
