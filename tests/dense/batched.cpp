// gemm_batched and team_gemm.
#include <optional>
#include <span>

#include "blas/reference.hpp"
#include "support/child.hpp"
#include "support/instruction_sets.hpp"
#include "weft/blas.hpp"

using namespace test;  // NOLINT(google-build-using-namespace)
namespace blas = weft::blas;
using Complex = weft::complex<double>;

namespace {

// `count` matrices of whole numbers, on the host and in a view.
template <class T, class Layout>
struct Batch {
  Batch(Index count, Index rows, Index columns, std::mt19937& random) : view("batch", count, rows, columns) {
    const auto host = weft::create_mirror_view(view);
    for (Index k = 0; k < count; ++k) {
      matrices.push_back(whole_matrix<T>(rows, columns, random));
      for (Index e = 0; e < rows * columns; ++e)
        host(k, e / columns, e % columns) = matrices.back()(e / columns, e % columns);
    }
    weft::deep_copy(view, host);
  }

  // Whether the view holds product(k) + beta × what it held at first.
  template <class Product>
  bool holds(const Product& product, T beta) const {
    const auto host = to_host(view);
    bool right = true;
    for (std::size_t k = 0; k < matrices.size(); ++k) {
      const Dense<T> sum = product(k);
      for (Index e = 0; e < sum.rows * sum.columns; ++e) {
        const Index i = e / sum.columns;
        const Index j = e % sum.columns;
        right = right && host(k, i, j) == sum(i, j) + beta * matrices[k](i, j);
      }
    }
    return right;
  }

  std::vector<Dense<T>> matrices;
  weft::View<T***, Layout> view;
};

constexpr std::array<Index, 4> shapes[] = {{0, 2, 2, 2},   {3, 4, 5, 0},    {70, 1, 1, 1},  {37, 8, 8, 8},
                                           {35, 3, 7, 5},  {5, 16, 16, 16}, {4, 17, 9, 21}, {3, 32, 32, 32},
                                           {2, 47, 40, 3}, {3, 50, 66, 19}, {3, 26, 30, 38}};

// Several runs of neighbouring products and a ragged last one, in even and odd numbers.
constexpr std::array<Index, 4> long_batches[] = {{70, 13, 14, 5}, {51, 15, 13, 2}, {20, 35, 33, 9}};

template <class T, class Layout>
void check_batches(std::span<const std::array<Index, 4>> all = shapes) {
  std::mt19937 random(1);
  const T alpha = number<T>(2, -1);
  for (const auto& shape : all) {
    const auto [count, m, n, k] = shape;
    CAPTURE(shape);
    const Batch<T, Layout> a(count, m, k, random);
    const Batch<T, Layout> b(count, k, n, random);
    const auto shared = whole_matrix<T>(m, k, random);
    const Placed<T> placed("shared", conjugated(shared), {false});
    for_each_instruction_set([&] {
      const Batch<T, Layout> c(a.view.extent_int(0), a.view.extent_int(1), b.view.extent_int(2), random);
      blas::gemm_batched(alpha, a.view, b.view, 3, c.view);
      REQUIRE(c.holds([&](std::size_t e) { return plain_product(alpha, a.matrices[e], b.matrices[e]); }, 3));
      weft::deep_copy(c.view, not_a_number<T>());
      blas::gemm_batched(alpha, weft::conjugate(weft::View<T**, weft::LayoutRight>(placed.strided())), b.view,
                         0, c.view);
      REQUIRE(c.holds([&](std::size_t e) { return plain_product(alpha, shared, b.matrices[e]); }, 0));
    });
  }
}

// A view of whole numbers that follow from the indices, and its elements on the host.
template <class Layout>
struct Patterned {
  Patterned(Index count, Index rows, Index columns, Index seed)
      : view("patterned", count, rows, columns), host("patterned", count, rows, columns) {
    for (std::size_t e = 0; e < host.size(); ++e)
      host.data()[e] = static_cast<double>((static_cast<Index>(e % 1009 * (e % 997)) + seed) % 19 - 9);
    weft::deep_copy(view, host);
  }

  weft::View<double***, Layout> view;
  weft::View<double***, Layout, weft::HostSpace> host;
};

// Whether `c` holds product(k, i, j) where there is one, and elsewhere what it held at first.
template <class Product>
bool changed_to(const Patterned<weft::LayoutLeft>& c, const Product& product) {
  const auto now = to_host(c.view);
  bool right = true;
  for (Index j = 0; j < now.extent_int(2); ++j) {
    for (Index i = 0; i < now.extent_int(1); ++i) {
      for (Index k = 0; k < now.extent_int(0); ++k)
        right = right && now(k, i, j) == product(k, i, j).value_or(c.host(k, i, j));
    }
  }
  return right;
}

// c = 2 (a b)(a b)ᴴ - c, through scratch.
template <class T>
struct TwoProducts {
  using Scratch = weft::View<T**, weft::DefaultExecutionSpace::scratch_memory_space, weft::MemoryUnmanaged>;
  weft::View<T***, weft::LayoutRight> a, b, c;

  WEFT_FUNCTION void operator()(const weft::TeamPolicy<>::member_type& team) const {
    const Index k = team.league_rank();
    const Scratch product(team.team_scratch(0), a.extent(1), b.extent(2));
    blas::team_gemm(team, 1, weft::subview(a, k, weft::ALL, weft::ALL),
                    weft::subview(b, k, weft::ALL, weft::ALL), 0, product);
    team.team_barrier();
    blas::team_gemm(team, 2, product, weft::adjoint(product), -1, weft::subview(c, k, weft::ALL, weft::ALL));
  }

  void run(int team_size, int lanes) const {
    weft::TeamPolicy<> policy(a.extent(0), team_size, lanes);
    weft::parallel_for(
        "products", policy.set_scratch_size(0, weft::PerTeam(Scratch::shmem_size(a.extent(1), b.extent(2)))),
        *this);
  }
};

}  // namespace

TEST_CASE("gemm_batched is exact with a batch or a shared matrix in either layout") {
  check_batches<double, weft::LayoutRight>();
  check_batches<Complex, weft::LayoutRight>();
  check_batches<float, weft::LayoutLeft>();
  check_batches<Complex, weft::LayoutLeft>();
}

TEST_CASE("gemm_batched is exact on long batches whose index is contiguous") {
  check_batches<double, weft::LayoutLeft>(long_batches);
  check_batches<float, weft::LayoutLeft>(long_batches);
  check_batches<Complex, weft::LayoutLeft>(long_batches);
}

TEST_CASE("gemm_batched writes only its part of a strided result from operands of any layout") {
  constexpr Index count = 45;
  const Patterned<weft::LayoutLeft> a(count + 3, 14, 6, 1);
  const Patterned<weft::LayoutRight> b(count, 13, 6, 2);
  for (const Index first : {0, 1, 6}) {
    CAPTURE(first);
    for_each_instruction_set([&] {
      constexpr Index room = 2 * count + 11;
      const Index step = first == 6 ? 2 : 1;
      const Patterned<weft::LayoutLeft> c(room, 14, 13, 3);
      const weft::View<double***, weft::LayoutStride> part(
          c.view.data() + first, weft::LayoutStride(count, step, 14, room, 13, 14 * room));
      blas::gemm_batched(2, weft::subview(a.view, weft::pair(Index{3}, count + 3), weft::ALL, weft::ALL),
                         blas::transpose_each(b.view), -1, part);
      const auto expected = [&](Index place, Index i, Index j) -> std::optional<double> {
        const Index k = (place - first) / step;
        if (place < first || k >= count || (place - first) % step != 0) return {};
        double sum = 0;
        for (Index p = 0; p < 6; ++p) sum += a.host(k + 3, i, p) * b.host(k, j, p);
        return 2 * sum - c.host(place, i, j);
      };
      REQUIRE(changed_to(c, expected));
    });
  }
}

TEST_CASE("gemm_batched fills a result that outgrows the caches from a shared B", "[large]") {
  constexpr Index count = 12'008;
  const Patterned<weft::LayoutLeft> a(count, 13, 3, 1);
  const Patterned<weft::LayoutLeft> b(1, 3, 15, 2);
  const Patterned<weft::LayoutLeft> c(count, 13, 15, 3);
  for_each_instruction_set([&] {
    weft::deep_copy(c.view, not_a_number<double>());
    blas::gemm_batched(-3, a.view, weft::View<double**, weft::LayoutLeft>(b.view.data(), 3, 15), 0, c.view);
    const auto expected = [&](Index k, Index i, Index j) -> std::optional<double> {
      double sum = 0;
      for (Index p = 0; p < 3; ++p) sum += a.host(k, i, p) * b.host(0, p, j);
      return -3 * sum;
    };
    REQUIRE(changed_to(c, expected));
  });
}

#ifdef WEFT_BACKEND_OPENMP
TEST_CASE("gemm_batched gives the same bits for any number of threads") {
  const weft::View<double***, weft::LayoutLeft> a("a", 203, 9, 9);
  std::mt19937 random(4);
  for (std::size_t e = 0; e < a.size(); ++e) a.data()[e] = std::generate_canonical<double, 53>(random);
  const auto product = [&](int threads) {
    const weft::View<double***, weft::LayoutLeft> c("c", 203, 9, 9);
    weft::deep_copy(c, a);
    blas::gemm_batched(weft::OpenMP(threads), 0.3, a, a, 0.7, c);
    return std::vector(c.data(), c.data() + c.size());
  };
  for (const int threads : {2, 7, 40}) CHECK((product(threads) == product(1)));
}
#endif

TEST_CASE("gemm_batched takes each matrix transposed and names what does not match") {
  std::mt19937 random(2);
  const Batch<float, weft::LayoutLeft> a(40, 6, 1, random);
  const Batch<float, weft::LayoutLeft> c(40, 1, 1, random);
  blas::gemm_batched(1, blas::transpose_each(a.view), a.view, 1, c.view);
  CHECK(c.holds(
      [&](std::size_t k) {
        Dense<float> row(1, 6);
        row.values = a.matrices[k].values;
        return plain_product(1.0F, row, a.matrices[k]);
      },
      1));
  const weft::View<float***, weft::LayoutLeft> fewer("fewer", 39, 1, 1);
  CHECK_THROWS_WITH(blas::gemm_batched(1, fewer, fewer, 0, c.view),
                    "gemm_batched: A \"fewer\" is 39×1×1 but C \"batch\" is 40×1×1");
  CHECK_THROWS_WITH(blas::gemm_batched(1, a.view, a.view, 0, c.view),
                    ContainsSubstring("A \"batch\" is 40×6×1 but B"));
  CHECK_THROWS_WITH(blas::gemm_batched(1, fewer, fewer, 0, fewer), ContainsSubstring("overlaps A"));
}

TEMPLATE_TEST_CASE("team_gemm is exact for any team and through scratch", "", double, Complex) {
  using T = TestType;
  std::mt19937 random(3);
  for (const auto& shape : shapes) {
    const Batch<T, weft::LayoutRight> a(shape[0], shape[1], shape[3], random);
    const Batch<T, weft::LayoutRight> b(shape[0], shape[3], shape[2], random);
    for (const int team_size : {1, 3, 8, 16}) {
      CAPTURE(shape, team_size);
      const Batch<T, weft::LayoutRight> c(shape[0], shape[1], shape[1], random);
      TwoProducts<T>{a.view, b.view, c.view}.run(team_size, team_size <= 3 ? 1 : 4);
      REQUIRE(c.holds(
          [&](std::size_t k) {
            const auto product = plain_product(T{1}, a.matrices[k], b.matrices[k]);
            return plain_product(T{2}, product, conjugated(transposed(product)));
          },
          -1));
    }
  }
}

TEST_CASE("team_gemm of unequal extents", "[.]") {
  using Cube = weft::View<Complex***, weft::LayoutRight>;
  TwoProducts<Complex>{Cube("a", 1, 2, 3), Cube("b", 1, 4, 5), Cube("c", 1, 2, 2)}.run(1, 1);
  weft::fence();
}

TEST_CASE("team_gemm stops with all three shapes", "[child]") {
  const Child child = run_child("team_gemm of unequal extents");
  CHECK(child.status != 0);
  CHECK_THAT(child.output, ContainsSubstring("team_gemm: A is 2×3, B is 4×5 and C is 2×5"));
}
