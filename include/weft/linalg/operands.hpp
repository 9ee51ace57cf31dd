// What the dense solvers accept and return, and the copies between those and their own matrices.
#pragma once

#include <string>
#include <vector>

#include "weft/blas/matrix_loop.hpp"
#include "weft/blas/scratch_matrix.hpp"

namespace WEFT_NAMESPACE {

/// A matrix of float, double or complex numbers in any layout, or the `conjugate` or `adjoint` of one.
template <class A>
concept DenseMatrix =
    MatrixOperand<A, typename A::non_const_value_type> && blas::Scalar<typename A::non_const_value_type>;

/// Such a matrix that can be overwritten with its factors.
template <class A>
concept WritableDenseMatrix = DenseMatrix<A> && AnyView<A> && WritableView<A>;

/// The options of LU and Cholesky.
struct FactorOptions {
  /// Whether to wait for the factors, and throw Error if they are of no use. Otherwise ask `failed_column`.
  bool check = true;
};

namespace detail {

template <class A>
using DenseElement = typename A::non_const_value_type;

template <class A>
using DenseSpace = typename std::remove_cvref_t<decltype(view_of(std::declval<const A&>()))>::execution_space;

template <class A>
using DenseMemory = typename A::memory_space;

template <class A, class T, class Memory>
concept MatrixIn = MatrixOperand<A, T> && std::is_same_v<DenseMemory<A>, Memory>;

// A vector, or a matrix of such columns.
template <class B, class T, class Memory>
concept ColumnsOf = (ViewOfRank<B, 1> || ViewOfRank<B, 2>) && std::is_same_v<DenseElement<B>, T> &&
                    std::is_same_v<DenseMemory<B>, Memory>;

template <class B, class A>
concept SidesFor = ColumnsOf<B, DenseElement<A>, DenseMemory<A>>;

template <class Memory, class Space>
concept MemoryFor = MemorySpace<Memory> && can_access<Space, Memory>;

// Chooses the constructors that overwrite their argument.
struct InPlace {};

template <class T, std::size_t Rank, class Memory>
using ResultView = View<DynamicData<T, Rank>, Memory>;

template <class T, std::size_t Rank, class Memory, class Space>
ResultView<T, Rank, Memory> new_result(const Space& space, const char* label, Index rows, Index columns) {
  using Result = ResultView<T, Rank, Memory>;
  return Result(view_alloc(label, space, WithoutInitializing), typename Result::array_layout(rows, columns));
}

template <class T, class A>
Columns<T> as_columns(const A& a) {
  return matrix_of<T>(a).template with_layout<true>();
}

template <class T>
Columns<T> transposed_columns(const Columns<T>& a) {
  return a.transposed().template with_layout<true>();
}

// Calls use(matrix), typed to be walked in memory order.
template <class T, class Use>
void with_memory_order(const Columns<T>& a, const Use& use) {
  if (a.leans_left()) return use(a);
  use(a.template with_layout<false>());
}

// A distance between lines at which they are aligned, and do not all fall in the same cache sets.
template <class T>
Index padded_length(Index length) {
  constexpr Index line = 64 / sizeof(T);
  const Index lines = ceil_div(length, line);
  return (lines % 16 == 0 ? lines + 1 : lines) * line;
}

// A matrix that a factorisation keeps.
template <class T, class Memory, class Space>
View<T**, LayoutStride, Memory> new_factors(const Space& space, const char* label, Index rows, Index columns,
                                            bool left) {
  const Index pitch = padded_length<T>(left ? rows : columns);
  return View<T**, LayoutStride, Memory>(view_alloc(label, space, WithoutInitializing),
                                         LayoutStride(rows, left ? 1 : pitch, columns, left ? pitch : 1));
}

enum class Copied {
  whole,
  lower,       // with a real diagonal, and nothing is written above it
  hermitian,   // from the lower triangle
  lower_only,  // with zeros above it
  unit_lower,  // the same with ones on the diagonal
};

template <class T>
struct CopyPart {
  Columns<T> to;
  Columns<const T> from;
  Copied part;
  Real<T> scale;

  WEFT_FORCE_INLINE void operator()(Index i, Index j) const {
    if (i > j || part == Copied::whole) {
      to(i, j) = from.value(i, j) * scale;
    } else if (i == j) {
      const T element = part == Copied::unit_lower ? T{1} : from.value(i, j) * scale;
      to(i, j) = part == Copied::lower_only ? element : T{weft::real(element)};
    } else if (part != Copied::lower) {
      to(i, j) = part == Copied::hermitian ? weft::conj(from.value(j, i)) * scale : T{0};
    }
  }
};

template <class Space, class T>
void copy_part(const Space& space, const char* label, const Columns<T>& to, const Columns<const T>& from,
               Copied part = Copied::whole, Real<T> scale = 1) {
  if (part == Copied::whole && scale == 1 && !(is_complex<T> && from.conjugated))
    return copy_matrix(space, to, from);
  Box<2, true> box{{}, {to.rows, to.columns}, {}, least_parallel_elements};
  if (part == Copied::hermitian || !from.leans_left() || !to.leans_left())
    box.tile = {Kernels<Space>::mirrored_block_rows, 16};
  launch_box(space, label, box, CopyPart<T>{to, from, part, scale});
}

template <class T>
struct SetIdentity {
  Columns<T> out;
  Index first_row;  // of the one in column 0

  WEFT_FORCE_INLINE void operator()(Index i, Index j) const { out(i, j) = i == first_row + j ? T{1} : T{0}; }
};

// A Hermitian matrix's diagonal counts as real, and is made so.
template <class T>
struct KeepDiagonal {
  Columns<T> a;
  Real<T>* diagonal;

  WEFT_FUNCTION void operator()(Index j) const { a(j, j) = diagonal[j] = weft::real(a(j, j)); }
};

// Calls fill(columns) with `out`, or with a matrix of contiguous columns that is then copied to it.
template <class Space, class T, class Fill>
void fill_by_columns(const Space& space, const Columns<T>& out, const Fill& fill) {
  if (out.row_stride == 1) return fill(out);
  const ScratchMatrix<Space, T> copy(space, out.rows, out.columns);
  fill(copy.matrix());
  copy_matrix(space, out, copy.matrix().readonly());
}

// A few numbers that the host and the kernels pass to and fro.
template <class Space, class Value>
class SharedList {
 public:
  SharedList(const Space& space, Index count)
      : space_(space),
        host_(static_cast<std::size_t>(count)),
        workspace_(space, host_.size() * sizeof(Value)) {}

  Value* in_kernels() const { return workspace_.template as<Value>(); }
  std::vector<Value>& on_cpu() { return host_; }
  Value& operator[](Index i) { return host_[static_cast<std::size_t>(i)]; }

  // The host's list may be changed again after the next `fetch` of any list.
  void send(Index count = largest_index) { copy(in_kernels(), host_.data(), count); }

  std::vector<Value>& fetch(const char* label) {
    copy(host_.data(), in_kernels(), largest_index);
    space_.fence(label);
    return host_;
  }

 private:
  void copy(Value* to, const Value* from, Index most) const {
    const auto count = static_cast<std::size_t>(min(most, std::ssize(host_)));
    if (count > 0) copy_bytes(space_, to, from, count * sizeof(Value));
  }

  const Space& space_;
  std::vector<Value> host_;
  Workspace<typename Space::memory_space> workspace_;
};

template <class Space, class T>
std::vector<T> diagonal_of(const Space& space, const char* label, const Columns<const T>& a) {
  SharedList<Space, T> diagonal(space, a.rows);
  copy_matrix(space, Columns<T>{diagonal.in_kernels(), a.rows, 1, 1, a.rows},
              Columns<const T>{a.data, a.rows, 1, a.row_stride + a.column_stride, 0});
  return diagonal.fetch(label);
}

}  // namespace detail
}  // namespace WEFT_NAMESPACE
