// gemm_batched and team_gemm.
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
                                           {2, 47, 40, 3}, {3, 50, 66, 19}};

template <class T, class Layout>
void check_batches() {
  std::mt19937 random(1);
  const T alpha = number<T>(2, -1);
  for (const auto& shape : shapes) {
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
