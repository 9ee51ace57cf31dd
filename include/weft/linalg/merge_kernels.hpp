// The kernels of divide and conquer. Each does one step for all the merges of a level.
#pragma once

#include "weft/linalg/deflation.hpp"

namespace WEFT_NAMESPACE::detail {

// The reciprocal lengths of a root's vectors. Only singular values have left ones.
struct VectorFactors {
  double right;
  double left;
};

// Each list has an element for each place.
template <bool Squares>
struct MergeLevel {
  const Merge* merges;
  const Pole* poles;
  const MergedPlace* places;
  const ColumnRotation* rotations;
  SecularRoot* roots;
  double* exact_z;
  VectorFactors* factors;
  Eigenpair* pairs;

  WEFT_FORCE_INLINE const Merge& merge_at(Index place) const { return merges[places[place].merge]; }
  WEFT_FORCE_INLINE SecularEquation<Squares> equation(const Merge& merge) const {
    return {poles + merge.begin, merge.poles};
  }

  WEFT_FORCE_INLINE double right_element(Index pole, const SecularRoot& root) const {
    return exact_z[pole] / (SecularEquation<Squares>::gap(poles[pole].value, root.origin) - root.offset);
  }

  WEFT_FORCE_INLINE double left_element(const Merge& merge, Index pole, double right) const {
    return pole == merge.begin ? -1 : poles[pole].value * right;
  }
};

template <bool Squares>
struct FindRoots : MergeLevel<Squares> {
  WEFT_FUNCTION void operator()(Index place) const {
    const Merge& merge = this->merge_at(place);
    const int i = static_cast<int>(place) - merge.begin;
    if (i < merge.poles) this->roots[place] = this->equation(merge).root(i);
  }
};

template <bool Squares>
struct FindExactZ : MergeLevel<Squares> {
  WEFT_FUNCTION void operator()(Index place) const {
    const Merge& merge = this->merge_at(place);
    const int j = static_cast<int>(place) - merge.begin;
    if (j < merge.poles) this->exact_z[place] = this->equation(merge).exact_z(j, this->roots + merge.begin);
  }
};

template <bool Squares>
struct FindEigenpairs : MergeLevel<Squares> {
  WEFT_FUNCTION void operator()(Index place) const {
    const Merge merge = this->merge_at(place);
    Eigenpair pair = this->places[place].pair;
    if (place < merge.begin + merge.poles) {
      const SecularRoot root = this->roots[place];
      pair = {SecularEquation<Squares>::value_of(root), 0, 0};
      VectorFactors squares{};
      WEFT_UNROLL_BY(4)
      for (int pole = merge.begin; pole < merge.begin + merge.poles; ++pole) {
        const double right = this->right_element(pole, root);
        const double left = Squares ? this->left_element(merge, pole, right) : 1;
        squares = {squares.right + right * right, squares.left + left * left};
        pair.first += this->places[pole].pair.first * right;
        pair.last += this->places[pole].pair.last * right;
      }
      const VectorFactors found{1 / std::sqrt(squares.right), 1 / std::sqrt(squares.left)};
      this->factors[place] = found;
      pair = {pair.value, pair.first * found.right, pair.last * found.right};
    }
    this->pairs[place] = {pair.value * merge.scale, pair.first, pair.last};
  }
};

// The matrices have the merges' squares on their diagonals. Kernels take a place and a row of its square.
template <bool Squares, class R>
struct MergedVectors : MergeLevel<Squares> {
  bool are_left;
  Columns<R> vectors;
  Columns<R> gathered;
  Columns<R> secular;
};

template <bool Squares, class R>
struct RotateVectors : MergedVectors<Squares, R> {
  WEFT_FUNCTION void operator()(Index i) const {
    const Merge merge = this->merge_at(i);
    for (int k = this->are_left && merge.rotates_null_vectors ? 1 : 0; k < merge.rotations; ++k) {
      const ColumnRotation rotation = this->rotations[merge.begin + k];
      const double kept = this->vectors(i, rotation.kept);
      const double cleared = this->vectors(i, rotation.cleared);
      this->vectors(i, rotation.kept) = static_cast<R>(rotation.c * kept + rotation.s * cleared);
      this->vectors(i, rotation.cleared) = static_cast<R>(rotation.c * cleared - rotation.s * kept);
    }
  }
};

// Gathers the old vectors, and forms the secular equation's own.
template <bool Squares, class R>
struct GatherVectors : MergedVectors<Squares, R> {
  WEFT_FORCE_INLINE void operator()(Index row, Index place) const {
    const Merge& merge = this->merge_at(place);
    const Index i = merge.begin + row;
    if (i >= merge.end) return;
    this->gathered(i, place) = this->vectors(i, this->places[place].source);
    if (row >= merge.poles || place >= merge.begin + merge.poles) return;
    const double right = this->right_element(i, this->roots[place]);
    this->secular(this->places[i].gathered, place) =
        static_cast<R>(this->are_left ? this->left_element(merge, i, right) * this->factors[place].left
                                      : right * this->factors[place].right);
  }
};

// Places the deflated columns and, if the merges are small, multiplies the others.
template <bool Squares, class R>
struct PlaceVectors : MergedVectors<Squares, R> {
  bool multiplies;

  WEFT_FORCE_INLINE void operator()(Index row, Index place) const {
    const Merge& merge = this->merge_at(place);
    const Index i = merge.begin + row;
    const int end = merge.begin + merge.poles;
    if (i >= merge.end) return;
    if (place >= end) {
      this->vectors(i, place) = this->gathered(i, place);
    } else if (multiplies) {
      R sum = 0;
      for (int k = merge.begin; k < end; ++k) sum += this->gathered(i, k) * this->secular(k, place);
      this->vectors(i, place) = sum;
    }
  }
};

}  // namespace WEFT_NAMESPACE::detail
