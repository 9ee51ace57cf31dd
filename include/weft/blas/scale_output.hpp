// What is left of a product with no terms, or with an alpha of zero: out = beta × out.
#pragma once

#include "weft/blas/arguments.hpp"
#include "weft/blas/matrix_loop.hpp"

namespace WEFT_NAMESPACE::detail {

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

template <class Space, class T>
void scale_output(const Space& space, std::string_view label, const Update<T>& update,
                  const Batches& batches = {}) {
  if (update.beta == T{1}) return;
  const Box<3, true> elements{
      {}, {update.out.rows, update.out.columns, batches.count}, {}, least_parallel_elements};
  launch_box(space, label, elements, Scale<T>{update.beta, update.out, batches.out_step});
}

}  // namespace WEFT_NAMESPACE::detail
