// The last step of a product: out = alpha × sum + beta × out.
#pragma once

#include "weft/blas/arguments.hpp"
#include "weft/blas/matrix_loop.hpp"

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

// The update of a product with no terms, or with an alpha of zero.
template <class Space, class T>
void scale_output(const Space& space, std::string_view label, const Update<T>& update,
                  const Batches& batches = {}) {
  if (update.beta == T{1}) return;
  const Box<3, true> elements{
      {}, {update.out.rows, update.out.columns, batches.count}, {}, least_parallel_elements};
  launch_box(space, label, elements, Scale<T>{update.beta, update.out, batches.out_step});
}

}  // namespace WEFT_NAMESPACE::detail
