// Each back end's dense kernels, against their portable forms. Whole numbers make both exact.
#include "support/instruction_sets.hpp"
#include "support/matrices.hpp"
#include "weft/blas.hpp"

using test::Index;

namespace {

namespace detail = weft::detail;
using Space = weft::DefaultExecutionSpace;

// Draws shapes and matrices. Two with one seed draw the same.
template <class T>
class Operands {
 public:
  explicit Operands(unsigned seed) : random_(seed) {}

  Index extent(Index most) { return 1 + static_cast<Index>(random_()) % most; }

  // The kernels take results that lean left.
  detail::Matrix<T, true> output(Index rows, Index columns) {
    test::Placement placement = test::random_placement(random_);
    placement.left = true;
    return add(rows, columns, placement);
  }

  detail::Matrix<const T, true> input(Index rows, Index columns) {
    auto matrix = add(rows, columns, test::random_placement(random_)).readonly();
    matrix.conjugated = test::is_complex<T> && random_() % 2 == 0;
    return matrix;
  }

  // Each matrix's own elements lie together, or the batch index is contiguous.
  detail::SmallProducts<T> products(Index m, Index n, Index k, Index count, bool interleaved) {
    detail::Batches steps{count, m * k, k * n, m * n};
    if (interleaved) steps = {count, 1, 1, 1};
    const Index stride = interleaved ? count : 1;
    const T* const a = add(m * k * count, 1, {}).data;
    const T* const b = add(k * n * count, 1, {}).data;
    T* const c = add(m * n * count, 1, {}).data;
    return {T(3), {a, m, k, stride, stride * m}, {b, k, n, stride, stride * k},
            T(2), {c, m, n, stride, stride * m}, steps};
  }

  std::vector<std::vector<T>> contents() const {
    std::vector<std::vector<T>> all;
    all.reserve(matrices_.size());
    for (const auto& matrix : matrices_) all.push_back(matrix.read().values);
    return all;
  }

 private:
  detail::Matrix<T, true> add(Index rows, Index columns, test::Placement placement) {
    matrices_.emplace_back("matrix", test::whole_matrix<T>(rows, columns, random_), placement);
    return detail::matrix_of<T>(matrices_.back().strided());
  }

  std::mt19937 random_;
  std::vector<test::Placed<T>> matrices_;
};

// launch(manifest, operands) must draw its operands, and change one.
template <class T, class Launch>
void compare_with_portable(const Launch& launch) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    Operands<T> portable(seed);
    launch(detail::GenericKernels{}, portable);
    const auto expected = portable.contents();
    test::for_each_instruction_set([&] {
      Operands<T> own(seed);
      launch(detail::Kernels<Space>{}, own);
      CHECK((own.contents() == expected));
    });
  }
}

template <class T>
struct StorePart {
  detail::Matrix<T, true> out;

  WEFT_FUNCTION void operator()(Index i, Index part, T sum) const { out(i, part) += sum; }
};

template <class Manifest, class T>
struct SharedByTeam {
  detail::SmallProducts<T> job;

  WEFT_FUNCTION void operator()(const weft::TeamPolicy<>::member_type& team) const {
    const weft::View<T**, weft::LayoutStride> c(
        job.out.data,
        weft::LayoutStride(job.out.rows, job.out.row_stride, job.out.columns, job.out.column_stride));
    const auto a = [&](int i, int p) { return job.a.value(i, p); };
    const auto b = [&](int p, int j) { return job.b.value(p, j); };
    Manifest::team_product(team,
                           detail::TeamProduct<T, true, decltype(a), decltype(b), decltype(c)>{job, a, b, c});
  }
};

}  // namespace

TEMPLATE_TEST_CASE("transform and row_sums agree with their portable forms", "", float,
                   weft::complex<double>) {
  using T = TestType;
  compare_with_portable<T>([]<class Manifest>(Manifest, Operands<T>& draw) {
    const Index m = draw.extent(300);
    const Index n = draw.extent(100);
    const auto y = draw.output(m, n);
    Manifest::transform(
        Space{}, "transform",
        detail::Transform<T, 2, detail::Axpy<T>>{{T(2)}, y, {draw.input(m, n), y.readonly()}});
    const Index parts = 1 + m % 2 * (n / 64);
    const detail::RowSums<T, true, true, detail::Gemv> job{{}, draw.input(m, n), draw.input(n, 1)};
    Manifest::row_sums(Space{}, "row_sums", job, parts, StorePart<T>{draw.output(m, parts)});
  });
}

TEMPLATE_TEST_CASE("products agree with their portable forms", "", double, weft::complex<float>) {
  using T = TestType;
  compare_with_portable<T>([]<class Manifest>(Manifest, Operands<T>& draw) {
    const Index m = draw.extent(40);
    const Index n = draw.extent(40);
    const Index k = draw.extent(30);
    const detail::Gemm<T, true, true> gemm{T(2),  draw.input(3 * m, k),      draw.input(k, 2 * n),
                                           T(-1), draw.output(3 * m, 2 * n), {}};
    using Kernel = detail::TileKernel<Space, detail::TileLaunch<T, T, true, false>, decltype(gemm)>;
    Manifest::template tiles<T, T>(Space{}, "tiles", detail::Tiles{3 * m, 2 * n, k},
                                   Kernel{gemm, {3 * m, 2 * n}});

    const Index count = draw.extent(20);
    Manifest::small_products(Space{}, "small_products", draw.products(m, n, k, count, false));
    Manifest::interleaved_products(Space{}, "interleaved_products", draw.products(m, n, k, count, true));

    const detail::SmallProducts<T> one{T(2), draw.input(m, k), draw.input(k, n), T(1), draw.output(m, n), {}};
    weft::parallel_for(weft::TeamPolicy<>(1, test::on_gpu ? 32 : 2), SharedByTeam<Manifest, T>{one});
  });
}

// The manifests cut a diagonal differently, so this triangle is one block for all of them. A solve's numbers
// grow by at most 7 with each row.
TEMPLATE_TEST_CASE("triangles agree with their portable form", "", double, weft::complex<double>) {
  using T = TestType;
  compare_with_portable<T>([]<class Manifest>(Manifest, Operands<T>& draw) {
    const Index m = draw.extent(32);
    const Index n = draw.extent(60);
    using Job = detail::Triangles<T>;
    Manifest::template triangles<false>(
        Space{}, "trmm", Job{draw.input(m, m), draw.output(m, n), T(2), n % 2 == 0, n % 3 == 0});
    const Index rows = 1 + m / 2;
    Manifest::template triangles<true>(
        Space{}, "trsm", Job{draw.input(rows, rows), draw.output(rows, n), T(2), n % 2 == 0, true});
  });
}
