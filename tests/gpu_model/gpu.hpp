// A model of `Gpu` with warps of WEFT_TEST_WARP_LANES. A block's threads are fibers, and blocks run one after
// another, from the last to the first. Those of a cooperative kernel run together.
#pragma once

#include "gpu_model/runtime.hpp"
// The runtime comes first.
#include <bit>
#include <map>
#include <optional>

#include "weft/backend/gpu/grid.hpp"
#include "weft/backend/host/atomics.hpp"
#include "weft/backend/host/fibers.hpp"

#define WEFT_DEVICE inline
#include "weft/backend/gpu/portable_gpu.hpp"

namespace WEFT_NAMESPACE::detail {

class Gpu : public PortableGpu<Gpu> {
 public:
  using Runtime = GpuRuntime;
  using Space = Model;
  using Memory = ModelMemory;
  using LaneMask = WordOf<WEFT_TEST_WARP_LANES / 8>;

  static constexpr int warp_lanes = WEFT_TEST_WARP_LANES;
  static constexpr LaneMask whole_warp = std::numeric_limits<LaneMask>::max();
  static constexpr Index most_blocks_x = INT32_MAX;
  static constexpr Index most_blocks_yz = 65535;
  static constexpr std::size_t most_argument_bytes = 2048;
  static constexpr int least_resident_threads = 1024;
  static constexpr bool blocks_can_wait = !is_strict_model;

  // A fiber runs until it waits, so plain accesses are atomic.
  struct Atomics {
    template <AtomicOperation Operation>
      requires(Operation == AtomicOperation::add)
    static unsigned update(unsigned* place, unsigned operand) {
      return std::exchange(*place, *place + operand);
    }
    template <class Word>
    static Word load(const Word* place) {
      if (is_strict_model && *place == 0) throw Error("a thread waits for a block that has not run");
      if (running_.size() > 1) let_others_run();
      return *place;
    }
    template <class Word>
    static void store(Word* place, Word word) {
      *place = word;
    }
    static void fence() {}
  };

  static const GpuDevice& device() { return GpuRuntime::device(); }

  // If set, the only block of a grid that runs.
  static inline std::optional<unsigned> only_block;

  template <KernelStart Start = KernelStart::in_order, class Kernel, class... Bodies>
  static void launch(const Model& /*space*/, std::string_view /*label*/, const GpuGrid& grid,
                     const Kernel& kernel, const Bodies&... bodies) {
    static_assert((sizeof(Kernel) + ... + sizeof(Bodies)) <= most_argument_bytes);
    grid_ = grid;
    const int threads = static_cast<int>(grid.threads.x * grid.threads.y * grid.threads.z);
    if (threads > Kernel::most_threads) throw Error("the block exceeds its launch bounds");
    if (grid.shared_bytes > sizeof(Block::scratch)) throw Error("the block exceeds its shared memory");
    const unsigned blocks = grid.blocks.x * grid.blocks.y * grid.blocks.z;
    const unsigned together = Start == KernelStart::cooperative ? blocks : 1;
    Fibers fibers(threads * static_cast<int>(together));
    fibers_ = &fibers;
    threads_ = threads;
    running_.resize(together);
    // Backwards, but the last one last if it may wait for the others.
    for (unsigned step = 0; step < blocks; step += together) {
      const unsigned first = (2 * blocks - (blocks_can_wait ? 2 : 1) - step) % blocks;
      if (only_block.value_or(first) != first) continue;
      for (Block& block : running_) block.running = threads;
      fibers.run([&](int fiber) {
        thread_ = static_cast<unsigned>(fiber % threads);
        block_ = (first + static_cast<unsigned>(fiber / threads)) % blocks;
        kernel(bodies...);
        --own_block().running;
      });
    }
    fibers_ = nullptr;
  }

  template <class Kernel, class Body>
  static KernelNeeds needs_of(std::string_view /*label*/) {
    return {sizeof(Body) > 16 ? 100 : 20, 0};
  }

  static Dim3 thread_index() { return place_in(grid_.threads, thread_); }
  static Dim3 block_index() { return place_in(grid_.blocks, block_); }
  static Dim3 block_size() { return grid_.threads; }
  static Dim3 grid_size() { return grid_.blocks; }

  template <class T, class Tag>
  static T& shared_variable() {
    alignas(128) static T variable;
    return variable;
  }
  static void* dynamic_shared_memory() { return own_block().scratch; }

  static void block_barrier() {
    meet(own_block().barrier, Runtime::has_loose_blocks ? own_block().running : threads_);
  }
  static void warp_barrier(LaneMask mask = whole_warp) {
    if ((mask >> lane() & 1) == 0) throw Error("a lane is not in its own mask");
    if (is_strict_model &&
        std::popcount(mask) != std::min(warp_lanes, threads_ - static_cast<int>(thread_) + lane()))
      throw Error("a part of a warp meets by itself");
    meet(own_block().warp_barriers[{thread_ / warp_lanes, mask}], std::popcount(mask));
  }

  // A lane outside the mask gives rubbish.
  static unsigned shuffle(unsigned word, int source, LaneMask mask) {
    source &= warp_lanes - 1;
    own_block().words[thread_] = word;
    warp_barrier(mask);
    word = (mask >> source & 1) != 0 ? own_block().words[static_cast<int>(thread_) - lane() + source]
                                     : 0xdeadbeef;
    warp_barrier(mask);
    return word;
  }
  static unsigned shuffle_up(unsigned word, int distance, LaneMask mask) {
    return shuffle(word, lane() >= distance ? lane() - distance : lane(), mask);
  }
  static unsigned shuffle_down(unsigned word, int distance, LaneMask mask) {
    return shuffle(word, lane() + distance < warp_lanes ? lane() + distance : lane(), mask);
  }

  // Calls alternate between two sets of votes, which saves a barrier.
  static LaneMask lanes_where(bool condition) {
    const long round = own_block().warp_barriers[{thread_ / warp_lanes, whole_warp}].round;
    bool* const votes = own_block().votes[round % 2] + thread_ - lane();
    votes[lane()] = condition;
    warp_barrier();
    LaneMask mask = 0;
    for (int other = 0; other < warp_lanes; ++other)
      mask |= static_cast<LaneMask>(LaneMask{votes[other]} << other);
    return mask;
  }

  static int lowest_bit(unsigned word) { return std::countr_zero(word); }
  static int highest_bit(unsigned word) { return 31 - std::countl_zero(word); }

 private:
  struct Barrier {
    int arrived;
    long round;
  };

  struct Block {
    alignas(128) char scratch[1 << 16];
    int running;
    Barrier barrier;
    std::map<std::pair<unsigned, LaneMask>, Barrier> warp_barriers;
    unsigned words[most_team_threads];
    bool votes[2][most_team_threads];
  };

  static Block& own_block() { return running_[block_ % running_.size()]; }
  static int lane() { return static_cast<int>(thread_ % warp_lanes); }
  static Dim3 place_in(const Dim3& size, unsigned rank) {
    return {rank % size.x, rank / size.x % size.y, rank / size.x / size.y};
  }

  static void let_others_run() {
    const std::pair own{thread_, block_};
    fibers_->barrier();
    std::tie(thread_, block_) = own;
  }

  static void meet(Barrier& barrier, const int& expected) {
    const long round = barrier.round;
    ++barrier.arrived;
    for (int waits = 0; barrier.round == round; ++waits) {
      if (waits > 10'000) throw Error("some threads never reach a barrier");
      if (barrier.arrived == expected) barrier = {0, round + 1};
      if (barrier.round == round) let_others_run();
    }
  }

  static inline GpuGrid grid_;
  static inline Fibers* fibers_;
  static inline unsigned block_;
  static inline unsigned thread_;
  static inline int threads_;
  static inline std::vector<Block> running_;
};

}  // namespace WEFT_NAMESPACE::detail

#include "weft/backend/gpu/blocks.hpp"
#include "weft/backend/gpu/loops.hpp"
#include "weft/backend/gpu/reduce.hpp"
#include "weft/backend/gpu/scan.hpp"
#include "weft/backend/gpu/transpose.hpp"

// A team's functions have bodies only on the device.
#pragma push_macro("WEFT_IF_HOST")
#pragma push_macro("WEFT_IF_DEVICE")
#undef WEFT_IF_HOST
#undef WEFT_IF_DEVICE
#define WEFT_IF_HOST(...)
#define WEFT_IF_DEVICE(...) __VA_ARGS__
#include "weft/backend/gpu/teams.hpp"
#pragma pop_macro("WEFT_IF_HOST")
#pragma pop_macro("WEFT_IF_DEVICE")
