// The sparse routines of Kokkos Kernels.
#include <KokkosSparse.hpp>
#include <KokkosSparse_IOUtils.hpp>
#include <KokkosSparse_MatrixPrec.hpp>
#include <KokkosSparse_Utils.hpp>

#include "support/catch.hpp"
#include "support/views.hpp"

namespace sparse_routines {

using test::elements;
using test::view_of;
using Space = Kokkos::DefaultExecutionSpace;
using Crs = KokkosSparse::CrsMatrix<double, int, Space>;
using Handle = KokkosKernels::Experimental::KokkosKernelsHandle<int, int, double, Space, Space::memory_space,
                                                                Space::memory_space>;
using Values = std::vector<double>;

TEST_CASE("the numeric phases fill what the symbolic ones have laid out") {
  // [[2, 1], [0, 3]], with its first row out of order.
  const Crs a("a", 2, 2, 3, view_of<double>({1, 2, 3}), view_of<int>({0, 2, 3}), view_of<int>({1, 0, 1}));
  const Crs b = KokkosSparse::Impl::transpose_matrix(a);
  Handle handle;
  Crs c;
  CHECK_THROWS_WITH(KokkosSparse::spadd_symbolic(&handle, a, b, c), ContainsSubstring("create_spadd_handle"));
  handle.create_spadd_handle();
  handle.create_spgemm_handle();
  CHECK_THROWS_WITH(KokkosSparse::spadd_numeric(&handle, 1.0, a, 1.0, b, c),
                    ContainsSubstring("symbolic phase"));
  KokkosSparse::spadd_symbolic(&handle, a, b, c);
  KokkosSparse::spadd_numeric(&handle, 1.0, a, 10.0, b, c);
  CHECK(elements(c.values) == Values{22, 1, 10, 33});
  KokkosSparse::spgemm_symbolic(handle, a, false, b, false, c);
  Kokkos::deep_copy(b.values, 1.0);
  KokkosSparse::spgemm_numeric(handle, a, false, b, false, c);
  CHECK(elements(c.values) == Values{3, 1, 3, 3});

  const Kokkos::View<int*> offsets("offsets", 3);
  const Kokkos::View<int*> indices("indices", 3);
  const Kokkos::View<double*> values("values", 3);
  const auto& rows = a.graph.row_map;
  const auto& columns = a.graph.entries;
  KokkosSparse::spgemm_symbolic(&handle, 2, 2, 2, rows, columns, false, rows, columns, false, offsets);
  CHECK(handle.get_spgemm_handle()->get_c_nnz() == 3);
  KokkosSparse::spgemm_numeric(&handle, 2, 2, 2, rows, columns, a.values, false, rows, columns, a.values,
                               false, offsets, indices, values);
  CHECK(elements(values) == Values{4, 5, 9});
  KokkosSparse::spadd_symbolic(&handle, 2, 2, rows, columns, rows, columns, offsets);
  KokkosSparse::spadd_numeric(&handle, 2, 2, rows, columns, a.values, 1.0, rows, columns, a.values, 2.0,
                              offsets, indices, values);
  CHECK(elements(values) == Values{6, 3, 9});
  CHECK(elements(offsets) == std::vector<int>{0, 2, 3});
}

TEST_CASE("a block matrix gathers the entries of a point matrix") {
  const auto points = KokkosSparse::coo2crs(2, 6, view_of<int>({1, 0, 1}), view_of<int>({4, 1, 4}),
                                            view_of<double>({1, 2, 3}));
  const KokkosSparse::Experimental::BsrMatrix<double, int, Space> blocks(points, 2);
  CHECK(elements(blocks.graph.entries) == std::vector<int>{0, 2});
  CHECK(elements(blocks.values) == Values{0, 2, 0, 0, 0, 0, 4, 0});
}

TEST_CASE("Gauss-Seidel and gmres solve a dominant system") {
  constexpr int n = 300;
  int entries = 8 * n;
  const auto a =
      KokkosSparse::Impl::kk_generate_diagonally_dominant_sparse_matrix<Crs>(n, n, entries, 2, 30, 1.5);
  const auto ones = view_of(Values(n, 1));
  const Kokkos::View<double*> b("b", n);
  const Kokkos::View<double*> x("x", n);
  const auto solved = [&] {
    const Values found = elements(x);
    Kokkos::deep_copy(x, 7.0);
    return std::all_of(found.begin(), found.end(), [](double value) { return std::abs(value - 1) < 1e-7; });
  };
  KokkosSparse::spmv("N", 1, a, ones, 0, b);
  Handle handle;
  handle.create_gs_handle();
  KokkosSparse::gauss_seidel_symbolic(&handle, n, n, a.graph.row_map, a.graph.entries, false);
  KokkosSparse::gauss_seidel_numeric(Space{}, &handle, n, n, a.graph.row_map, a.graph.entries, a.values,
                                     false);
  KokkosSparse::symmetric_gauss_seidel_apply(&handle, n, n, a.graph.row_map, a.graph.entries, a.values, x, b,
                                             true, true, 1.0, 15);
  CHECK(solved());
  KokkosSparse::backward_sweep_gauss_seidel_apply(&handle, n, n, a.graph.row_map, a.graph.entries, a.values,
                                                  x, b, false, true, 1.0, 30);
  CHECK(solved());

  handle.create_gmres_handle(20, 1e-11);
  KokkosSparse::Experimental::gmres(&handle, a, b, x);
  CHECK(solved());
  KokkosSparse::Experimental::MatrixPrec<Crs> inverse(
      KokkosSparse::Impl::kk_generate_diag_matrix<Crs>(n, true));
  KokkosSparse::Experimental::gmres(&handle, KokkosSparse::Impl::kk_generate_diag_matrix<Crs>(n), b, x,
                                    &inverse);
  CHECK(handle.get_gmres_handle()->get_num_iters() == 1);
  CHECK(handle.get_gmres_handle()->get_conv_flag_val() == Handle::GMRESHandleType::Conv);
}

}  // namespace sparse_routines
