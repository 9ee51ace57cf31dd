// Levels 2 and 3 at sizes that take several blocks, which the reference test programs never reach. Whole
// numbers make every result exact, and NaN fills all that a routine must not read.
#pragma once

#include "blas/reference.hpp"
#include "support/instruction_sets.hpp"
#include "weft/blas.hpp"

namespace test {

namespace blas = weft::blas;

template <class T>
Dense<T> plus(Dense<T> sum, T factor, const Dense<T>& other) {
  for (std::size_t e = 0; e < sum.values.size(); ++e) sum.values[e] += factor * other.values[e];
  return sum;
}

/// The matrix with `filler` in place of all but one triangle.
template <class T>
Dense<T> only(blas::Triangle triangle, Dense<T> matrix, T filler) {
  for (Index i = 0; i < matrix.rows; ++i) {
    for (Index j = 0; j < i; ++j) (triangle == blas::Triangle::Lower ? matrix(j, i) : matrix(i, j)) = filler;
  }
  return matrix;
}

/// A complex type is tested through the Hermitian forms, with each input stored as its conjugate.
template <class T, class Layout>
class Structured {
 public:
  void triangular(Index n, Index columns) {
    for (int form = 0; form < 8; ++form) {
      const auto side = form % 2 == 0 ? blas::Side::Left : blas::Side::Right;
      const auto triangle = form / 2 % 2 == 0 ? blas::Triangle::Lower : blas::Triangle::Upper;
      const auto diagonal = form / 4 == 0 ? blas::Diagonal::NonUnit : blas::Diagonal::Unit;
      CAPTURE(n, columns, form);
      auto a = only(triangle, whole(n, n), T{});
      auto stored = only(triangle, a, not_a_number<T>());
      for (Index i = 0; i < n; ++i) {
        a(i, i) = form / 4 == 1 ? T{1} : i % 3 == 0 ? number<T>(-2, 2) : T{4};
        stored(i, i) = form / 4 == 1 ? not_a_number<T>() : a(i, i);
      }
      const auto x = form % 2 == 0 ? whole(n, columns) : whole(columns, n);
      const auto product = form % 2 == 0 ? plain_product(alpha, a, x) : plain_product(alpha, x, a);
      const auto matrix = input(stored);
      for_each_instruction_set([&] {
        const auto b = place(x);
        blas::trmm(side, triangle, diagonal, alpha, operand(matrix), view(b));
        REQUIRE((b.read().values == product.values));
        blas::trsm(side, triangle, diagonal, T{1} / alpha, operand(matrix), view(b));
        REQUIRE((b.read().values == x.values));
      });
      const auto v = whole(n, 1);
      const auto of_v = plain_product(T{1}, a, v);
      for_each_instruction_set([&] {
        const auto vector = place(v);
        blas::trmv(triangle, diagonal, operand(matrix), vector.vector());
        REQUIRE((vector.read().values == of_v.values));
        blas::trsv(triangle, diagonal, operand(matrix), vector.vector());
        REQUIRE((vector.read().values == v.values));
      });
    }
  }

  void symmetric(Index n, Index columns) {
    const auto a = hermitian(n);
    for (int form = 0; form < 4; ++form) {
      const bool left = form % 2 == 0;
      const auto triangle = form / 2 == 0 ? blas::Triangle::Lower : blas::Triangle::Upper;
      CAPTURE(n, columns, form);
      const auto matrix = input(only(triangle, a, not_a_number<T>()));
      const auto b = left ? whole(n, columns) : whole(columns, n);
      const auto c = whole(b.rows, b.columns);
      const auto out = place(c);
      blas::hemm(left ? blas::Side::Left : blas::Side::Right, triangle, alpha, operand(matrix),
                 operand(input(b)), 3, view(out));
      REQUIRE((out.read().values ==
               plus(left ? plain_product(alpha, a, b) : plain_product(alpha, b, a), T{3}, c).values));
      const auto x = whole(n, 1);
      for_each_instruction_set([&] {
        const auto y = place(Dense<T>(n, 1, not_a_number<T>()));
        blas::hemv(triangle, alpha, operand(matrix), place(x).vector(), 0, y.vector());
        REQUIRE((y.read().values == plain_product(alpha, a, x).values));
      });
    }
  }

  void updates(Index n, Index k) {
    for (const auto triangle : {blas::Triangle::Lower, blas::Triangle::Upper}) {
      CAPTURE(n, k, triangle == blas::Triangle::Lower);
      const auto a = whole(n, k);
      const auto b = whole(n, k);
      const auto x = whole(n, 1);
      const auto y = whole(n, 1);
      const auto outer = [](T factor, const Dense<T>& left, const Dense<T>& right) {
        return plain_product(factor, left, conjugated(transposed(right)));
      };
      const auto both = [&](const Dense<T>& left, const Dense<T>& right) {
        return plus(outer(alpha, left, right), T{1}, outer(weft::conj(alpha), right, left));
      };
      const T other = 77;
      const auto out = place(only(triangle, Dense<T>(n, n, not_a_number<T>()), other));
      blas::herk(triangle, 2, operand(input(a)), 0, view(out));
      auto expected = outer(2, a, a);
      REQUIRE((out.read().values == only(triangle, expected, other).values));
      blas::her2k(triangle, alpha, operand(input(a)), operand(input(b)), -1, view(out));
      blas::her(triangle, 3, place(x).vector(), view(out));
      blas::her2(triangle, alpha, place(x).vector(), place(y).vector(), view(out));
      expected = plus(plus(plus(both(a, b), T{-1}, expected), T{1}, outer(3, x, x)), T{1}, both(x, y));
      REQUIRE((out.read().values == only(triangle, expected, other).values));

      const auto z = whole(k, 1);
      const auto general = place(a);
      blas::gerc(alpha, place(x).vector(), place(z).vector(), view(general));
      REQUIRE((general.read().values == plus(a, T{1}, outer(alpha, x, z)).values));
    }
  }

 private:
  static inline const T alpha = number<T>(-2, 2);

  Dense<T> whole(Index rows, Index columns) { return whole_matrix<T>(rows, columns, random_); }

  Dense<T> hermitian(Index n) {
    const auto half = whole(n, n);
    return plus(half, T{1}, conjugated(transposed(half)));
  }

  Placed<T> place(const Dense<T>& matrix) {
    Placement placement = random_placement(random_);
    if constexpr (!std::is_same_v<Layout, weft::LayoutStride>)
      placement = {false, 1, placement.padding, placement.offset};
    return {"matrix", matrix, placement};
  }

  Placed<T> input(const Dense<T>& matrix) { return place(conjugated(matrix)); }
  static weft::View<T**, Layout> view(const Placed<T>& matrix) { return matrix.strided(); }
  static auto operand(const Placed<T>& matrix) { return weft::conjugate(view(matrix)); }

  std::mt19937 random_{1};
};

template <class T, class Layout>
void check_structured_routines() {
  Structured<T, Layout> cases;
  for (const auto& shape : {weft::pair(1, 1), {33, 3}, {70, 53}, {128, 8}, {301, 5}}) {
    cases.triangular(shape.first, shape.second);
    cases.symmetric(shape.first, shape.second);
    cases.updates(shape.first, shape.second);
  }
}

}  // namespace test
