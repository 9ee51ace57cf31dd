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

  WEFT_FUNCTION void operator()(Index i, Index j) const {
    out(i, j) = beta == T{0} ? T{0} : static_cast<T>(beta * out(i, j));
  }
};

// Below this many elements, a CPU's other threads take longer to wake than a pass over them takes.
inline constexpr Index least_parallel_elements = 16'000;

// The update of a product with no terms, or with an alpha of zero.
template <class Space, class T>
void scale_output(const Space& space, std::string_view label, const Update<T>& update) {
  if (update.beta == T{1}) return;
  const Box<2, true> elements{{}, {update.out.rows, update.out.columns}, {}, least_parallel_elements};
  launch_box(space, label, elements, Scale<T>{update.beta, update.out});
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
  launch_rows(space, label, Matrix<const T, true>{partial, size, parts, 1, size}, Matrix<const T, true>{}, 1,
              FlatUpdate<T>{update});
}

}  // namespace WEFT_NAMESPACE::detail
