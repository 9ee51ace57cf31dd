// Scans on the GPU, in one kernel and in the order of order.hpp.
//
// A block takes a tile of 256 leaves, one for each thread. Tiles publish their totals, and so does every
// aligned group of 32, 32², ... tiles. A tile's prefix is built from those fixed nodes alone, so timing
// cannot change it.
#pragma once

#include "weft/backend/cuda/loops.hpp"
#include "weft/backend/cuda/memory.hpp"
#include "weft/backend/cuda/warp.hpp"
#include "weft/backend/order.hpp"

namespace WEFT_NAMESPACE::detail {

inline constexpr int scan_threads = 256;
inline constexpr int scan_level_bits = 5;  // one lane for each member of a group
inline constexpr int scan_levels = 7;

// A block spends half its life waiting for earlier tiles, so speed follows the number of resident blocks.
#if __CUDA_ARCH__ >= 800
inline constexpr int resident_scan_blocks = 6;
#else
inline constexpr int resident_scan_blocks = 1;
#endif

// Each 32 bits of a value travel with a flag in one atomic word, so a reader needs no fence.
template <class Value>
struct PublishedValue {
  static constexpr int count = (sizeof(Value) + 3) / 4;
  unsigned long long words[count];

  WEFT_DEVICE void publish(const Value& value) {
    volatile unsigned long long* next = words;
    move_by_words(value, [&](unsigned word) {
      *next++ = (1ULL << 32) | word;
      return word;
    });
  }

  WEFT_DEVICE void wait_for(Value& value) const {
    for (bool complete = false; !complete;) {
      complete = true;
      const volatile unsigned long long* next = words;
      value = move_by_words(value, [&](unsigned /*old*/) {
        const unsigned long long word = *next++;
        complete &= word >> 32 != 0;
        return static_cast<unsigned>(word);
      });
    }
  }
};

// Zeroed before each scan.
template <class Value>
struct ScanBoard {
  unsigned* claimed;
  PublishedValue<Value>* nodes;  // level after level
  Value* total;                  // or null

  WEFT_DEVICE PublishedValue<Value>& node(int level, unsigned position) const {
    std::size_t place = position;
    for (int below = 0; below < level; ++below) place += gridDim.x >> (below * scan_level_bits);
    return nodes[place];
  }
};

// Each lane ends with the total of the largest aligned block of lanes that ends with it.
template <class Joiner, class Value>
WEFT_DEVICE Value sweep_warp(const Joiner& joiner, Value value) {
  WEFT_UNROLL
  for (int size = 1; size < warp_lanes; size *= 2) {
    const Value earlier = shuffle_up(value, size);
    if ((threadIdx.x + 1) % (2 * size) == 0) value = joined(joiner, earlier, value);
  }
  return value;
}

// Joins to `prefix` the blocks that make up the first `count` lanes.
template <class Joiner, class Value>
WEFT_DEVICE void extend_prefix(const Joiner& joiner, Value& prefix, const Value& swept, int count) {
  WEFT_UNROLL
  for (int size = warp_lanes / 2; size > 0; size /= 2) {
    const Value node = shuffle(swept, (count & -size) - 1);
    if ((count & size) != 0) joiner.join(&prefix, &node);
  }
}

// The swept totals of the group's members before `position`, and then `own`.
template <class Joiner, class Value>
WEFT_DEVICE Value sweep_group(const Joiner& joiner, const ScanBoard<Value>& board, int level,
                              unsigned position, Value own) {
  const unsigned lane = threadIdx.x % warp_lanes;
  if (lane < position % warp_lanes)
    board.node(level, position / warp_lanes * warp_lanes + lane).wait_for(own);
  return sweep_warp(joiner, own);
}

// Publishes the tile's total and returns its prefix. The last warp publishes, while each other looks back on
// one level.
template <class Joiner, class Value>
WEFT_DEVICE Value exchange_tiles(const Joiner& joiner, const ScanBoard<Value>& board, unsigned tile,
                                 Value total) {
  __shared__ Uninitialized<Value, scan_levels * scan_level_bits> storage;
  Value* const of_bit = storage.data();
  const int warp = threadIdx.x / warp_lanes;
  const int lane = threadIdx.x % warp_lanes;
  if (warp == scan_levels) {
    unsigned position = tile;
    for (int level = 0;; ++level, position /= warp_lanes) {
      if (lane == 0) board.node(level, position).publish(total);
      if (position % warp_lanes != warp_lanes - 1) break;
      total = shuffle(sweep_group(joiner, board, level, position, total), warp_lanes - 1);
    }
  } else if (const unsigned position = tile >> (warp * scan_level_bits); position > 0) {
    const Value node = sweep_group(joiner, board, warp, position, total);
    const int bit = __ffs(lane + 1) - 1;
    if (bit < scan_level_bits && (position % warp_lanes) >> bit << bit == lane + 1)
      of_bit[warp * scan_level_bits + bit] = node;
  }
  __syncthreads();
  Value prefix;
  joiner.init(&prefix);
  for (unsigned rest = tile; rest != 0; rest ^= 1U << (31 - __clz(rest)))
    joiner.join(&prefix, of_bit + 31 - __clz(rest));
  return prefix;
}

// Neighbouring threads call the body on neighbouring indices. Shared memory then gives each a leaf.
template <class Terms, class Joiner, class Value = typename Joiner::Value>
__global__ void __launch_bounds__(scan_threads, sizeof(Value) <= 8 ? resident_scan_blocks : 1)
    scan_kernel(Index begin, Index count, const __grid_constant__ Terms terms,
                const __grid_constant__ Joiner joiner, const ScanBoard<Value> board) {
  constexpr int length = scan_leaf_terms<Value>;
  constexpr int pitch = length > 2 ? length + 1 : length;  // odd, against bank conflicts, where that fits
  constexpr int warps = scan_threads / warp_lanes;
  static_assert(warps == scan_levels + 1);
  __shared__ Uninitialized<Value, scan_threads * pitch + warps> storage;
  __shared__ unsigned claimed;
  Value* const of_warp = storage.data() + scan_threads * pitch;
  Value* const leaf = storage.data() + threadIdx.x * pitch;
  const int lane = threadIdx.x % warp_lanes;

  // Blocks may start in any order, so each takes the next tile: then all that it waits for are running.
  if (threadIdx.x == 0) claimed = atomicAdd(board.claimed, 1);
  __syncthreads();
  const unsigned tile = claimed;
  const Index first = Index{tile} * scan_threads * length;
  const int size = static_cast<int>(smaller(count - first, scan_threads * length));
  const auto for_each_term = [&](const auto& use) {
    const auto place = [&](int t) -> Value& { return storage.data()[t / length * pitch + t % length]; };
    if (size == scan_threads * length) {
      WEFT_UNROLL
      for (int turn = 0; turn < length; ++turn)
        use(turn * scan_threads + threadIdx.x, place(turn * scan_threads + threadIdx.x), true);
    } else {
#pragma unroll 1
      for (int t = threadIdx.x; t < scan_threads * length; t += scan_threads) use(t, place(t), t < size);
    }
  };

  for_each_term([&](int t, Value& slot, bool inside) {
    Value value;
    joiner.init(&value);
    if (inside) terms(&value, begin + first + t, false);
    slot = value;
  });
  __syncthreads();
  Value total;
  joiner.init(&total);
  WEFT_UNROLL
  for (int t = 0; t < length; ++t) {
    const Value term = leaf[t];
    leaf[t] = total;
    joiner.join(&total, &term);
  }
  const Value leaves = sweep_warp(joiner, total);
  if (lane == warp_lanes - 1) of_warp[threadIdx.x / warp_lanes] = leaves;
  __syncthreads();
  const Value all_warps = sweep_warp(joiner, of_warp[lane % warps]);

  Value prefix = exchange_tiles(joiner, board, tile, shuffle(all_warps, warps - 1));
  extend_prefix(joiner, prefix, all_warps, threadIdx.x / warp_lanes);
  extend_prefix(joiner, prefix, leaves, lane);
  WEFT_UNROLL
  for (int t = 0; t < length; ++t) leaf[t] = joined(joiner, prefix, leaf[t]);
  __syncthreads();
  for_each_term([&](int t, Value& slot, bool inside) {
    Value value = slot;
    if (inside) terms(&value, begin + first + t, true);
    if (board.total != nullptr && first + t == larger(count - 1, 0)) *board.total = value;
  });
}

template <class Terms, class Joiner>
void launch_scan(const Cuda& space, std::string_view label, const Range& range, const Terms& terms,
                 const Joiner& joiner, bool wants_total) {
  using Value = typename Joiner::Value;
  const Index tiles = larger(ceil_div(range.count, scan_threads * scan_leaf_terms<Value>), 1);
  if (tiles > most_blocks_x) {
    throw_error(Message() << "kernel " << in_quotes(label) << ": a scan of " << range.count
                          << " terms is too long for one launch");
  }
  struct Head {
    Value total;
    alignas(8) unsigned claimed;
  };
  const std::size_t bytes =
      sizeof(Head) + static_cast<std::size_t>(tiles + tiles / 16) * sizeof(PublishedValue<Value>);
  const Workspace<CudaSpace> workspace(bytes);
  auto* const head = workspace.as<Head>();
  zero_bytes(space, head, bytes);
  Value* const total = !wants_total ? nullptr : joiner.waits() ? &head->total : joiner.place();
  launch_kernel(space, label, scan_kernel<Terms, Joiner>, {static_cast<unsigned>(tiles), scan_threads},
                range.begin, range.count, terms, joiner,
                {&head->claimed, reinterpret_cast<PublishedValue<Value>*>(head + 1), total});
  if (!wants_total || !joiner.waits()) return;
  copy_bytes(space, joiner.place(), total, sizeof(Value));
  space.fence(label);
}

}  // namespace WEFT_NAMESPACE::detail
