// The kernels that pack and unpack the cells of a halo exchange.
#pragma once

#include <cstring>

#include "weft/base/address.hpp"
#include "weft/mpi/halo_plan.hpp"

namespace WEFT_NAMESPACE::detail {

// On a CPU each iteration copies a piece, and each message may lie anywhere.
template <class T, bool Packs>
struct HaloCopyByPieces {
  T* field;
  char* const* messages;
  const HaloPiece* pieces;

  void operator()(Index i) const {
    const HaloPiece& piece = pieces[i];
    T* const packed = reinterpret_cast<T*>(messages[piece.message] + piece.in_message);
    if (piece.stride[0] != 1) return copy_rows<1>(piece, packed);
    // A loop of two or three costs more to set up than to run, unless the compiler knows its length.
    if (piece.extent[0] == 2) return copy_rows<2>(piece, packed);
    if (piece.extent[0] == 3) return copy_rows<3>(piece, packed);
    copy_rows<0>(piece, packed);
  }

  // A row has `Fixed` elements, or if that is 0, those of the first loop. Rows of one need no such loop.
  template <Index Fixed>
  [[gnu::always_inline]] void copy_rows(const HaloPiece& piece, T* __restrict packed) const {
    // Short rows are each in a cache line of their own, and stores wait for those one after another. Asking
    // ahead takes a fifth off unpacking 200³ on a Xeon.
    constexpr Index rows_ahead = 16;
    constexpr int across = Fixed == 1 ? 0 : 1;  // the loop from row to row
    const Index length = Fixed > 0 ? Fixed : piece.extent[0];
    const Index rows = piece.extent[across];
    const Index step = piece.stride[across];
    for (Index l = 0; l < (across == 0 ? piece.extent[3] : 1); ++l) {
      for (Index k = 0; k < piece.extent[across + 2]; ++k) {
        for (Index j = 0; j < piece.extent[across + 1]; ++j) {
          T* const first = field + piece.in_field + l * piece.stride[3] + k * piece.stride[across + 2] +
                           j * piece.stride[across + 1];
          for (Index r = 0; r < rows; ++r, packed += length) {
            T* __restrict const row = first + r * step;
            if constexpr (Fixed > 0 && !Packs) prefetch<3, true>(address_of(row, rows_ahead * step));
            copy_row(Packs ? packed : row, Packs ? row : packed,
                     static_cast<std::size_t>(length) * sizeof(T));
          }
        }
      }
    }
  }

  // A call of memcpy costs as much as copying a few cache lines.
  [[gnu::always_inline]] static void copy_row(void* to, const void* from, std::size_t bytes) {
    constexpr std::size_t chunk = 32;
    const auto copy = [&](std::size_t at, std::size_t count) WEFT_DETAIL_INLINED {
      std::memcpy(static_cast<char*>(to) + at, static_cast<const char*>(from) + at, count);
    };
    if (bytes < chunk || bytes > 16 * chunk) return copy(0, bytes);
    for (std::size_t at = 0; at + chunk < bytes; at += chunk) copy(at, chunk);
    copy(bytes - chunk, chunk);
  }
};

// On a GPU each iteration copies an element, and all messages lie in one buffer.
template <class T, bool Packs>
struct HaloCopyByElements {
  T* field;
  char* buffer;
  const HaloPiece* pieces;
  Index count;

  WEFT_FUNCTION void operator()(Index i) const {
    Index low = 0;
    for (Index high = count; high - low > 1;) {
      const Index middle = (low + high) / 2;
      (pieces[middle].first <= i ? low : high) = middle;
    }
    const HaloPiece& piece = pieces[low];
    const Index position = i - piece.first;
    Index offset = piece.in_field;
    for (Index k = 0, rest = position; rest > 0; rest /= piece.extent[k++])
      offset += rest % piece.extent[k] * piece.stride[k];
    T& packed = reinterpret_cast<T*>(buffer + piece.in_buffer)[position];
    (Packs ? packed : field[offset]) = Packs ? field[offset] : packed;
  }
};

}  // namespace WEFT_NAMESPACE::detail
