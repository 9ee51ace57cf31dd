// Applies Householder reflectors in blocks. reflector.hpp says how a block is stored.
#pragma once

#include "weft/blas/triangular.hpp"
#include "weft/kernels/reflector.hpp"
#include "weft/linalg/operands.hpp"

namespace WEFT_NAMESPACE::detail {

// A block's reflection takes V w from c. This finds w, for the block or its adjoint. V has its ones and
// zeros.
template <class Space, class T, bool Left>
void find_weights(const Space& space, const char* label, const Columns<const T>& v,
                  const Columns<const T>& gram, bool adjoint, const Matrix<const T, Left>& c,
                  const Columns<T>& w) {
  multiply_matrices(space, label, T{1}, v.adjoint(), c, T{0}, w);
  if (adjoint) return run_triangular<true, false>(space, label, gram, true, false, T{1}, w);
  run_triangular<true, false>(space, label, gram.adjoint(), false, false, T{1}, w);
}

template <class Space, class T>
void reflect_block(const Space& space, const char* label, const Columns<const T>& v,
                   const Columns<const T>& gram, bool adjoint, const Columns<T>& c) {
  const ScratchMatrix<Space, T> w(space, v.columns, c.columns);
  find_weights(space, label, v, gram, adjoint, c.readonly(), w.matrix());
  multiply_matrices(space, label, T{-1}, v, w.matrix().readonly(), T{1}, c);
}

template <class T>
struct SetGramDiagonal {
  Columns<T> gram;
  const T* tau;

  WEFT_FUNCTION void operator()(Index j) const { gram(j, j) = gram_diagonal(tau[j]); }
};

// Q, the product of the reflectors that lie below the diagonal of `v`.
template <class T>
struct Reflectors {
  Columns<const T> v;
  Index width;            // of a block
  Columns<const T> gram;  // each block's L, side by side
  const T* tau;           // if there is no `gram`

  // c = Q c or Qᴴ c. A block leaves the identity's columns before its own as they are.
  template <class Space>
  void apply(const Space& space, const char* label, bool adjoint, const Columns<T>& c,
             bool is_identity = false) const {
    const Index widest = min(width, v.columns);
    const Index blocks = c.columns > 0 ? ceil_div(v.columns, width) : 0;
    const ScratchMatrix<Space, T> vectors(space, v.rows, widest);
    const ScratchMatrix<Space, T> own_gram(space, tau != nullptr ? widest : 0, widest);
    for (Index step = 0; step < blocks; ++step) {
      const Index first = (adjoint ? step : blocks - 1 - step) * width;
      const Interval block{first, min(first + width, v.columns)};
      const Interval square{0, block.size()};
      const Columns<T> whole = vectors.matrix().block({0, v.rows - first}, square);
      copy_part(space, label, whole, v.block({first, v.rows}, block), Copied::unit_lower);
      if (tau != nullptr) {
        const Columns<T> l = own_gram.matrix().block(square, square);
        multiply_matrices(space, label, T{1}, whole.readonly().adjoint(), whole.readonly(), T{0}, l);
        launch_range(space, label, Range{0, block.size(), least_parallel_elements},
                     SetGramDiagonal<T>{l, tau + first});
      }
      reflect_block(
          space, label, whole.readonly(),
          tau != nullptr ? own_gram.matrix().block(square, square).readonly() : gram.block(square, block),
          adjoint, c.block({first, v.rows}, {is_identity ? first : 0, c.columns}));
    }
  }
};

}  // namespace WEFT_NAMESPACE::detail
