// Split-K: computes long sums in parts, to keep all threads busy on a small result, and adds the parts in a
// fixed order.
#pragma once

#include "weft/kernels/vectorized.hpp"

namespace WEFT_NAMESPACE::detail {

struct AddParts {
  static constexpr bool is_library_kernel = true;

  template <AnySimd V>
  WEFT_FORCE_INLINE V operator()(const V& sum, const V& part) const {
    return sum + part;
  }
};

// compute(partial) must write each part's `count` sums to one column of `partial`. Then this calls
// visit(k, 0, sum) with each total.
template <class T, class Space, class Compute, class Visit>
void sum_in_parts(const Space& space, std::string_view label, Index count, Index parts,
                  const Compute& compute, const Visit& visit) {
  const Workspace<typename Space::memory_space> workspace(
      space, static_cast<std::size_t>(count * parts) * sizeof(T));
  const Matrix<T, true> partial{workspace.template as<T>(), count, parts, 1, count};
  compute(partial);
  Kernels<Space>::row_sums(space, label, RowSums<T, true, false, AddParts>{{}, partial.readonly(), {}}, 1,
                           visit);
}

}  // namespace WEFT_NAMESPACE::detail
