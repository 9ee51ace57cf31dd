// What the rows of the symmetric and triangular routines share.
#pragma once

#include "sweep/data.hpp"
#include "sweep/peers/blas.hpp"
#include "weft/blas/structure.hpp"

namespace bench::sweep {

inline weft::blas::Triangle half_of(peers::Triangle triangle) {
  return triangle.lower ? weft::blas::Triangle::Lower : weft::blas::Triangle::Upper;
}

inline std::string name_of(peers::Triangle triangle) {
  return text(triangle.by_columns ? "Left" : "Right", triangle.lower ? ", lower" : ", upper");
}

/// Checks a product or a solve in place on `out`, with a well-conditioned `matrix`. The timed calls get one
/// so near the identity that thousands of them neither overflow nor vanish.
template <class T>
void compare_in_place(Trial& trial, T* matrix, int order, const Buffer<T>& out, const Action& ours,
                      const std::function<void(T*)>& peer) {
  Data<T>::near_identity(matrix, order, 0.5 / std::sqrt(order));
  Data<T>::check(out, ours, peer, roundings<T>(16 * std::sqrt(order)));
  Data<T>::near_identity(matrix, order, 1e-5 / order);
  trial.time(ours, [&] { peer(out.data()); }, peers::vendor_name());
}

}  // namespace bench::sweep
