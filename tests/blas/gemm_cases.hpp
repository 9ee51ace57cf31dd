// The tests of gemm. Each element type runs them from its own file, because nvcc takes long over each.
#pragma once

#include <array>

#include "blas/reference.hpp"
#include "support/instruction_sets.hpp"
#include "weft/blas.hpp"

namespace test {

template <class T>
struct GemmCases {
  static T alpha() { return number<T>(0.7, -0.9); }
  static T beta() { return number<T>(1.3, -1.1); }

  static Dense<T> run(T scale, const Placed<T>& a, const Placed<T>& b, T keep, const Placed<T>& c) {
    a.visit([&](const auto& left) {
      b.visit([&](const auto& right) {
        c.visit([&](const auto& out) { weft::blas::gemm(scale, left, right, keep, out); });
      });
    });
    return c.read();
  }

  static void awkward_sizes_in_every_layout() {
    std::mt19937 random(1);
    for (int triple = 0; triple < 512; ++triple) {
      const Index m = awkward_sizes[triple % 8];
      const Index n = awkward_sizes[triple / 8 % 8];
      const Index k = awkward_sizes[triple / 64];
      const auto a = random_matrix<T>(m, k, random);
      const auto b = random_matrix<T>(k, n, random);
      const auto c = random_matrix<T>(m, n, random);
      const Reference reference(alpha(), a, b, beta(), c);
      for (int layouts = 0; layouts < 9; ++layouts) {
        const Placed<T> left("a", a, odd_placements[layouts % 3]);
        const Placed<T> right("b", b, odd_placements[layouts / 3]);
        const int c_layout = (layouts + layouts / 3 + triple) % 3;
        CAPTURE(m, n, k, layouts, c_layout);
        for_each_instruction_set([&] {
          REQUIRE(reference.error_of(run(alpha(), left, right, beta(), {"c", c, odd_placements[c_layout]})) <=
                  16);
        });
      }
    }
  }

  static void random_shapes_placements_and_conjugates() {
    std::mt19937 random(2);
    for (int trial = 0; trial < 60; ++trial) {
      const auto size = [&](unsigned most) {
        return static_cast<Index>(1 + random() % most) * (trial % 2 == 0 ? 1 : 4);
      };
      const Index m = size(trial % 2 == 0 ? 70 : 12);
      const Index n = size(trial % 2 == 0 ? 30 : 12);
      const Index k = size(trial % 5 == 0 ? 220 : 20);
      const auto a = random_matrix<T>(m, k, random);
      const auto b = random_matrix<T>(k, n, random);
      const auto c = random_matrix<T>(m, n, random);
      const Reference reference(alpha(), a, b, beta(), c);
      const bool conjugate_a = random() % 2 == 0;
      const bool conjugate_b = random() % 2 == 0;
      const Placed<T> left("a", conjugate_a ? conjugated(a) : a, random_placement(random));
      const Placed<T> right("b", conjugate_b ? conjugated(b) : b, random_placement(random));
      const Placement c_placement = random_placement(random);
      CAPTURE(trial, m, n, k, conjugate_a, conjugate_b);
      for_each_instruction_set([&] {
        const Placed<T> out("c", c, c_placement);
        const auto with_a = [&](const auto& operand) {
          if (!conjugate_b) return weft::blas::gemm(alpha(), operand, right.strided(), beta(), out.strided());
          weft::blas::gemm(alpha(), operand, weft::adjoint(weft::transpose(right.strided())), beta(),
                           out.strided());
        };
        conjugate_a ? with_a(weft::conjugate(left.strided())) : with_a(left.strided());
        REQUIRE(reference.error_of(out.read()) <= 16);
      });
    }
  }

  // Between them these reach every tile shape, packing, the shared panels, and sums cut into parts.
  static void large_products() {
    std::mt19937 random(3);
    constexpr std::array<Index, 3> shapes[] = {{1530, 1400, 52}, {2101, 2070, 5},  {700, 700, 70},
                                               {532, 516, 1204}, {40, 24, 20'000}, {9001, 33, 70},
                                               {30, 2500, 801},  {256, 256, 256},  {1790, 520, 390}};
    int turn = 0;
    for (const auto& shape : shapes) {
      const auto a = whole_matrix<T>(shape[0], shape[2], random);
      const auto b = whole_matrix<T>(shape[2], shape[1], random);
      const auto c = whole_matrix<T>(shape[0], shape[1], random);
      for (int layouts = 0; layouts < 4; ++layouts) {
        const Index odd = ++turn % 5 == 0 ? 1 : 0;
        const Placed<T> left("a", a, {layouts % 2 == 0, 1, odd, odd});
        const Placed<T> right("b", b, {layouts / 2 == 0, 1 + odd});
        CAPTURE(shape, layouts, odd);
        for_each_instruction_set([&] {
          REQUIRE(is_product_minus(run(T{1}, left, right, T{-1}, {"c", c, {turn % 8 < 4}}), a, b, c));
        });
      }
    }
  }

  static void zero_factors_read_nothing() {
    std::mt19937 random(4);
    for (const Index k : {7, 6000}) {
      const auto a = whole_matrix<T>(70, k, random);
      const auto b = whole_matrix<T>(k, 9, random);
      const auto c = whole_matrix<T>(70, 9, random);
      const Dense<T> bad_c(70, 9, not_a_number<T>());
      const Placed<T> bad_a("a", Dense<T>(70, k, not_a_number<T>()), {});
      const Placed<T> right("b", b, {});
      CHECK(run(T{2}, {"a", a, {}}, right, T{0}, {"c", bad_c, {}}).values ==
            plain_product(T{2}, a, b).values);
      Dense<T> tripled = c;
      for (T& value : tripled.values) value *= 3;
      CHECK(run(T{0}, bad_a, right, T{3}, {"c", c, {false}}).values == tripled.values);
      CHECK(run(T{0}, bad_a, right, T{0}, {"c", bad_c, {}}).values == Dense<T>(70, 9).values);
    }
  }

  // A CPU multiplies these where they lie, with a last vector that overlaps the one before. The widths reach
  // each mix of wide and narrow blocks, and threads share the last two products.
  static void small_contiguous_products() {
    std::mt19937 random(6);
    constexpr std::array<Index, 3> shapes[] = {
        {2, 3, 3},  {8, 9, 9},  {9, 10, 10}, {16, 6, 4},  {23, 2, 11}, {32, 11, 7},  {33, 1, 8},
        {47, 4, 9}, {70, 5, 6}, {96, 9, 6},  {24, 18, 5}, {64, 14, 3}, {64, 64, 64}, {93, 25, 95}};
    for (const auto& shape : shapes) {
      const Index m = shape[0];
      const auto a = whole_matrix<T>(m, shape[2], random);
      const auto b = whole_matrix<T>(shape[2], shape[1], random);
      const auto c = whole_matrix<T>(m, b.columns, random);
      const Dense<T> bad_c(m, b.columns, not_a_number<T>());
      for (const bool left : {true, false}) {
        CAPTURE(shape, left);
        for_each_instruction_set([&] {
          REQUIRE(is_product_minus(run(T{1}, {"a", a, {true}}, {"b", b, {left}}, T{-1}, {"c", c, {true}}), a,
                                   b, c));
          REQUIRE(run(T{2}, {"a", a, {true}}, {"b", b, {left}}, T{0}, {"c", bad_c, {true}}).values ==
                  plain_product(T{2}, a, b).values);
        });
      }
    }
  }

  // A CPU has several ways to multiply these without packing, and picks one by their sizes and strides.
  static void thin_products() {
    std::mt19937 random(7);
    const auto up_to = [&](double most) {
      return static_cast<Index>(std::pow(most + 1, static_cast<double>(random() % 1000) / 1000));
    };
    for (int trial = 0; trial < 150; ++trial) {
      std::array<Index, 3> shape{up_to(2500), up_to(18), 0};
      shape[2] = up_to(std::min(9000.0, 1e5 / static_cast<double>(shape[0])));
      if (trial % 2 == 0) std::swap(shape[0], shape[1]);
      const auto a = whole_matrix<T>(shape[0], shape[2], random);
      const auto b = whole_matrix<T>(shape[2], shape[1], random);
      const auto c = whole_matrix<T>(shape[0], shape[1], random);
      const Placed<T> left("a", a, random_placement(random));
      const Placed<T> right("b", b, random_placement(random));
      const Placement of_c = random_placement(random);
      CAPTURE(trial, shape);
      for_each_instruction_set(
          [&] { REQUIRE(is_product_minus(run(T{1}, left, right, T{-1}, {"c", c, of_c}), a, b, c)); });
    }
  }

  static void infinities_and_subnormals() {
    std::mt19937 random(5);
    auto a = whole_matrix<T>(37, 21, random);
    auto b = whole_matrix<T>(21, 19, random);
    a(36, 20) = std::numeric_limits<RealOf<T>>::infinity();
    a(3, 0) = -a(36, 20);
    b(5, 18) = a(36, 20);
    const auto tiny = Dense<T>(37, 21, std::numeric_limits<RealOf<T>>::denorm_min());
    const auto finite = whole_matrix<T>(21, 19, random);
    for_each_instruction_set([&] {
      for (const bool left : {true, false}) {
        const Placed<T> c("c", Dense<T>(37, 19), {});
        CHECK(kinds_of(run(T{1}, {"a", a, {left}}, {"b", b, {left}}, T{0}, c)) ==
              kinds_of(plain_product(T{1}, a, b)));
        CHECK(run(T{1}, {"a", tiny, {left}}, {"b", finite, {left}}, T{0}, c).values ==
              plain_product(T{1}, tiny, finite).values);
      }
    });
  }
};

}  // namespace test

#define WEFT_TEST_GEMM(name, ...)                                                         \
  TEST_CASE("gemm of " name " is within 16 epsilon at awkward sizes in every layout") {   \
    test::GemmCases<__VA_ARGS__>::awkward_sizes_in_every_layout();                        \
  }                                                                                       \
  TEST_CASE("gemm of " name " matches a reference on random shapes and placements") {     \
    test::GemmCases<__VA_ARGS__>::random_shapes_placements_and_conjugates();              \
  }                                                                                       \
  TEST_CASE("gemm of " name " is exact on large matrices of whole numbers", "[large]") {  \
    test::GemmCases<__VA_ARGS__>::large_products();                                       \
  }                                                                                       \
  TEST_CASE("gemm of " name " is exact on small matrices of any height") {                \
    test::GemmCases<__VA_ARGS__>::small_contiguous_products();                            \
  }                                                                                       \
  TEST_CASE("gemm of " name " is exact on thin matrices in any placement", "[large]") {   \
    test::GemmCases<__VA_ARGS__>::thin_products();                                        \
  }                                                                                       \
  TEST_CASE("gemm of " name " reads nothing that a zero factor multiplies") {             \
    test::GemmCases<__VA_ARGS__>::zero_factors_read_nothing();                            \
  }                                                                                       \
  TEST_CASE("gemm of " name " treats infinities and subnormals as the plain loop does") { \
    test::GemmCases<__VA_ARGS__>::infinities_and_subnormals();                            \
  }
