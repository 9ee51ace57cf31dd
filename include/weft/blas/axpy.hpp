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
    const T* const from = Width == 1 ? &x(run, j) : &x(0, j) + run * Width;
    T* const to = Width == 1 ? &y(run, j) : &y(0, j) + run * Width;
    if constexpr (Width <= packet_width<T>) {
      const auto terms = Packet<T, Width>::load(from);
      auto sums = Packet<T, Width>::load(to);
      WEFT_UNROLL
      for (int w = 0; w < Width; ++w) sums[w] += alpha * terms[w];
      sums.store(to);
    } else {
      add_in_vectors(from, to, std::make_integer_sequence<int, Width>{});
    }
  }

  // x may be y, so a CPU's compiler uses vectors only if every load comes before the first store.
  template <int... W>
  WEFT_FORCE_INLINE void add_in_vectors(const T* from, T* to,
                                        std::integer_sequence<int, W...> /*all*/) const {
    if constexpr (is_complex<T>) {
      const Real<T> re[] = {(to[W] + alpha * from[W]).real()...};
      const Real<T> im[] = {(to[W] + alpha * from[W]).imag()...};
      ((to[W].real(re[W]), to[W].imag(im[W])), ...);
    } else {
      const T sums[] = {static_cast<T>(to[W] + alpha * from[W])...};
      ((to[W] = sums[W]), ...);
    }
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
void axpy(const Space& space, detail::ScalarFor<Y> alpha, const X& x, const Y& y) {
  using T = typename Y::value_type;
  detail::check_axpy(detail::named("x", x), detail::named("y", y));
  const detail::ProfiledLaunch profiled(space, "axpy");
  const auto from = detail::matrix_of<const T>(x).template with_layout<true>();
  const auto to = detail::matrix_of<T>(y).template with_layout<true>();
  if (to.leans_left()) {
    detail::run_axpy(space, T{alpha}, from, to);
  } else {
    detail::run_axpy(space, T{alpha}, from.transposed().template with_layout<true>(),
                     to.transposed().template with_layout<true>());
  }
}

/// The same on the default instance of y's execution space.
template <class Y, InputLike<Y> X>
  requires Output<Y, 1> || Output<Y, 2>
void axpy(detail::ScalarFor<Y> alpha, const X& x, const Y& y) {
  blas::axpy(typename Y::execution_space{}, alpha, x, y);
}

}  // namespace blas
}  // namespace WEFT_NAMESPACE
