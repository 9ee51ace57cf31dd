// The BLAS under WEFT_STRICT_FP. Each element type runs these from its own file, because nvcc takes long over
// each.
#pragma once

#include "blas/reference.hpp"
#include "same_bits/blas_model.hpp"
#include "support/instruction_sets.hpp"
#include "weft/blas.hpp"

namespace test {

template <class Batch>
struct TeamProducts {
  typename Batch::value_type alpha, beta;
  Batch a, b, c;

  WEFT_FUNCTION void operator()(const weft::TeamPolicy<>::member_type& team) const {
    const auto own = [&](const Batch& all) {
      return weft::subview(all, team.league_rank(), weft::ALL, weft::ALL);
    };
    weft::blas::team_gemm(team, alpha, own(a), own(b), beta, own(c));
  }
};

template <class T>
struct SameBitsCases {
  using Triangle = weft::blas::Triangle;

  static T alpha() { return number<T>(-0.7, 0.9); }
  static T beta() { return number<T>(1.3, -1.1); }

  // Calls check(space) for each instruction set, and on OpenMP for several numbers of threads.
  template <class Check>
  static void on_each_machine(const Check& check) {
#ifdef WEFT_BACKEND_OPENMP
    int threads = 7;
    for_each_instruction_set([&] { check(weft::OpenMP(threads)), threads = threads / 2; });
#else
    for_each_instruction_set([&] { check(weft::DefaultExecutionSpace{}); });
#endif
  }

  // The first is aligned, the second row-major, and the others as they come.
  static Placement placement(int turn, std::mt19937& random) {
    return turn < 2 ? Placement{turn == 0} : random_placement(random);
  }

  static void products() {
    std::mt19937 random(1);
    std::vector<std::array<Index, 3>> shapes{{1, 1, 1},      {8, 8, 8},     {67, 35, 2000},
                                             {52, 28, 4100}, {3, 2, 9000},  {130, 3, 2048},
                                             {2, 300, 2049}, {200, 2, 300}, {96, 96, 96}};
    while (shapes.size() < 20) {
      const auto size = [&](double most) {
        return static_cast<Index>(std::pow(most, static_cast<double>(random() % 1000) / 1000));
      };
      shapes.push_back({size(100), size(100), size(1000)});
    }
    for (const auto& shape : shapes) {
      auto a = random_matrix<T>(shape[0], shape[2], random);
      const auto b = random_matrix<T>(shape[2], shape[1], random);
      const auto c = random_matrix<T>(shape[0], shape[1], random);
      // These products underflow, which shows the sign of a zero.
      for (Index p = 0; shape[0] > 1 && p < shape[2]; ++p)
        a(1, p) = p + 1 < shape[2] ? 0 : std::numeric_limits<RealOf<T>>::denorm_min();
      const T keep = random() % 3 == 0 ? T{0} : beta();
      const auto expected = model::gemm(alpha(), a, b, keep, c);
      for (int turn = 0; turn < 5; ++turn) {
        CAPTURE(shape, turn);
        const Placed<T> left("a", conjugated(a), placement(turn, random));
        const Placed<T> right("b", b, placement(turn, random));
        const Placement of_c = placement(turn, random);
        on_each_machine([&](const auto& space) {
          const Placed<T> out("c", c, of_c);
          weft::blas::gemm(space, alpha(), weft::conjugate(left.strided()), right.strided(), keep,
                           out.strided());
          REQUIRE(out.read().same_bits(expected));
        });
      }
    }
  }

  // The results are too large for split-K, so one tile has several segments. The model checks a sample.
  static void large_products() {
    std::mt19937 random(2);
    const std::array<Index, 3> shape = on_gpu && !weft::detail::simulates_device
                                           ? std::array<Index, 3>{1400, 1500, 4200}
                                           : std::array<Index, 3>{520, 516, 4200};
    const auto a = random_matrix<T>(shape[0], shape[2], random);
    const auto b = random_matrix<T>(shape[2], shape[1], random);
    for (const bool left : {true, false}) {
      const Placed<T> first("a", a, {left});
      const Placed<T> second("b", b, {true, 1, left ? 0 : 1});
      const Placed<T> out("c", Dense<T>(shape[0], shape[1]), {left});
      weft::blas::gemm(1, first.strided(), second.strided(), 0, out.strided());
      const Dense<T> found = out.read();
      Index wrong = 0;
      for (Index e = 0; e < shape[0] * shape[1]; e += 997)
        wrong +=
            found(e % shape[0], e / shape[0]) == model::product_sum(a, b, e % shape[0], e / shape[0]) ? 0 : 1;
      CHECK(wrong == 0);
    }
  }

  template <class Layout>
  static void batches_in() {
    using Batch = weft::View<T***, Layout>;
    std::mt19937 random(3);
    constexpr std::array<Index, 4> shapes[] = {
        {19, 3, 5, 2}, {18, 32, 32, 32}, {17, 14, 27, 9}, {9, 2, 3, 2100}, {3, 50, 9, 300}};
    for (const auto& shape : shapes) {
      const Index count = shape[0];
      const auto draw = [&](Index rows, Index columns) {
        std::vector<Dense<T>> all;
        all.reserve(static_cast<std::size_t>(count));
        for (Index k = 0; k < count; ++k) all.push_back(random_matrix<T>(rows, columns, random));
        return all;
      };
      const auto as_batch = [&](const std::vector<Dense<T>>& all) {
        const Batch batch("batch", count, all[0].rows, all[0].columns);
        const auto host = weft::create_mirror_view(batch);
        for (std::size_t k = 0; k < all.size(); ++k) {
          for (Index e = 0; e < std::ssize(all[k].values); ++e)
            host(k, e % all[k].rows, e / all[k].rows) = all[k](e % all[k].rows, e / all[k].rows);
        }
        weft::deep_copy(batch, host);
        return batch;
      };
      const auto bytes_of = [](const Batch& batch) {
        Dense<T> all(1, 1);
        all.values = elements(weft::View<T*>(batch.data(), batch.size()));
        return all;
      };
      const auto a = draw(shape[1], shape[3]);
      const auto b = draw(shape[3], shape[2]);
      const auto c = draw(shape[1], shape[2]);
      auto products = c;
      for (std::size_t k = 0; k < c.size(); ++k) products[k] = model::gemm(alpha(), a[k], b[k], beta(), c[k]);
      const Dense<T> expected = bytes_of(as_batch(products));
      CAPTURE(shape);
      on_each_machine([&](const auto& space) {
        TeamProducts<Batch> job{alpha(), beta(), as_batch(a), as_batch(b), as_batch(c)};
        weft::blas::gemm_batched(space, alpha(), job.a, job.b, beta(), job.c);
        CHECK(bytes_of(job.c).same_bits(expected));
        job.c = as_batch(c);
        weft::parallel_for(weft::TeamPolicy<>(count, on_gpu ? 32 : 2), job);
        CHECK(bytes_of(job.c).same_bits(expected));
      });
    }
  }

  static void row_sums() {
    std::mt19937 random(4);
    constexpr std::array<Index, 2> shapes[] = {{1, 1},    {700, 3},    {64, 16},     {33, 300},
                                               {1, 5000}, {148, 2500}, {12, 70'000}, {1100, 40}};
    for (const auto& shape : shapes) {
      const auto a = random_matrix<T>(shape[0], shape[1], random);
      const auto x = random_matrix<T>(shape[1], 1, random);
      const auto y = random_matrix<T>(shape[0], 1, random);
      const auto expected = model::gemv(alpha(), a, x, beta(), y);
      for (int turn = 0; turn < 5; ++turn) {
        CAPTURE(shape, turn);
        const Placed<T> matrix("a", conjugated(a), placement(turn, random));
        const Placed<T> in("x", x, placement(turn, random));
        on_each_machine([&](const auto& space) {
          const Placed<T> out("y", y, {});
          weft::blas::gemv(space, alpha(), weft::conjugate(matrix.strided()), in.vector(), beta(),
                           out.vector());
          REQUIRE(out.read().same_bits(expected));
        });
      }
    }
  }

  // Near the identity, and NaN outside the triangle.
  static Dense<T> triangle(Index n, bool lower, std::mt19937& random) {
    auto a = random_matrix<T>(n, n, random);
    for (Index i = 0; i < n; ++i) {
      for (Index j = 0; j < n; ++j)
        a(i, j) = i == j             ? a(i, j) + T{2}
                  : lower == (i > j) ? a(i, j) / std::sqrt(static_cast<RealOf<T>>(n))
                                     : not_a_number<T>();
    }
    return a;
  }

  static void triangles_and_vectors() {
    std::mt19937 random(5);
    for (const Index n : {1, 37, 200, 1100}) {
      for (const bool lower : {true, false}) {
        const auto stored = triangle(n, lower, random);
        auto zeroed = stored;
        auto hermitian = stored;
        for (Index e = 0; e < n * n; ++e) {
          const Index i = e % n;
          const Index j = e / n;
          if (i == j) hermitian(i, j) = weft::real(stored(i, j));
          if (i == j || lower == (i > j)) continue;
          zeroed(i, j) = 0;
          hermitian(i, j) = weft::conj(stored(j, i));
        }
        const auto x = random_matrix<T>(n, 1, random);
        const Dense<T> expected[] = {model::structured_gemv(alpha(), hermitian, x, beta(), x),
                                     model::structured_gemv(T{1}, zeroed, x, T{0}, x),
                                     model::trsv(stored, lower, x)};
        const Triangle side = lower ? Triangle::Lower : Triangle::Upper;
        for (int turn = 0; turn < 3; ++turn) {
          CAPTURE(n, lower, turn);
          const Placed<T> a("a", stored, placement(turn, random));
          const Placement of_x = placement(turn, random);
          on_each_machine([&](const auto& space) {
            const Placed<T> out[] = {{"y", x, of_x}, {"x", x, of_x}, {"x", x, of_x}};
            weft::blas::hemv(space, side, alpha(), a.strided(), out[1].vector(), beta(), out[0].vector());
            weft::blas::trmv(space, side, weft::blas::Diagonal::NonUnit, a.strided(), out[1].vector());
            weft::blas::trsv(space, side, weft::blas::Diagonal::NonUnit, a.strided(), out[2].vector());
            CHECK(out[0].read().same_bits(expected[0]));
            CHECK(out[1].read().same_bits(expected[1]));
            CHECK(out[2].read().same_bits(expected[2]));
          });
        }
      }
    }
  }

  // Runs one of the routines that are built from those. `square` is n × n, and a and c are n × any.
  template <class Space, class Square, class Tall>
  static void run_routine(int routine, const Space& space, Triangle side, const Square& square, const Tall& a,
                          const Tall& c) {
    namespace blas = weft::blas;
    const auto column = [](const Tall& matrix) { return weft::subview(matrix, weft::ALL, 0); };
    if (routine == 0) blas::hemm(space, blas::Side::Left, side, alpha(), square, a, beta(), c);
    if (routine == 1) blas::trmm(space, blas::Side::Left, side, blas::Diagonal::NonUnit, alpha(), square, c);
    if (routine == 2) blas::trsm(space, blas::Side::Left, side, blas::Diagonal::NonUnit, alpha(), square, c);
    if (routine == 3) blas::syrk(space, side, alpha(), a, beta(), square);
    if (routine == 4) blas::her2k(space, side, alpha(), a, c, 0.3F, square);
    if (routine == 5) blas::her2(space, side, alpha(), column(a), column(c), square);
    if (routine == 6) blas::gerc(space, alpha(), column(a), weft::subview(a, 0, weft::ALL), c);
  }

  // One host thread, on row-major matrices, gives the expected bits.
  static void other_routines() {
    std::mt19937 random(6);
    constexpr std::array<Index, 2> shapes[] = {{5, 2}, {150, 3}, {300, 41}, {1030, 5}};
    for (const auto& shape : shapes) {
      for (int routine = 0; routine < 7; ++routine) {
        const bool lower = random() % 2 == 0;
        const Triangle side = lower ? Triangle::Lower : Triangle::Upper;
        const Dense<T> given[] = {triangle(shape[0], lower, random),
                                  random_matrix<T>(shape[0], shape[1], random),
                                  random_matrix<T>(shape[0], shape[1], random)};
        Dense<T> expected[] = {given[0], given[1], given[2]};
        const auto on_host = [](Dense<T>& m) {
          return weft::View<T**, weft::LayoutStride, weft::HostSpace>(
              m.values.data(), weft::LayoutStride(m.rows, m.columns, m.columns, 1));
        };
#ifdef WEFT_BACKEND_OPENMP
        const weft::OpenMP alone(1);
#else
        const weft::Serial alone;
#endif
        run_routine(routine, alone, side, on_host(expected[0]), on_host(expected[1]), on_host(expected[2]));
        REQUIRE_FALSE((expected[0].same_bits(given[0]) && expected[2].same_bits(given[2])));
        for (int turn = 0; turn < 3; ++turn) {
          CAPTURE(shape, routine, lower, turn);
          const Placement places[] = {placement(turn, random), placement(turn, random),
                                      placement(turn, random)};
          on_each_machine([&](const auto& space) {
            const Placed<T> square("square", given[0], places[0]);
            const Placed<T> a("a", given[1], places[1]);
            const Placed<T> c("c", given[2], places[2]);
            run_routine(routine, space, side, square.strided(), a.strided(), c.strided());
            CHECK(square.read().same_bits(expected[0]));
            CHECK(c.read().same_bits(expected[2]));
          });
        }
      }
    }
  }
};

}  // namespace test

#define WEFT_TEST_SAME_BITS(name, ...)                                                      \
  TEST_CASE("gemm of " name " has the bits of the documented loop") {                       \
    test::SameBitsCases<__VA_ARGS__>::products();                                           \
  }                                                                                         \
  TEST_CASE("a large gemm of " name " has the bits of the documented loop", "[large]") {    \
    test::SameBitsCases<__VA_ARGS__>::large_products();                                     \
  }                                                                                         \
  TEST_CASE("batches and teams' products of " name " have the bits of gemm") {              \
    test::SameBitsCases<__VA_ARGS__>::batches_in<weft::LayoutLeft>();                       \
    test::SameBitsCases<__VA_ARGS__>::batches_in<weft::LayoutRight>();                      \
  }                                                                                         \
  TEST_CASE("level 2 of " name " has the bits of the documented loops") {                   \
    test::SameBitsCases<__VA_ARGS__>::row_sums();                                           \
    test::SameBitsCases<__VA_ARGS__>::triangles_and_vectors();                              \
  }                                                                                         \
  TEST_CASE("the other routines of " name " have the bits of one host thread", "[large]") { \
    test::SameBitsCases<__VA_ARGS__>::other_routines();                                     \
  }
