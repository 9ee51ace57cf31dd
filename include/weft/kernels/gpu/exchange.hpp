// How the thread blocks of a factorisation's leaf kernel, which are all resident, hear from each other.
#pragma once

#include "weft/backend/gpu/blocks.hpp"
#include "weft/backend/gpu/published_value.hpp"
#include "weft/kernels/gpu/manifest.hpp"
#include "weft/kernels/matrix.hpp"

namespace WEFT_NAMESPACE::detail {

inline Index most_resident_blocks() {
  return min(Gpu::device().processors, GpuKernels::most_exchanging_blocks);
}

// The exchange starts with counters, which each kernel leaves at zero.
inline constexpr std::size_t exchange_counter_bytes = 256;

// What a block publishes in one round: a value for each of `Width` lanes. Rounds take two places in turn. No
// block can be two rounds ahead, as it hears from all the others in each.
template <class Value, int Width>
WEFT_DEVICE auto& exchanged(const BlockExchange& exchange, unsigned round, unsigned block, int lane) {
  using Slot = PublishedValue<Value, 8>;
  static_assert(exchange_counter_bytes + 2 * GpuKernels::most_exchanging_blocks * Width * sizeof(Slot) <=
                GpuKernels::exchange_bytes);
  auto* const slots = reinterpret_cast<Slot*>(static_cast<char*>(exchange.memory) + exchange_counter_bytes);
  return slots[(2 * block + round % 2) * Width + lane];
}

// A barrier for the whole grid, after which each block sees what the others wrote before it.
class GridBarrier {
 public:
  WEFT_DEVICE explicit GridBarrier(const BlockExchange& exchange)
      : arrivals_(static_cast<unsigned*>(exchange.memory)) {}

  WEFT_DEVICE void wait() {
    expected_ += Gpu::grid_size().x;
    Gpu::block_barrier();
    if (Gpu::thread_index().x == 0) {
      Gpu::Atomics::fence();
      arrive();
      while (Gpu::Atomics::load(arrivals_) < expected_) {
      }
      Gpu::Atomics::fence();
    }
    Gpu::block_barrier();
  }

  // Each block's last call, by one thread. It says whether that block is the last, which resets the count.
  WEFT_DEVICE bool leave() {
    const bool last = arrive() + 1 == expected_ + Gpu::grid_size().x;
    if (last) Gpu::Atomics::store(arrivals_, 0U);
    return last;
  }

 private:
  WEFT_DEVICE unsigned arrive() { return Gpu::Atomics::update<AtomicOperation::add>(arrivals_, 1U); }

  unsigned* arrivals_;
  unsigned expected_ = 0;
};

}  // namespace WEFT_NAMESPACE::detail
