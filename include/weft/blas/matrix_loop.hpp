// A loop over a matrix's elements.
#pragma once

#include "weft/blas/arguments.hpp"

namespace WEFT_NAMESPACE::detail {

// Calls kernel(i, j) for each element of a matrix, down its columns.
template <class Space, class Kernel>
void launch_matrix(const Space& space, std::string_view label, Index rows, Index columns,
                   const Kernel& kernel) {
  launch_box(space, label, Box<2, true>{{}, {rows, columns}, {}, least_parallel_elements}, kernel);
}

}  // namespace WEFT_NAMESPACE::detail
