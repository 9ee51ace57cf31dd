// Uses all that copies or fills GPU memory, for CI to compare its code as a CUDA file and as a host-only
// file. It is never run.
#include <KokkosBlas.hpp>
#include <KokkosSparse.hpp>
#include <Kokkos_DualView.hpp>
#include <Kokkos_ScatterView.hpp>
#include <Kokkos_Sort.hpp>
#include <Kokkos_UnorderedMap.hpp>
#include <iostream>

#include "weft/mpi.hpp"
#include "weft/sort.hpp"
#include "weft/study.hpp"
#include "weft/weft.hpp"

using Vector = weft::View<double*>;
using Matrix = weft::View<double**>;

void views(Vector& x, Matrix& a) {
  weft::deep_copy(a, 1.0);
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
  KokkosBlas::fill(a, 1.0);
  Kokkos::Experimental::create_scatter_view(a);
}

#ifndef __CUDACC__
// These launch kernels, so a host-only file cannot use them on the GPU, and there they have one form.
void on_the_host(const weft::View<double*, weft::HostSpace>& x,
                 const weft::View<double**, weft::HostSpace>& a,
                 const weft::View<int*, weft::HostSpace>& keys,
                 const weft::View<weft::Index*, weft::HostSpace>& offsets) {
  weft::to_vector(x + x);
  weft::bin_by_key(keys, 1);
  weft::least_squares(a, x);
  const weft::CsrMatrix<double, weft::HostSpace> sparse("sparse", 1, 1, offsets, keys, x);
  KokkosBlas::dot(weft::subview(x, 0), x, x);
  using ByValue = Kokkos::BinOp1D<weft::View<double*, weft::HostSpace>>;
  Kokkos::BinSort<weft::View<double*, weft::HostSpace>, ByValue>(x, ByValue(1, 0, 1)).sort(x);
}
#endif
