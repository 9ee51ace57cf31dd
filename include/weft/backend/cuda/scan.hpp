// Scans on the GPU, in one kernel and in the order of order.hpp.
//
// A block takes a tile of 256 leaves, one for each thread. Tiles publish their totals, and so does every
// aligned group of 32, 32², ... tiles. A tile's prefix is built from those fixed nodes alone, so timing
// cannot change it.
#pragma once

#include "weft/backend/cuda/loops.hpp"
#include "weft/backend/cuda/memory.hpp"
#include "weft/backend/gpu/warp.hpp"
#include "weft/backend/order.hpp"

namespace WEFT_NAMESPACE::detail {

inline constexpr int scan_threads = 256;
inline constexpr int scan_level_bits = 5;  // one lane for each member of a group
inline constexpr int scan_levels = 7;

// A block spends half its life waiting for earlier tiles, so several must share a multiprocessor.
#if __CUDA_ARCH__ >= 800
inline constexpr int resident_scan_blocks = 4;
#else
inline constexpr int resident_scan_blocks = 1;
#endif

// Each 32 bits of a value travel with a flag in one atomic word, so a reader needs no fence. Each value has a
// line of the level-2 cache to itself: hundreds of blocks poll, and sharing lines costs a scan an eighth of
// its speed.
template <class Value>
struct alignas(128) PublishedValue {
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
struct ScanScratch {
  unsigned* claimed;
  PublishedValue<Value>* nodes;  // level after level
  Value* total;                  // or null

  WEFT_DEVICE PublishedValue<Value>& node(int level, unsigned position) const {
    std::size_t place = position;
    for (int below = 0; below < level; ++below) place += Gpu::grid_size().x >> (below * scan_level_bits);
    return nodes[place];
  }
};

// Each lane ends with the total of the largest aligned block of lanes that ends with it.
template <class Reducer, class Value>
WEFT_DEVICE Value sweep_warp(const Reducer& reducer, Value value) {
  WEFT_UNROLL
  for (int size = 1; size < Gpu::warp_lanes; size *= 2) {
    const Value earlier = shuffle_up(value, size);
    if ((Gpu::thread_index().x + 1) % (2 * size) == 0) value = joined(reducer, earlier, value);
  }
  return value;
}

// Joins to `prefix` the blocks that make up the first `count` lanes.
template <class Reducer, class Value>
WEFT_DEVICE void extend_prefix(const Reducer& reducer, Value& prefix, const Value& swept, int count) {
  WEFT_UNROLL
  for (int size = Gpu::warp_lanes / 2; size > 0; size /= 2) {
    const Value node = shuffle(swept, (count & -size) - 1);
    if ((count & size) != 0) reducer.join(&prefix, &node);
  }
}

// The swept totals of the group's members before `position`, and then `own`.
template <class Reducer, class Value>
WEFT_DEVICE Value sweep_group(const Reducer& reducer, const ScanScratch<Value>& scratch, int level,
                              unsigned position, Value own) {
  const unsigned lane = Gpu::thread_index().x % Gpu::warp_lanes;
  if (lane < position % Gpu::warp_lanes)
    scratch.node(level, position / Gpu::warp_lanes * Gpu::warp_lanes + lane).wait_for(own);
  return sweep_warp(reducer, own);
}

// Publishes the tile's total and returns its prefix. The last warp publishes, while each other looks back on
// one level.
template <class Reducer, class Value>
WEFT_DEVICE Value exchange_tiles(const Reducer& reducer, const ScanScratch<Value>& scratch, unsigned tile,
                                 Value total) {
  __shared__ Uninitialized<Value, scan_levels * scan_level_bits> storage;
  Value* const of_bit = storage.data();
  const int warp = Gpu::thread_index().x / Gpu::warp_lanes;
  const int lane = Gpu::thread_index().x % Gpu::warp_lanes;
  if (warp == scan_levels) {
    unsigned position = tile;
    for (int level = 0;; ++level, position /= Gpu::warp_lanes) {
      if (lane == 0) scratch.node(level, position).publish(total);
      if (position % Gpu::warp_lanes != Gpu::warp_lanes - 1) break;
      total = shuffle(sweep_group(reducer, scratch, level, position, total), Gpu::warp_lanes - 1);
    }
  } else if (const unsigned position = tile >> (warp * scan_level_bits); position > 0) {
    const Value node = sweep_group(reducer, scratch, warp, position, total);
    const int bit = __ffs(lane + 1) - 1;
    if (bit < scan_level_bits && (position % Gpu::warp_lanes) >> bit << bit == lane + 1)
      of_bit[warp * scan_level_bits + bit] = node;
  }
  Gpu::block_barrier();
  Value prefix;
  reducer.init(&prefix);
  for (unsigned rest = tile; rest != 0; rest ^= 1U << (31 - __clz(rest)))
    reducer.join(&prefix, of_bit + 31 - __clz(rest));
  return prefix;
}

// A warp holds 32 leaves, term `32 turn + lane` in held[turn]. This replaces each term by the total of those
// before it in its leaf, and gives lane l the total of leaf l. A few turns at a time pass through shared
// memory, which leaves the level-1 cache its room.
template <int Length, class Reducer, class Value>
WEFT_DEVICE Value sweep_leaves(const Reducer& reducer, Value (&held)[Length]) {
  constexpr int turns = Length < 8 ? Length : 8;
  constexpr int leaves = turns * Gpu::warp_lanes / Length;
  constexpr int pitch = Length > 2 ? Length + 1 : Length;  // odd, against bank conflicts, where that fits
  __shared__ Uninitialized<Value, scan_threads / Gpu::warp_lanes * leaves * pitch> storage;
  Value* const own = storage.data() + Gpu::thread_index().x / Gpu::warp_lanes * leaves * pitch;
  const int lane = Gpu::thread_index().x % Gpu::warp_lanes;
  const auto place = [&](int turn) -> Value& {
    const int term = turn * Gpu::warp_lanes + lane;
    return own[term / Length * pitch + term % Length];
  };
  Value total;
  reducer.init(&total);
  WEFT_UNROLL
  for (int round = 0; round < Length / turns; ++round) {
    WEFT_UNROLL
    for (int turn = 0; turn < turns; ++turn) place(turn) = held[round * turns + turn];
    Gpu::warp_barrier();
    if (lane / leaves == round) {
      Value* const leaf = own + lane % leaves * pitch;
      WEFT_UNROLL
      for (int t = 0; t < Length; ++t) {
        const Value term = leaf[t];
        leaf[t] = total;
        reducer.join(&total, &term);
      }
    }
    Gpu::warp_barrier();
    WEFT_UNROLL
    for (int turn = 0; turn < turns; ++turn) held[round * turns + turn] = place(turn);
  }
  return total;
}

// Neighbouring threads call the body on neighbouring indices.
template <class Terms, class Reducer, class Value = typename Reducer::Value>
__global__ void __launch_bounds__(scan_threads, sizeof(Value) <= 8 ? resident_scan_blocks : 1)
    scan_kernel(Index begin, Index count, const WEFT_DETAIL_GRID_CONSTANT Terms terms,
                const WEFT_DETAIL_GRID_CONSTANT Reducer reducer, const ScanScratch<Value> scratch) {
  constexpr int length = scan_leaf_terms<Value>;
  constexpr int warps = scan_threads / Gpu::warp_lanes;
  static_assert(warps == scan_levels + 1);
  __shared__ Uninitialized<Value, warps> of_warp;
  __shared__ unsigned claimed;
  const int warp = Gpu::thread_index().x / Gpu::warp_lanes;
  const int lane = Gpu::thread_index().x % Gpu::warp_lanes;

  // Blocks may start in any order, so each takes the next tile: then all that it waits for are running.
  if (Gpu::thread_index().x == 0) claimed = atomicAdd(scratch.claimed, 1);
  Gpu::block_barrier();
  const unsigned tile = claimed;
  const Index first = (Index{tile} * scan_threads + warp * Gpu::warp_lanes) * length + lane;
  const int left = static_cast<int>(min(count - first, INT32_MAX));

  Value held[length];
  WEFT_UNROLL
  for (int turn = 0; turn < length; ++turn) reducer.init(held + turn);
  if (left > (length - 1) * Gpu::warp_lanes) {  // with no test between them, the loads overlap
    WEFT_UNROLL
    for (int turn = 0; turn < length; ++turn)
      terms(held + turn, begin + first + turn * Gpu::warp_lanes, false);
  } else {
#pragma unroll 1
    for (int turn = 0; turn * Gpu::warp_lanes < left; ++turn) {
      Value value;
      reducer.init(&value);
      terms(&value, begin + first + turn * Gpu::warp_lanes, false);
      WEFT_UNROLL
      for (int t = 0; t < length; ++t)
        held[t] = t == turn ? value : held[t];  // an index would leave the registers
    }
  }
  const Value leaves = sweep_warp(reducer, sweep_leaves(reducer, held));
  if (lane == Gpu::warp_lanes - 1) of_warp.data()[warp] = leaves;
  Gpu::block_barrier();
  const Value all_warps = sweep_warp(reducer, of_warp.data()[lane % warps]);

  Value prefix = exchange_tiles(reducer, scratch, tile, shuffle(all_warps, warps - 1));
  extend_prefix(reducer, prefix, all_warps, warp);
  extend_prefix(reducer, prefix, leaves, lane);
  WEFT_UNROLL
  for (int turn = 0; turn < length; ++turn) {
    Value value = joined(reducer, shuffle(prefix, (turn * Gpu::warp_lanes + lane) / length), held[turn]);
    if (turn * Gpu::warp_lanes < left) terms(&value, begin + first + turn * Gpu::warp_lanes, true);
    if (scratch.total != nullptr && turn * Gpu::warp_lanes == left - (count > 0 ? 1 : 0))
      *scratch.total = value;
  }
}

template <class Terms, class Reducer>
void launch_scan(const Gpu::Space& space, std::string_view label, const Range& range, const Terms& terms,
                 const Reducer& reducer, bool wants_total) {
  using Value = typename Reducer::Value;
  const Index tiles = max(ceil_div(range.count, scan_threads * scan_leaf_terms<Value>), 1);
  if (tiles > Gpu::most_blocks_x) {
    throw_error(Message() << "kernel " << in_quotes(label) << ": a scan of " << range.count
                          << " terms is too long for one launch");
  }
  if (wants_total && reducer.waits()) refuse_capture(space, "wait for the total of the scan", label);
  struct alignas(PublishedValue<Value>) Head {
    Value total;
    alignas(8) unsigned claimed;
  };
  const std::size_t bytes =
      sizeof(Head) + static_cast<std::size_t>(tiles + tiles / 16) * sizeof(PublishedValue<Value>);
  const Workspace<Gpu::Memory> workspace(bytes);
  auto* const head = workspace.as<Head>();
  zero_bytes(space, head, bytes);
  Value* const total = !wants_total ? nullptr : reducer.waits() ? &head->total : reducer.place();
  launch_kernel<scan_kernel<Terms, Reducer>>(
      space, label, {dim3_of(tiles), {scan_threads}}, range.begin, range.count, terms, reducer,
      ScanScratch<Value>{&head->claimed, reinterpret_cast<PublishedValue<Value>*>(head + 1), total});
  if (!wants_total || !reducer.waits()) return;
  copy_bytes(space, reducer.place(), total, sizeof(Value));
  space.fence(label);
}

}  // namespace WEFT_NAMESPACE::detail
