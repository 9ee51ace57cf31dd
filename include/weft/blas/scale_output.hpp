// What is left of a product with no terms, or with an alpha of zero: out = beta × out.
#pragma once

#include "weft/blas/factor.hpp"
#include "weft/blas/matrix_loop.hpp"

namespace WEFT_NAMESPACE::detail {

// Beta is a number or a Factor.
template <class T, class Beta>
struct Scale {
  Beta beta;
  Matrix<T, true> out;
  Index batch_step;

  WEFT_FUNCTION void operator()(Index i, Index j, Index batch) const {
    scale_element(value_of(beta), out.moved_by(batch * batch_step)(i, j));
  }
};

template <class Space, class Beta, class T, bool Left>
void scale_output(const Space& space, std::string_view label, const Beta& beta, const Matrix<T, Left>& out,
                  const Batches& batches = {}) {
  if (is_known_to_be(beta, SumType<T>{1})) return;
  const Box<3, true> elements{{}, {out.rows, out.columns, batches.count}, {}, least_parallel_elements};
  launch_box(space, label, elements,
             Scale<T, Beta>{beta, out.template with_layout<true>(), batches.out_step});
}

}  // namespace WEFT_NAMESPACE::detail
