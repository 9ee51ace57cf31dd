// The dense solvers on memory that the host and a GPU share. Their results stay in that memory.
#include "linalg/kinds.hpp"

using namespace test;  // NOLINT(google-build-using-namespace)

namespace {

template <class Memory>
void check_solvers_in() {
  constexpr Index n = 70;
  std::mt19937 random(31);
  const auto half = random_matrix<double>(n, n, random);
  auto matrix = adjoint_times(half, half);
  for (Index i = 0; i < n; ++i) matrix(i, i) += norm_of(matrix) / n;
  const auto wanted = random_matrix<double>(n, 3, random);
  const auto shared = [](const Dense<double>& given) {
    const weft::View<double**, Memory> view("shared", given.rows, given.columns);
    weft::fence();
    for (Index i = 0; i < given.rows; ++i)
      for (Index j = 0; j < given.columns; ++j) view(i, j) = given(i, j);
    return view;
  };
  const auto a = shared(matrix);
  const auto b = shared(times(matrix, wanted));
  const auto read = [](const auto& view) {
    Dense<double> result(view.extent_int(0), view.extent_int(1));
    result.values = read_in_place<Memory>(view);
    return result;
  };
  const auto is_solution = [&](const auto& x) {
    return distance(read(x), wanted) <= allowed<double>(n, norm_of(wanted));
  };
  const auto is_matrix = [&](const Dense<double>& product) {
    return distance(product, matrix) <= allowed<double>(n, norm_of(matrix));
  };

  CHECK(is_solution(weft::solve(a, b)));
  CHECK(is_solution(weft::Cholesky(a).solve(b)));
  CHECK(is_solution(weft::least_squares(a, b)));
  CHECK(is_solution(weft::least_squares(a, b, weft::LeastNorm{})));
  CHECK(is_solution(weft::lu_in_place(shared(matrix)).solve(b)));
  CHECK(is_solution(weft::cholesky_in_place(shared(matrix)).solve(b)));
  CHECK(is_solution(weft::qr_in_place(shared(matrix)).solve(b)));
  CHECK(distance(times(read(weft::inverse(a)), read(b)), wanted) <= allowed<double>(n, norm_of(wanted)));
  const weft::QR qr(a);
  CHECK(is_matrix(times(read(qr.q()), read(qr.r()))));
  const auto [values, vectors] = weft::eigh(a);
  CHECK(is_matrix(times(with_columns_scaled(read(vectors), read(values).values), transposed(read(vectors)))));
  const auto [u, s, vh] = weft::svd(a);
  CHECK(is_matrix(times(with_columns_scaled(read(u), read(s).values), read(vh))));
}

}  // namespace

TEST_CASE("the dense solvers take shared memory") { check_solvers_in<weft::SharedSpace>(); }

TEST_CASE("the dense solvers take pinned memory") { check_solvers_in<weft::SharedHostPinnedSpace>(); }
