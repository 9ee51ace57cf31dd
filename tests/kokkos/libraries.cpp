// Kokkos's containers, random numbers and sorts, and Kokkos Kernels.
#include <KokkosBlas.hpp>
#include <KokkosSparse_spmv.hpp>
#include <Kokkos_DualView.hpp>
#include <Kokkos_Random.hpp>
#include <Kokkos_ScatterView.hpp>
#include <Kokkos_Sort.hpp>
#include <Kokkos_UnorderedMap.hpp>
#include <set>

#include "support/catch.hpp"
#include "support/views.hpp"

using test::elements;
using test::view_of;
using Numbers = std::vector<double>;

TEST_CASE("the containers answer to their Kokkos names") {
  Kokkos::DualView<int*> from("from", 1);
  Kokkos::resize(from, 2);
  const Kokkos::DualView<int*> to("to", 2);
  from.h_view(1) = 3;
  from.modify<decltype(from)::host_mirror_space>();
  Kokkos::deep_copy(to, from);
  to.sync_device();
  const auto scatter = Kokkos::Experimental::create_scatter_view(to.d_view);
  const Kokkos::UnorderedMap<int, void> seen(10);
  Kokkos::parallel_for(
      50, KOKKOS_LAMBDA(int i) {
        if (seen.insert(i % 7).success())
          scatter.access<Kokkos::Experimental::ScatterAtomic>()(i % 7 % 2) += 1;
      });
  Kokkos::Experimental::contribute(to.d_view, scatter);
  CHECK(elements(to.d_view) == std::vector{4, 6});
}

TEST_CASE("a pool never hands out a stream twice and keeps to its ranges") {
  const Kokkos::Random_XorShift64_Pool<> pool(12);
  const Kokkos::View<double*> reals("reals", 4000);
  const Kokkos::View<int*> dice("dice", 4000);
  for (const int first : {0, 2000}) {
    Kokkos::parallel_for(
        2000, KOKKOS_LAMBDA(int i) {
          auto generator = pool.get_state();
          reals(first + i) = Kokkos::rand<decltype(generator), double>::draw(generator, -3, -2);
          dice(first + i) = generator.rand(1, 7);
          pool.free_state(generator);
        });
  }
  const auto distinct = [](const auto& view) {
    const auto values = elements(view);
    return std::set(values.begin(), values.end());
  };
  std::set<double> all = distinct(reals);
  CHECK((all.size() == 4000 && *all.begin() >= -3 && *all.rbegin() < -2));
  CHECK(distinct(dice) == std::set{1, 2, 3, 4, 5, 6});
  for (int fill = 0; fill < 2; ++fill) {
    Kokkos::fill_random(reals, pool, -3, -2);
    all.merge(distinct(reals));
  }
  CHECK((all.size() == 12'000 && *all.begin() >= -3 && *all.rbegin() < -2));
  Kokkos::fill_random(dice, pool, 3);
  CHECK(distinct(dice) == std::set{0, 1, 2});
}

TEST_CASE("sorts take a range, and BinSort orders other views by its keys") {
  const auto keys = view_of<double>({3.5, 0.5, 4, 0.25, 2});
  const auto ids = view_of<int>({0, 1, 2, 3, 4});
  using Bins = Kokkos::BinOp1D<decltype(keys)>;
  Kokkos::BinSort<decltype(keys), Bins> sorter(keys, Bins(4, 0, 4));
  sorter.create_permute_vector();
  sorter.sort(ids);
  CHECK(elements(ids) == std::vector{1, 3, 4, 0, 2});
  CHECK(elements(sorter.get_bin_count()) == std::vector{2, 0, 1, 1, 1});
  CHECK(elements(sorter.get_bin_offsets()) == std::vector<std::size_t>{0, 2, 2, 3, 4});
  Kokkos::sort(ids, 1, 4);
  CHECK(elements(ids) == std::vector{1, 0, 3, 4, 2});
}

TEST_CASE("BinOp3D numbers the cells of a box with the last coordinate fastest") {
  const auto coordinates = view_of<double>({0.5, 2.5, 17, -0.5, 0.5, 10, -1, 1, 12, 0, 0, 11.5});
  const Kokkos::View<double* [3], Kokkos::LayoutRight> points(coordinates.data(), 4);
  const int counts[] = {2, 3, 4};
  const double least[] = {-1, 0, 10};
  const double most[] = {1, 3, 18};
  using Bins = Kokkos::BinOp3D<decltype(points)>;
  Kokkos::BinSort<decltype(points), Bins> sorter(points, Bins(counts, least, most));
  sorter.create_permute_vector();
  std::vector<int> expected(24);
  for (const int cell : {23, 0, 5, 12}) expected[cell] = 1;
  CHECK(elements(sorter.get_bin_count()) == expected);
  CHECK(elements(sorter.get_permute_vector()) == std::vector<std::size_t>{1, 2, 3, 0});
}

TEST_CASE("a kernel reads and writes a sparse matrix by rows, also an empty one") {
  const KokkosSparse::CrsMatrix<double, int, Kokkos::DefaultExecutionSpace> a(
      "a", 3, 4, 3, view_of<double>({1, 2, 3}), view_of<int>({0, 2, 2, 3}), view_of<int>({0, 3, 2}));
  const Kokkos::View<int*> lengths("lengths", 3);
  Kokkos::parallel_for(
      3, KOKKOS_LAMBDA(int i) {
        const auto row = a.row(i);
        const auto fixed = a.rowConst(i);
        lengths(i) = fixed.length;
        for (int k = 0; k < row.length; ++k) row.value(k) = 100 * fixed.value(k) + 10 * i + row.colidx(k);
      });
  CHECK(elements(lengths) == std::vector{2, 0, 1});
  CHECK(elements(a.values) == Numbers{100, 203, 322});
}

TEST_CASE("the vector routines follow Kokkos Kernels' conventions") {
  const auto x = view_of<double>({3, -4});
  const auto y = view_of<double>({std::nan(""), 1});
  KokkosBlas::axpby(2, x, 0, y);
  KokkosBlas::axpy(1, x, y);
  CHECK(elements(y) == Numbers{9, -12});
  CHECK(Numbers{KokkosBlas::dot(x, y), KokkosBlas::nrm1(x), KokkosBlas::nrm2(x),
                KokkosBlas::nrm2_squared(x)} == Numbers{75, 7, 5, 25});
  CHECK(KokkosBlas::iamax(x) == 2);
  KokkosBlas::scal(y, -2, x);
  KokkosBlas::abs(x, y);
  CHECK(elements(x) == Numbers{6, 8});
  CHECK_THROWS_WITH(KokkosBlas::abs(Kokkos::View<double*>("long", 3), x),
                    ContainsSubstring(R"("long" has 3 elements)"));
}

TEST_CASE("dense and sparse products take their modes") {
  const auto entries = view_of<double>({1, 2, 0, 0, 3, 4});
  const Kokkos::View<double**, Kokkos::LayoutRight> dense(entries.data(), 2, 3);
  const KokkosSparse::CrsMatrix<double, int, Kokkos::DefaultExecutionSpace> sparse(
      "sparse", 2, 3, 4, view_of<double>({1, 2, 3, 4}), view_of<int>({0, 2, 4}), view_of<int>({0, 1, 1, 2}));
  const auto two = view_of<double>({1, 10});
  const auto three = view_of<double>({1, 1, 1});
  KokkosBlas::gemv("T", 1, dense, two, 1, three);
  CHECK(elements(three) == Numbers{2, 33, 41});
  KokkosSparse::spmv("T", -1, sparse, two, 2, three);
  CHECK(elements(three) == Numbers{3, 34, 42});
  KokkosSparse::spmv("N", 1, sparse, three, 0, two);
  CHECK(elements(two) == Numbers{71, 270});
  const Kokkos::View<double**> gram("gram", 2, 2);
  KokkosBlas::gemm("n", "C", 1, dense, dense, 0, gram);
  CHECK(elements(Kokkos::View<double*>(gram.data(), 4)) == Numbers{5, 6, 6, 25});
  CHECK_THROWS_WITH(KokkosBlas::gemv("X", 1, dense, two, 1, three), ContainsSubstring(R"(the mode is "X")"));
  CHECK_THROWS_WITH(KokkosSparse::spmv("T", 1, sparse, three, 0, two),
                    ContainsSubstring(R"(do not fit "sparse" of 2×3)"));
}
