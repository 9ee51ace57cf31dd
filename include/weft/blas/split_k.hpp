// Split-K: computes a long sum in parts, and adds the parts in a fixed order.
#pragma once

#include "weft/blas/update.hpp"

namespace WEFT_NAMESPACE::detail {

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
