// Plain matrices for tests, and copies of them placed in views with guarded padding.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <limits>
#include <random>
#include <vector>

#include "support/catch.hpp"
#include "support/views.hpp"

namespace test {

using weft::Index;

template <class T>
using RealOf = decltype(weft::real(T{}));

template <class T>
inline constexpr bool is_complex = requires(T x) { x.imag(); };

/// A number of type T. A real type drops the imaginary part.
template <class T>
T number(double re, [[maybe_unused]] double im) {
  if constexpr (is_complex<T>) {
    return {static_cast<RealOf<T>>(re), static_cast<RealOf<T>>(im)};
  } else {
    return static_cast<T>(re);
  }
}

template <class T>
T not_a_number() {
  return number<T>(std::nan(""), std::nan(""));
}

template <class T>
auto bits_of(const T& value) {
  return std::bit_cast<std::array<char, sizeof(T)>>(value);
}

template <class T>
struct Dense {
  Index rows = 0;
  Index columns = 0;
  std::vector<T> values;

  Dense(Index m, Index n, T value = T{})
      : rows(m), columns(n), values(static_cast<std::size_t>(m * n), value) {}
  T& operator()(Index i, Index j) { return values[static_cast<std::size_t>(i * columns + j)]; }
  const T& operator()(Index i, Index j) const { return values[static_cast<std::size_t>(i * columns + j)]; }

  bool same_bits(const Dense& other) const {
    return std::ranges::equal(values, other.values, {}, bits_of<T>, bits_of<T>);
  }
};

/// Uniform in (-1, 1).
template <class T>
Dense<T> random_matrix(Index rows, Index columns, std::mt19937& random) {
  Dense<T> matrix(rows, columns);
  const auto draw = [&] { return static_cast<double>(random()) / 2147483648.0 - 1; };
  for (T& value : matrix.values) {
    const double re = draw();
    value = number<T>(re, draw());
  }
  return matrix;
}

/// Integers from -3 to 3, whose products and sums are exact in any order.
template <class T>
Dense<T> whole_matrix(Index rows, Index columns, std::mt19937& random) {
  Dense<T> matrix(rows, columns);
  for (T& value : matrix.values) {
    const auto bits = random();
    value = number<T>(static_cast<double>(bits % 7) - 3, static_cast<double>(bits / 7 % 7) - 3);
  }
  return matrix;
}

/// How a matrix lies in memory.
struct Placement {
  bool left = true;
  Index step = 1;     // between neighbours along the contiguous dimension
  Index padding = 0;  // added to the leading dimension
  Index offset = 0;   // of the first element in its allocation
};

/// A matrix in the default memory space. Its allocation ends at its last element, and the gaps hold NaN.
template <class T>
class Placed {
 public:
  Placed(const char* label, const Dense<T>& matrix, Placement placement)
      : rows_(matrix.rows), columns_(matrix.columns), placement_(placement) {
    const Index lead =
        std::max<Index>(placement.left ? rows_ : columns_, 1) * placement.step + placement.padding;
    row_stride_ = placement.left ? placement.step : lead;
    column_stride_ = placement.left ? lead : placement.step;
    const Index span = matrix.values.empty() ? placement.offset + 1 : place(rows_ - 1, columns_ - 1) + 1;
    std::vector<T> all(static_cast<std::size_t>(span), not_a_number<T>());
    for_each_place([&](Index i, Index j, std::size_t at) { all[at] = matrix(i, j); });
    memory_ = weft::View<T*>(weft::view_alloc(label, weft::WithoutInitializing), span);
    weft::deep_copy(memory_, weft::View<const T*, weft::HostSpace>(all.data(), span));
  }

  weft::View<T**, weft::LayoutStride> strided() const {
    return {memory_.data() + placement_.offset,
            weft::LayoutStride(rows_, row_stride_, columns_, column_stride_)};
  }

  /// The first column, as a vector.
  weft::View<T*, weft::LayoutStride> vector() const { return weft::subview(strided(), weft::ALL, 0); }

  /// Calls use(view) with the most specific layout that fits.
  template <class Use>
  void visit(const Use& use) const {
    if (placement_.step != 1) return use(strided());
    if (placement_.left) return use(weft::View<T**, weft::LayoutLeft>(strided()));
    use(weft::View<T**, weft::LayoutRight>(strided()));
  }

  /// The matrix as it is now. Fails the test if a gap has been written.
  Dense<T> read() const {
    std::vector<T> all = elements(memory_);
    Dense<T> matrix(rows_, columns_);
    const T gap = not_a_number<T>();
    for_each_place([&](Index i, Index j, std::size_t at) { matrix(i, j) = std::exchange(all[at], gap); });
    const auto is_gap = [&](const T& value) { return bits_of(value) == bits_of(gap); };
    if (!std::ranges::all_of(all, is_gap)) FAIL("padding was written");
    return matrix;
  }

 private:
  Index place(Index i, Index j) const { return placement_.offset + i * row_stride_ + j * column_stride_; }

  template <class Use>
  void for_each_place(const Use& use) const {
    for (Index i = 0; i < rows_; ++i) {
      for (Index j = 0; j < columns_; ++j) use(i, j, static_cast<std::size_t>(place(i, j)));
    }
  }

  Index rows_;
  Index columns_;
  Index row_stride_ = 0;
  Index column_stride_ = 0;
  Placement placement_;
  weft::View<T*> memory_;
};

inline Placement random_placement(std::mt19937& random) {
  const auto rarely = [&](unsigned most) {
    return random() % 3 == 0 ? static_cast<Index>(1 + random() % most) : 0;
  };
  return {random() % 2 == 0, 1 + rarely(2), rarely(5), rarely(3)};
}

}  // namespace test
