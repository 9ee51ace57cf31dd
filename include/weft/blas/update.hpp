// The last step of a product: out = alpha × sum + beta × out.
#pragma once

#include "weft/blas/arguments.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T>
struct Update {
  T alpha;
  T beta;
  Matrix<T, true> out;
  bool reads_out = beta != T{0};  // with a beta of zero the output may hold NaN

  WEFT_FORCE_INLINE T value(Index i, Index j, T sum) const {
    return alpha * sum + beta * (reads_out ? out(i, j) : T{0});
  }

  WEFT_FORCE_INLINE void operator()(Index i, Index j, T sum) const { out(i, j) = value(i, j, sum); }
};

template <class T>
struct Scale {
  T beta;
  Matrix<T, true> out;
  Index batch_step;

  WEFT_FUNCTION void operator()(Index i, Index j, Index batch) const {
    T& element = out.moved_by(batch * batch_step)(i, j);
    element = beta == T{0} ? T{0} : static_cast<T>(beta * element);
  }
};

// Below this many elements, a CPU's other threads take longer to wake than a pass over them takes.
inline constexpr Index least_parallel_elements = 16'000;

// The update of a product with no terms, or with an alpha of zero.
template <class Space, class T>
void scale_output(const Space& space, std::string_view label, const Update<T>& update,
                  const Batches& batches = {}) {
  if (update.beta == T{1}) return;
  const Box<3, true> elements{
      {}, {update.out.rows, update.out.columns, batches.count}, {}, least_parallel_elements};
  launch_box(space, label, elements, Scale<T>{update.beta, update.out, batches.out_step});
}

// Calls kernel(i, j) for each element of a matrix, down its columns.
template <class Space, class Kernel>
void launch_matrix(const Space& space, std::string_view label, Index rows, Index columns,
                   const Kernel& kernel) {
  launch_box(space, label, Box<2, true>{{}, {rows, columns}, {}, least_parallel_elements}, kernel);
}

// An uninitialised matrix for one call, whose lines start at whole packets.
template <class Space, class T, bool Left = true>
class ScratchMatrix {
 public:
  ScratchMatrix(Index rows, Index columns)
      : pitch_(round_up(Left ? rows : columns, 16 / sizeof(T))),
        workspace_(static_cast<std::size_t>(pitch_ * (Left ? columns : rows)) * sizeof(T)),
        matrix_{workspace_.template as<T>(), rows, columns, Left ? 1 : pitch_, Left ? pitch_ : 1} {}

  const Matrix<T, Left>& matrix() const { return matrix_; }

 private:
  Index pitch_;
  Workspace<typename Space::memory_space> workspace_;
  Matrix<T, Left> matrix_;
};

// The two must not overlap. A conjugate is copied as it is stored.
template <class Space, class T, bool ToLeft, bool FromLeft>
void copy_matrix(const Space& space, const Matrix<T, ToLeft>& to, const Matrix<const T, FromLeft>& from) {
  if (to.rows * to.columns == 0) return;
  copy_within(
      space, Strided<T>{to.data, Geometry<2>{{to.rows, to.columns}, {to.row_stride, to.column_stride}}},
      Strided<const T>{from.data, Geometry<2>{{to.rows, to.columns}, {from.row_stride, from.column_stride}}});
}

// An Update that numbers the output's elements down its columns.
template <class T>
struct FlatUpdate {
  Update<T> update;

  WEFT_FORCE_INLINE void operator()(Index element, Index /*part*/, T sum) const {
    update(element % update.out.rows, element / update.out.rows, sum);
  }
};

// Computes a long sum in parts, to keep all threads busy on a small result, and then adds the parts in a
// fixed order. compute(partial) must write each part's result to one column of `partial`.
template <class Space, class T, class Compute>
void update_from_parts(const Space& space, std::string_view label, const Update<T>& update, Index parts,
                       const Compute& compute) {
  const Index size = update.out.rows * update.out.columns;
  const Workspace<typename Space::memory_space> workspace(static_cast<std::size_t>(size * parts) * sizeof(T));
  T* const partial = workspace.template as<T>();
  compute(Matrix<T, true>{partial, size, parts, 1, size});
  launch_gemv(space, label, Matrix<const T, true>{partial, size, parts, 1, size}, Matrix<const T, true>{}, 1,
              FlatUpdate<T>{update});
}

}  // namespace WEFT_NAMESPACE::detail
