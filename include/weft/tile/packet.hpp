// Neighbouring elements that move in one access. A GPU needs 16 bytes per thread to use its whole bandwidth.
#pragma once

#include "weft/backend/gpu/gpu.hpp"
#include "weft/backend/launch.hpp"
#include "weft/tile/matrix.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T>
inline constexpr int packet_width = 16 / sizeof(T);

template <class T, int Width>
struct alignas(Width * sizeof(T) < 16 ? Width * sizeof(T) : 16) Packet {
  T elements[std::size_t{Width}];

  WEFT_FORCE_INLINE T& operator[](int w) { return elements[w]; }
  WEFT_FORCE_INLINE const T& operator[](int w) const { return elements[w]; }

  // `first` must be aligned as a packet is. On a GPU it must be in global memory, if `Global` says so.
  template <bool Global = true>
  WEFT_FORCE_INLINE static Packet load(const T* first) {
    Packet packet;
    WEFT_IF_DEVICE(if constexpr (is_wide) { packet = Gpu::load_16_bytes<Packet, Global>(first); } else)
    copy(packet.elements, first);
    return packet;
  }

  template <bool Global = true>
  WEFT_FORCE_INLINE void store(T* first) const {
    WEFT_IF_DEVICE(if constexpr (is_wide) { Gpu::store_16_bytes<Global>(first, *this); } else)
    copy(first, elements);
  }

  static constexpr bool is_wide = Width > 1 && Width * sizeof(T) == 16;

  WEFT_FORCE_INLINE static void copy(T* to, const T* from) {
    for (int w = 0; w < Width; ++w) to[w] = from[w];
  }
};

template <class T, bool Left>
WEFT_FORCE_INLINE bool columns_start_at_packets(const Matrix<T, Left>& m) {
  return m.row_stride == 1 && (m.columns == 1 || m.column_stride % packet_width<T> == 0) &&
         reinterpret_cast<std::uintptr_t>(m.data) % 16 == 0;
}

template <class T, bool Left>
WEFT_FORCE_INLINE bool columns_are_packets(const Matrix<T, Left>& m) {
  return columns_start_at_packets(m) && m.rows % packet_width<T> == 0;
}

// Calls body(i, j) for each packet of a box that starts at the origin; with one column, perhaps as body(i).
template <class T, int Width, class Space, class Body>
void launch_packets(const Space& space, std::string_view label, const Box<2, true>& box, const Body& body) {
  if (box.extent[1] == 1) {
    launch_range(space, label, Range{0, box.extent[0], box.serial_limit}, body);
  } else {
    launch_box(space, label, box, body);
  }
}

}  // namespace WEFT_NAMESPACE::detail
