// Runs range and box launches on the GPU, one thread per iteration.
#pragma once

#include "weft/backend/cuda/kernel.hpp"
#include "weft/backend/launch.hpp"

namespace WEFT_NAMESPACE::detail {

inline constexpr int cuda_block_threads = 256;
inline constexpr int warp_lanes = 32;
inline constexpr Index most_blocks_x = INT32_MAX;
inline constexpr Index most_blocks_yz = 65535;

WEFT_DEVICE Index thread_on_device() {
  const Index block = (Index{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  return ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

template <class Body>
__global__ void __launch_bounds__(cuda_block_threads)
    range_kernel(Index begin, Index count, const WEFT_DETAIL_GRID_CONSTANT Body body) {
  const Index offset = Index{blockIdx.x} * cuda_block_threads + threadIdx.x;
  if (offset < count) body(begin + offset);
}

template <class Body>
void launch_range(const Cuda& space, std::string_view label, const Range& range, const Body& body) {
  for (Index done = 0; done < range.count;) {
    const Index count = min(range.count - done, most_blocks_x * cuda_block_threads);
    const auto blocks = static_cast<unsigned>(ceil_div(count, cuda_block_threads));
    launch_kernel<range_kernel<Body>>(space, label, {blocks, cuda_block_threads}, range.begin + done, count,
                                      body);
    done += count;
  }
}

// The part of a box that one grid covers. Its axes x and y are the two fastest dimensions, and z is all
// others.
struct GridPart {
  Point<3> begin;
  Point<3> end;
};

template <int Rank, bool Left, class Body>
__global__ void __launch_bounds__(cuda_block_threads)
    box_kernel(GridPart part, Box<Rank, Left> box, const WEFT_DETAIL_GRID_CONSTANT Body body) {
  const Index x = part.begin[0] + Index{blockIdx.x} * blockDim.x + threadIdx.x;
  const Index y = part.begin[1] + (blockIdx.y * blockDim.y + threadIdx.y);
  Index z = part.begin[2] + (blockIdx.z * blockDim.z + threadIdx.z);
  if (x >= part.end[0] || y >= part.end[1] || z >= part.end[2]) return;
  Point<Rank> point = box.begin;
  WEFT_UNROLL
  for (int k = 0; k < Rank; ++k) {
    const int d = box.dimension(k);
    if (k < 2 || k == Rank - 1) {
      point[d] += k == 0 ? x : k == 1 ? y : z;
    } else {
      point[d] += z % box.extent[d];
      z /= box.extent[d];
    }
  }
  call_at(body, point, std::make_index_sequence<Rank>{});
}

// Follows the tile hint as far as a block allows, and keeps a large one square, which suits either layout.
// Without one, fills the contiguous dimension first, in whole warps where that leaves fewer threads idle.
inline Point<3> choose_block(const Point<3>& extent, const Point<3>& hint) {
  Point<3> block{};
  Index room = cuda_block_threads;
  for (int axis = 0; axis < 3; ++axis) {
    Index size = min(extent[axis], hint[axis] > 0 ? hint[axis] : largest_index);
    if (axis == 0 && hint[0] > 0 && hint[1] > 0) size = min(size, max(16, room / min(extent[1], hint[1])));
    if (axis == 0 && hint[0] == 0 && size > warp_lanes) {
      size = room;
      while (size > warp_lanes && round_up(extent[0], size) - extent[0] > extent[0] / 16) size /= 2;
    }
    block[axis] = min(size, axis == 2 ? min(room, 64) : room);
    room /= block[axis];
  }
  return block;
}

template <int Rank, bool Left, class Body>
void launch_box(const Cuda& space, std::string_view label, const Box<Rank, Left>& box, const Body& body) {
  if (box.count() == 0) return;
  Point<3> extent{1, 1, 1};
  Point<3> hint{};
  for (int k = 0; k < Rank; ++k) {
    extent[min(k, 2)] *= box.extent[box.dimension(k)];
    if (k < 3) hint[k] = box.tile[box.dimension(k)];
  }
  const Point<3> block = choose_block(extent, hint);
  const Point<3> reach{block[0] * most_blocks_x, block[1] * most_blocks_yz, block[2] * most_blocks_yz};
  const auto as_dim3 = [](const Point<3>& p) { return dim3(unsigned(p[0]), unsigned(p[1]), unsigned(p[2])); };
  for (Index z = 0; z < extent[2]; z += reach[2]) {
    for (Index y = 0; y < extent[1]; y += reach[1]) {
      for (Index x = 0; x < extent[0]; x += reach[0]) {
        GridPart part{{x, y, z}, {}};
        Point<3> blocks{};
        for (int axis = 0; axis < 3; ++axis) {
          const Index size = min(reach[axis], extent[axis] - part.begin[axis]);
          part.end[axis] = part.begin[axis] + size;
          blocks[axis] = ceil_div(size, block[axis]);
        }
        launch_kernel<box_kernel<Rank, Left, Body>>(space, label, {as_dim3(blocks), as_dim3(block)}, part,
                                                    box, body);
      }
    }
  }
}

}  // namespace WEFT_NAMESPACE::detail
