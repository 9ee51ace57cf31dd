// Uses all that copies or fills GPU memory, for CI to compare its code as a CUDA file and as a host-only
// file. It is never run.
#include <KokkosBlas.hpp>
#include <KokkosLapack_gesv.hpp>
#include <KokkosSparse.hpp>
#include <Kokkos_Bitset.hpp>
#include <Kokkos_DualView.hpp>
#include <Kokkos_DynRankView.hpp>
#include <Kokkos_DynamicView.hpp>
#include <Kokkos_ErrorReporter.hpp>
#include <Kokkos_OffsetView.hpp>
#include <Kokkos_Random.hpp>
#include <Kokkos_ScatterView.hpp>
#include <Kokkos_Sort.hpp>
#include <Kokkos_UnorderedMap.hpp>
#include <Kokkos_Vector.hpp>
#include <iostream>

#include "weft/fft.hpp"
#include "weft/hdf5.hpp"
#include "weft/mpi.hpp"
#include "weft/python.hpp"
#include "weft/sort.hpp"
#include "weft/study.hpp"
#include "weft/weft.hpp"

using Vector = weft::View<double*>;
using Matrix = weft::View<double**>;

void views(Vector& x, Matrix& a) {
  weft::deep_copy(a, 1.0);
  weft::reshape(a, -1);
  weft::deep_copy(a, weft::create_mirror_view_and_copy(weft::HostSpace{}, a));
  weft::resize(a, 2, 2);
  weft::realloc(a, 2, 2);
  x = weft::from_vector(weft::to_vector(x));
  weft::blas::copy(x, x);
  weft::save_npy("a", a);
  weft::load_npy("a", a);
  a = weft::load_npy<Matrix>("a");
  std::cout << a;
  weft::record([&] { weft::deep_copy(weft::DefaultExecutionSpace{}, a, a); }).launch();
}

void components(const Vector& x, Matrix& a) {
  weft::save_hdf5("a", {{"a", a}});
  weft::load_hdf5("a", {{"a", a}, {"x", x}});
  a = weft::load_hdf5<Matrix>("a", "a");
  weft::save_vtk("a", weft::VtkParticles{{x, x}, {{"a", a}}});
  a = weft::from_python<Matrix>(weft::to_python(a));
  a = weft::from_dlpack<Matrix>(weft::to_dlpack(a));
}

struct Kernel {
  template <class V>
  void operator()(const V& view) const;
};

void layouts(const Matrix& a) { weft::study::rank_layouts(Kernel{}, a); }

void containers(const Vector& x, weft::HashMap<int, int>& map) {
  weft::DualView<double**> dual("dual", 1, 1);
  dual.sync<weft::HostSpace>();
  Kokkos::resize(dual, 2, 2);
  Kokkos::realloc(dual, 2, 2);
  Kokkos::deep_copy(dual, dual);
  weft::ScatterView(x).reset_except(x);
  weft::ScatterView<Vector>("scatter", 1).reset();
  if (map.failed_insert()) map.clear();
  weft::deep_copy(map, map);
  const weft::CsrMatrix<double> sparse("sparse", 1, 1, {});
  const weft::CsrMatrix<double> shared("shared", 1, 1, sparse.row_offsets(), sparse.column_indices(), x);
  weft::save_mtx("a", weft::load_mtx<weft::CsrMatrix<double>>("a"));
  weft::save_mtx("a", weft::load_mtx<Vector>("a"));
}

void messages(const weft::mpi::Decomposition<2>& grid, const Matrix& a) {
  namespace mpi = weft::mpi;
  const mpi::Communicator& comm = grid.communicator();
  mpi::send(comm, a, 0);
  mpi::receive(comm, a, 0);
  mpi::isend(comm, a, 0).wait();
  mpi::ireceive(comm, a, 0).wait();
  mpi::broadcast(comm, a);
  mpi::allreduce(comm, a);
  mpi::gather(comm, a);
  mpi::exchange(comm, a, std::vector<weft::Index>{1});
  static_cast<void>(mpi::allreduce(comm, 1.0));
  mpi::save_npy("a", grid, a);
  mpi::load_npy("a", grid, a);
}

void kokkos(Matrix& a) {
  Kokkos::resize(Kokkos::WithoutInitializing, a, 2, 2);
  Kokkos::realloc(Kokkos::WithoutInitializing, a, 2, 2);
  Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, a, "mirror");
  Kokkos::kokkos_realloc(nullptr, 1);
  Kokkos::deep_copy(a, a);
  Kokkos::Impl::DeepCopy<Matrix::memory_space, Kokkos::HostSpace>(nullptr, nullptr, 0);
  Kokkos::Impl::DeepCopy<Matrix::memory_space, Kokkos::HostSpace>({}, nullptr, nullptr, 0);
  Kokkos::MemoryPool<Matrix::device_type>().print_state(std::cout);
  KokkosBlas::fill(a, 1.0);
  Kokkos::Experimental::create_scatter_view(a);
}

void kokkos_containers(const Vector& x) {
  Kokkos::vector<double> numbers(1);
  numbers.push_back(1);
  numbers.device_to_host();
  numbers.host_to_device();
  Kokkos::DualView<double*> dual(Kokkos::view_alloc("dual"), 1);
  Kokkos::realloc(dual, 2);
  Kokkos::realloc(Kokkos::view_alloc(), dual, 2);
  Kokkos::resize(Kokkos::view_alloc(), dual, 2);
  Kokkos::DynRankView<double> any_rank("any rank", 1);
  Kokkos::resize(any_rank, 2);
  Kokkos::deep_copy(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, any_rank), x);
  Kokkos::deep_copy(Kokkos::Experimental::OffsetView<double*>(x), x);
  const Kokkos::Experimental::DynamicView<double*> grown("grown", 1, 1);
  grown.resize_serial(1);
  Kokkos::deep_copy(Kokkos::create_mirror(grown), x);
  Kokkos::Experimental::ScatterView<double*>("scatter", 1).realloc(2);
  const Kokkos::Bitset<> bits(1);
  bits.set();
  bits.reset();
  Kokkos::deep_copy(bits, bits);
  Kokkos::Experimental::ErrorReporter<int> errors(1);
  errors.get_reports();
  errors.clear();
  errors.resize(2);
  Kokkos::UnorderedMap<int, int> map;
  Kokkos::deep_copy(map, map);
  Kokkos::create_mirror(map).reset_failed_insert_flag();
  const Kokkos::Random_XorShift64_Pool<> pool(1);
  using Graph = Kokkos::StaticCrsGraph<int, Kokkos::DefaultExecutionSpace>;
  Kokkos::create_mirror(Kokkos::create_staticcrsgraph<Graph>("graph", std::vector{1}));
  Graph().create_block_partitioning(1);
}

// These have the names of the mirrors that copy.
void empty_mirrors(const Vector& x, const weft::OffsetView<double*>& offset) {
  weft::create_mirror(weft::WithoutInitializing, x);
  weft::create_mirror(offset);
  weft::create_mirror(weft::HostSpace{}, offset);
  Kokkos::create_mirror(Kokkos::WithoutInitializing, x);
  Kokkos::create_mirror(Kokkos::HostSpace{}, x);
  Kokkos::create_mirror(Kokkos::WithoutInitializing, Kokkos::HostSpace{}, x);
  Kokkos::create_mirror(Kokkos::view_alloc(), x);
}

#ifndef __CUDACC__
// These launch kernels, so a host-only file cannot use them on the GPU, and there they have one form.
void on_the_host(const weft::View<double*, weft::HostSpace>& x,
                 const weft::View<double**, weft::HostSpace>& a,
                 const weft::View<int*, weft::HostSpace>& keys,
                 const weft::View<weft::Index*, weft::HostSpace>& offsets) {
  weft::to_vector(x + x);
  weft::bin_by_key(keys, 1);
  weft::argmax(x);
  weft::permute(weft::argsort(x), x);
  weft::fftshift(weft::rfft(x));
  weft::least_squares(a, x);
  weft::solve_batched(weft::View<double***, weft::HostSpace>(), a);
  KokkosLapack::weft_detail::store_list(weft::Serial{}, keys, std::vector<int>());
  KokkosLapack::weft_detail::store_info(weft::Serial{},
                                        KokkosLapack::weft_detail::list_on_host(weft::Serial{}, keys), 0);
  const weft::CsrMatrix<double, weft::HostSpace> sparse("sparse", 1, 1, offsets, keys, x);
  KokkosBlas::dot(weft::subview(x, 0), x, x);
  Kokkos::Experimental::create_scatter_view(x).resize(2);
  Kokkos::sort(Kokkos::Experimental::DynamicView<double*, weft::HostSpace>(), 0, 0);
  KokkosSparse::spmv("N", 1, KokkosSparse::CrsMatrix<double, int, weft::HostSpace>(), x, 0, x);
  using ByValue = Kokkos::BinOp1D<weft::View<double*, weft::HostSpace>>;
  Kokkos::BinSort<weft::View<double*, weft::HostSpace>, ByValue>(x, ByValue(1, 0, 1)).sort(x);
}
#endif
