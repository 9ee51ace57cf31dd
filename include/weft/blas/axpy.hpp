// Adds a multiple of one vector, or matrix, to another.
#pragma once

#include "weft/blas/update.hpp"
#include "weft/tile/host/packets.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// An iteration takes Width neighbours in a column.
template <class T, int Width>
struct Axpy {
  T alpha;
  Matrix<const T, true> x;
  Matrix<T, true> y;

  WEFT_FORCE_INLINE void operator()(Index run, Index j = 0) const {
    using Run = Packet<T, Width>;
    T* const to = Width == 1 ? &y(run, j) : &y(0, j) + run * Width;
    const Run from = Run::load(Width == 1 ? &x(run, j) : &x(0, j) + run * Width);
    Run sum = Run::load(to);
    WEFT_UNROLL
    for (int w = 0; w < Width; ++w) sum[w] += alpha * from[w];
    sum.store(to);
  }
};

template <int Width, class Space, class T>
void launch_axpy(const Space& space, T alpha, const Matrix<const T, true>& x, const Matrix<T, true>& y) {
  const Box<2, true> packets{{}, {y.rows / Width, y.columns}, {}, least_parallel_elements / Width};
  launch_packets<T, Width>(space, "axpy", packets, Axpy<T, Width>{alpha, x, y});
}

template <class Space, class T>
void run_axpy(const Space& space, T alpha, const Matrix<const T, true>& x, const Matrix<T, true>& y) {
  if (alpha == T{0} || y.rows * y.columns == 0) return;
  const bool aligned = columns_start_at_packets(x) && columns_start_at_packets(y);
  constexpr int width = packet_width<T> * (on_host<Space> ? 4 : 1);  // a CPU's unit is the cache line
  const Index wide = aligned ? y.rows / width * width : 0;
  if (wide > 0) launch_axpy<width>(space, alpha, x, y);
  if (wide < y.rows) launch_axpy<1>(space, alpha, x.rows_in({wide, y.rows}), y.rows_in({wide, y.rows}));
}

inline void check_axpy(const Named& x, const Named& y) {
  for (int r = 0; r < y.place.shape.rank; ++r) check_extents("axpy", x, r, y, r);
  check_writable("axpy", y);
  if (!same_elements(x.place, y.place)) check_input("axpy", x, y);
}

}  // namespace detail

namespace blas {

/// y += alpha x for vectors or matrices, in order on `space`. x is not read if alpha is 0. Throws Error if
/// the extents differ, or if x overlaps y without being y.
template <class Y, InputLike<Y> X, SpaceFor<Y> Space>
  requires Output<Y, 1> || Output<Y, 2>
void axpy(const Space& space, typename Y::value_type alpha, const X& x, const Y& y) {
  using T = typename Y::value_type;
  detail::check_axpy(detail::named("x", x), detail::named("y", y));
  const detail::ProfiledLaunch profiled(space, "axpy");
  const auto from = detail::matrix_of<const T>(x).template walked<true>();
  const auto to = detail::matrix_of<T>(y).template walked<true>();
  if (to.leans_left()) {
    detail::run_axpy(space, alpha, from, to);
  } else {
    detail::run_axpy(space, alpha, from.transposed().template walked<true>(),
                     to.transposed().template walked<true>());
  }
}

/// The same on the default instance of y's execution space.
template <class Y, InputLike<Y> X>
  requires Output<Y, 1> || Output<Y, 2>
void axpy(typename Y::value_type alpha, const X& x, const Y& y) {
  blas::axpy(typename Y::execution_space{}, alpha, x, y);
}

}  // namespace blas
}  // namespace WEFT_NAMESPACE
