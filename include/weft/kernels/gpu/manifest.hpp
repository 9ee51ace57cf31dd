// Lists the kernels and block sizes with which a GPU overrides those of generic/manifest.hpp.
#pragma once

#include "weft/kernels/generic/manifest.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Key, class Value>
struct GpuSort;  // gpu/sort.hpp

struct GpuKernels : GenericKernels {
  // Sorting.
  template <class Key, class Value>
  using Sort = GpuSort<Key, Value>;
};

}  // namespace WEFT_NAMESPACE::detail
