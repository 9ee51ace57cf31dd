// How the checker divides an element into the pieces that it watches.
#pragma once

#include <algorithm>

#include "weft/backend/checked/memory.hpp"
#include "weft/base/complex.hpp"

namespace WEFT_NAMESPACE::detail {

// Which member of a struct was read cannot be seen, so only writes to one count. Pointers go with them,
// because a decoy pointer would be followed.
template <class T>
inline constexpr bool reads_count = std::is_arithmetic_v<T> || std::is_enum_v<T> || is_complex<T>;

template <class T>
inline constexpr std::size_t piece_bytes =
    std::min<std::size_t>(is_complex<T> ? sizeof(T) / 2 : alignof(T), reads_count<T> ? 8 : 4);

// What the watcher needs of an element's type.
struct ElementKind {
  std::size_t bytes;
  std::size_t piece_bytes;
  bool reads_count;
  bool is_const;
  bool is_integer;
  bool is_complex;
  unsigned char decoy_bits;  // far enough from one that no counter puts the value back by counting
};

template <class T, class Plain = std::remove_cv_t<T>>
inline constexpr ElementKind kind_of{sizeof(T),
                                     piece_bytes<Plain>,
                                     reads_count<Plain>,
                                     std::is_const_v<T>,
                                     std::is_integral_v<T>,
                                     is_complex<Plain>,
                                     std::is_same_v<Plain, bool> ? 0x01 : 0x54};

// A part of an element that the code at `site` has taken a reference to.
struct Piece {
  const unsigned char* place;
  const ElementKind* kind;
  DeviceBlock* block;
  Site site;

  Shadow& shadow() const { return block->shadow_of(place, kind->piece_bytes); }
};

}  // namespace WEFT_NAMESPACE::detail
