// The kernels that pack and unpack the cells of a halo exchange.
#pragma once

#include <cstring>

#include "weft/base/address.hpp"
#include "weft/mpi/halo_plan.hpp"

namespace WEFT_NAMESPACE::detail {

// On a CPU each iteration copies a chunk, and each message may lie anywhere.
template <class T, bool Packs>
struct HaloCopyByChunks {
  T* field;
  char* const* messages;
  const HaloChunk* chunks;

  void operator()(Index i) const {
    const HaloChunk& chunk = chunks[i];
    T* const packed = reinterpret_cast<T*>(messages[chunk.message] + chunk.in_message);
    if (chunk.stride[0] != 1) return copy_rows<1>(chunk, packed);
    // A loop of two or three costs more to set up than to run, unless the compiler knows its length.
    if (chunk.extent[0] == 2) return copy_rows<2>(chunk, packed);
    if (chunk.extent[0] == 3) return copy_rows<3>(chunk, packed);
    copy_rows<0>(chunk, packed);
  }

  // A row has `Fixed` elements, or if that is 0, those of the first loop. Rows of one need no such loop.
  template <Index Fixed>
  [[gnu::always_inline]] void copy_rows(const HaloChunk& chunk, T* __restrict packed) const {
    // Short rows are each in a cache line of their own, and stores wait for those one after another. Asking
    // ahead takes a fifth off unpacking 200³ on a Xeon.
    constexpr Index rows_ahead = 16;
    constexpr int across = Fixed == 1 ? 0 : 1;  // the loop from row to row
    const Index length = Fixed > 0 ? Fixed : chunk.extent[0];
    const Index rows = chunk.extent[across];
    const Index step = chunk.stride[across];
    for (Index l = 0; l < (across == 0 ? chunk.extent[3] : 1); ++l) {
      for (Index k = 0; k < chunk.extent[across + 2]; ++k) {
        for (Index j = 0; j < chunk.extent[across + 1]; ++j) {
          T* const first = field + chunk.in_field + l * chunk.stride[3] + k * chunk.stride[across + 2] +
                           j * chunk.stride[across + 1];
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
    constexpr std::size_t block = 32;
    const auto copy = [&](std::size_t at, std::size_t count) WEFT_DETAIL_INLINED {
      std::memcpy(static_cast<char*>(to) + at, static_cast<const char*>(from) + at, count);
    };
    if (bytes < block || bytes > 16 * block) return copy(0, bytes);
    for (std::size_t at = 0; at + block < bytes; at += block) copy(at, block);
    copy(bytes - block, block);
  }
};

// On a GPU each iteration copies an element, and all messages lie in one buffer.
template <class T, bool Packs>
struct HaloCopyByElements {
  T* field;
  char* buffer;
  const HaloChunk* chunks;
  Index count;

  WEFT_FUNCTION void operator()(Index i) const {
    Index low = 0;
    for (Index high = count; high - low > 1;) {
      const Index middle = (low + high) / 2;
      (chunks[middle].first <= i ? low : high) = middle;
    }
    const HaloChunk& chunk = chunks[low];
    const Index position = i - chunk.first;
    Index offset = chunk.in_field;
    for (Index k = 0, rest = position; rest > 0; rest /= chunk.extent[k++])
      offset += rest % chunk.extent[k] * chunk.stride[k];
    T& packed = reinterpret_cast<T*>(buffer + chunk.in_buffer)[position];
    (Packs ? packed : field[offset]) = Packs ? field[offset] : packed;
  }
};

}  // namespace WEFT_NAMESPACE::detail
