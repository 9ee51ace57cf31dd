// Copies between two grains on a CPU, through a block that stays in cache, so that both sides move long runs.
#pragma once

#include <cstring>

#include "weft/backend/host/copy.hpp"
#include "weft/backend/host/workspace.hpp"
#include "weft/backend/launch.hpp"

namespace WEFT_NAMESPACE::detail {

// Planes that fit in cache, and thin ones, are left to the generic copy.
template <HostExecutionSpace Space, class T>
  requires(sizeof(T) <= 16 && std::is_trivially_copyable_v<T>)
bool launch_transposition(const Space& space, std::string_view label, T* to, const T* from,
                          const Transposition& plane) {
  constexpr Index height = 128;
  constexpr Index width = 256;
  constexpr Index pitch = width + cache_line_bytes / sizeof(T);  // spreads a column over the cache's sets
  if (plane.rows < height || plane.columns < width) return false;
  const Index down = ceil_div(plane.rows, height);
  const Index blocks = down * ceil_div(plane.columns, width);
  run_workers(space, label, blocks > 1, plane, [=](const Transposition& own, int rank, int count) {
    const Workspace<HostSpace> workspace(sizeof(T) * height * pitch);
    T* const held = workspace.as<T>();
    const Interval share = share_of(blocks, rank, count);
    for (Index block = share.begin; block < share.end; ++block) {
      const Index top = block % down * height;
      const Index left = block / down * width;
      const Index rows = smaller(height, own.rows - top);
      const Index columns = smaller(width, own.columns - left);
      for (Index i = 0; i < rows; ++i) {
        std::memcpy(held + i * pitch, from + (top + i) * own.from_pitch + left,
                    static_cast<std::size_t>(columns) * sizeof(T));
      }
      for (Index j = 0; j < columns; ++j) {
        T* const column = to + (left + j) * own.to_pitch + top;
        for (Index i = 0; i < rows; ++i) column[i] = held[i * pitch + j];
      }
    }
  });
  return true;
}

}  // namespace WEFT_NAMESPACE::detail
