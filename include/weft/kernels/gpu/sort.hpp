// Sorts with the GPU toolkit's library where that is safe.
#pragma once

#include <functional>

#include "weft/backend/cuda/sort.hpp"
#include "weft/kernels/generic/sort.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Less, class Key>
concept StandardComparison = std::is_same_v<Less, std::less<Key>> || std::is_same_v<Less, std::less<>> ||
                             std::is_same_v<Less, std::greater<Key>> || std::is_same_v<Less, std::greater<>>;

// The library may read out of bounds unless the comparison is a strict weak order.
template <class Less, class Key>
concept KnownOrder = (std::is_arithmetic_v<Key> && std::is_same_v<Less, Ascending>) ||
                     (std::is_integral_v<Key> && StandardComparison<Less, Key>);

template <class Key, class Value>
struct GpuSort {
  template <class Space, class Less>
  static void launch(const Space& space, const char* label, Key* keys, Value* values, Index count,
                     const Less& less) {
    if constexpr (!KnownOrder<Less, Key>) {
      GenericSort<Key, Value>::launch(space, label, keys, values, count, less);
    } else if constexpr (std::is_void_v<Value>) {
      sort_stably(space, label, keys, count, less);
    } else {
      sort_stably(space, label, keys, values, count, less);
    }
  }
};

}  // namespace WEFT_NAMESPACE::detail
