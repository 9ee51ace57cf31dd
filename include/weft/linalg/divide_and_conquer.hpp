// The eigenvalues of a real tridiagonal matrix, or the singular values of a bidiagonal one, and their
// vectors.
//
// Cuppen's method cuts the matrix into single elements, and merges neighbours level by level. Its numbers are
// doubles, whatever the vectors hold.
#pragma once

#include <bit>
#include <numeric>
#include <span>

#include "weft/blas/gemm.hpp"
#include "weft/linalg/merge_kernels.hpp"
#include "weft/linalg/operands.hpp"

namespace WEFT_NAMESPACE::detail {

// out(i, j) = vectors(i, order[j]), with zeros in any further rows.
template <class T>
struct OrderVectors {
  Columns<T> out;
  Columns<const Real<T>> vectors;
  const int* order;

  WEFT_FORCE_INLINE void operator()(Index i, Index j) const {
    out(i, j) = i < out.columns ? T{vectors(i, order[j])} : T{0};
  }
};

// With `Squares` the matrix is upper bidiagonal, and gains a column of zeros.
template <class Space, class R, bool Squares>
class DivideAndConquer {
 public:
  // The last element of `beside` is zero. It waits.
  DivideAndConquer(const Space& space, const char* label, const std::vector<double>& diagonal,
                   const std::vector<double>& beside, bool with_vectors)
      : space_(space),
        label_(label),
        size_(static_cast<int>(diagonal.size()) + (Squares ? 1 : 0)),
        right_(space, with_vectors ? size_ : 0, size_),
        left_(space, with_vectors && Squares ? size_ : 0, size_),
        order_(space, std::ssize(diagonal)) {
    for (const Columns<R>& vectors : {right_.matrix(), left_.matrix()})
      launch_matrix(space, label, vectors.rows, size_, SetIdentity<R>{vectors, 0});
    const std::vector<Eigenpair> pairs = merge_all(diagonal.data(), beside.data());
    std::vector<int>& order = order_.on_cpu();
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [pair = pairs.data()](int a, int b) {
      if (pair[a].value == pair[b].value) return a < b;
      return Squares ? pair[a].value > pair[b].value : pair[a].value < pair[b].value;
    });
    for (const int place : order) values_.push_back(pairs.data()[place].value);
    order_.send();
    space.fence(label);
  }

  // Eigenvalues rise, and singular values fall.
  const std::vector<double>& values() const { return values_; }

  template <class T>
  void copy_vectors(bool left, const Columns<T>& out) const {
    launch_matrix(space_, label_, out.rows, out.columns,
                  OrderVectors<T>{out, (left ? left_ : right_).matrix().readonly(), order_.in_kernels()});
  }

 private:
  std::vector<Eigenpair> merge_all(const double* diagonal, const double* beside) const {
    SharedList<Space, Eigenpair> pairs(space_, size_);
    for (int k = 0; k < size_; ++k)
      pairs[k] = {Squares ? 0 : diagonal[k] - std::abs(beside[k]) - (k > 0 ? std::abs(beside[k - 1]) : 0), 1,
                  1};
    SharedList<Space, Merge> merges(space_, size_);
    SharedList<Space, Pole> poles(space_, size_);
    SharedList<Space, MergedPlace> places(space_, size_);
    SharedList<Space, ColumnRotation> rotations(space_, size_);
    const SharedList<Space, SecularRoot> roots(space_, size_);
    const SharedList<Space, double> exact_z(space_, size_);
    const SharedList<Space, VectorFactors> factors(space_, size_);
    const ScratchMatrix<Space, R> gathered(space_, right_.matrix().rows, size_);
    const ScratchMatrix<Space, R> secular(space_, right_.matrix().rows, size_);
    const MergeLevel<Squares> level{merges.in_kernels(),    poles.in_kernels(), places.in_kernels(),
                                    rotations.in_kernels(), roots.in_kernels(), exact_z.in_kernels(),
                                    factors.in_kernels(),   pairs.in_kernels()};
    Deflation<Squares> deflation({poles.on_cpu().data(), places.on_cpu().data(), rotations.on_cpu().data()},
                                 std::numeric_limits<R>::epsilon());
    for (int count = static_cast<int>(std::bit_ceil(static_cast<unsigned>(size_)) / 2); count > 0;
         count /= 2) {
      const auto cut = [&](Index part) { return static_cast<int>(part * size_ / (2 * Index{count})); };
      for (int k = 0; k < count; ++k) {
        Merge& merge = merges[k] = {cut(2 * Index{k}), cut(2 * Index{k} + 1), cut(2 * Index{k} + 2)};
        if (merge.middle == merge.begin || merge.middle == merge.end) {
          places[merge.begin] = {k, merge.begin, merge.begin, pairs[merge.begin]};
          continue;
        }
        const int row = merge.middle - 1;
        deflation.plan(merge, k, pairs.on_cpu(), Squares ? diagonal[row] : std::abs(beside[row]),
                       beside[row]);
      }
      merges.send(count);
      poles.send();
      places.send();
      const Index longest = ceil_div(size_, count);
      const Range all{0, size_, least_parallel_elements / (4 * longest)};
      launch_range(space_, label_, all, FindRoots<Squares>{level});
      launch_range(space_, label_, all, FindExactZ<Squares>{level});
      launch_range(space_, label_, all, FindEigenpairs<Squares>{level});
      if (right_.matrix().rows > 0) {
        rotations.send();
        const std::span<const Merge> planned(merges.on_cpu().data(), static_cast<std::size_t>(count));
        merge_vectors({level, false, right_.matrix(), gathered.matrix(), secular.matrix()}, planned, longest);
        if (Squares)
          merge_vectors({level, true, left_.matrix(), gathered.matrix(), secular.matrix()}, planned, longest);
      }
      pairs.fetch(label_);
    }
    return pairs.on_cpu();
  }

  void merge_vectors(const MergedVectors<Squares, R>& job, std::span<const Merge> merges,
                     Index longest) const {
    const bool are_small = longest <= Kernels<Space>::longest_plain_merge;
    launch_range(space_, label_, Range{0, size_, least_parallel_elements / longest},
                 RotateVectors<Squares, R>{job});
    launch_matrix(space_, label_, longest, size_, GatherVectors<Squares, R>{job});
    launch_matrix(space_, label_, longest, size_, PlaceVectors<Squares, R>{job, are_small});
    if (are_small) return;
    for (const Merge& merge : merges) {
      const Interval solved{merge.begin, merge.begin + merge.poles};
      const auto multiply = [&](Interval rows, Interval terms) {
        multiply_matrices(space_, label_, R{1}, job.gathered.block(rows, terms).readonly(),
                          job.secular.block(terms, solved).readonly(), R{0}, job.vectors.block(rows, solved));
      };
      multiply({merge.begin, merge.middle}, {solved.begin, solved.end - merge.lower_only});
      multiply({merge.middle, merge.end}, {solved.begin + merge.upper_only, solved.end});
    }
  }

  const Space& space_;
  const char* label_;
  int size_;
  ScratchMatrix<Space, R> right_;
  ScratchMatrix<Space, R> left_;
  SharedList<Space, int> order_;
  std::vector<double> values_;
};

// A new view of the values of a matrix, from those of `scale` times it.
template <class Memory, class R, class Space>
ResultView<R, 1, Memory> unscaled_values(const Space& space, const char* label,
                                         const std::vector<double>& values, R scale) {
  const auto result = new_result<R, 1, Memory>(space, label, std::ssize(values), 1);
  std::vector<R> unscaled;
  unscaled.reserve(values.size());
  for (const double value : values) unscaled.push_back(static_cast<R>(value) / scale);
  if (!values.empty()) copy_bytes(space, result.data(), unscaled.data(), values.size() * sizeof(R));
  space.fence(label);
  return result;
}

}  // namespace WEFT_NAMESPACE::detail
