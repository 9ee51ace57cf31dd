// Finds an element's view and indices from its address, so that a touch need not carry them.
#pragma once

#include <map>
#include <string>

#include "weft/base/error.hpp"

namespace WEFT_NAMESPACE::detail {

struct Element {
  std::string view;
  int rank = 0;
  Index index[max_rank] = {};

  std::string name() const {
    return rank == 0 ? view
                     : (Message() << "element (" << Joined{index, rank, ", "} << ") of ").text() + view;
  }
};

// A view that was made over device memory.
struct NamedArray {
  std::string view;
  Index element_bytes = 1;
  int rank = 0;
  Index extent[max_rank] = {};
  Index stride[max_rank] = {};
  Index begins[max_rank] = {};

  Element element_at(Index byte) const {
    Element element{view, rank};
    bool done[max_rank] = {};
    Index rest = byte / element_bytes;
    for (int k = 0; k < rank; ++k) {
      int widest = -1;
      for (int r = 0; r < rank; ++r)
        widest = !done[r] && (widest < 0 || stride[r] > stride[widest]) ? r : widest;
      done[widest] = true;
      const Index steps = extent[widest] > 1 && stride[widest] > 0 ? rest / stride[widest] : 0;
      element.index[widest] = begins[widest] + steps;
      rest -= steps * stride[widest];
    }
    return element;
  }
};

// The views of one block, by address: its owner alone, or in scratch those that kernels have made.
using NamedArrays = std::map<std::uintptr_t, NamedArray>;

inline Element element_at(const NamedArrays& arrays, const void* place) {
  const auto address = reinterpret_cast<std::uintptr_t>(place);
  auto array = arrays.upper_bound(address);
  if (array == arrays.begin()) return {"an unmanaged View"};
  --array;
  return array->second.element_at(static_cast<Index>(address - array->first));
}

}  // namespace WEFT_NAMESPACE::detail
