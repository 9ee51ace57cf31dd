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

// The exchange starts with counters, which each kernel leaves at zero, and with what it tells the next
// kernel.
inline constexpr std::size_t exchange_header_bytes = 512;

// Each block has two slots, which its rounds take in turn. No block can be two rounds ahead, as it hears from
// all the others in each.
template <class Slot>
WEFT_DEVICE Slot* exchange_slots(const BlockExchange& exchange) {
  static_assert(exchange_header_bytes + 2 * sizeof(Slot) * GpuKernels::most_exchanging_blocks <=
                GpuKernels::exchange_bytes);
  return reinterpret_cast<Slot*>(static_cast<char*>(exchange.memory) + exchange_header_bytes);
}

// A PublishedValue whose words travel in pairs, which halves the requests of those who poll it.
template <class Value, class Atomics = Gpu::Atomics>
struct alignas(16) PublishedPairs {
  static_assert(sizeof(Value) % 8 == 0);
  using Words = Array<unsigned, sizeof(Value) / 4>;
  static_assert(sizeof(Words) == sizeof(Value));  // nvcc 12.2 does not instantiate a type for a bit cast
  unsigned long long words[sizeof(Value) / 4];

  WEFT_DEVICE void publish(const Value& value, unsigned round) {
    const auto own = __builtin_bit_cast(Words, value);
    const unsigned long long mark = static_cast<unsigned long long>(round) << 32;
    WEFT_UNROLL
    for (unsigned k = 0; k < sizeof(Value) / 4; k += 2)
      Atomics::store_two(words + k, {mark | own[k], mark | own[k + 1]});
  }

  WEFT_DEVICE bool read(Value& value, unsigned round) const {
    Words own;
    bool complete = true;
    WEFT_UNROLL
    for (unsigned k = 0; k < sizeof(Value) / 4; k += 2) {
      unsigned long long two[2];
      Atomics::load_two(words + k, two);
      complete &=
          static_cast<unsigned>(two[0] >> 32) == round && static_cast<unsigned>(two[1] >> 32) == round;
      own[k] = static_cast<unsigned>(two[0]);
      own[k + 1] = static_cast<unsigned>(two[1]);
    }
    value = __builtin_bit_cast(Value, own);
    return complete;
  }
};

template <class Atomics>
concept MovesPairs = requires { &Atomics::load_two; };

template <class Value>
using Exchanged = std::conditional_t<MovesPairs<Gpu::Atomics> && sizeof(Value) % 8 == 0,
                                     PublishedPairs<Value>, PublishedValue<Value, 8>>;

// A slot with a value for each of `Width` lanes.
template <class Value, int Width>
WEFT_DEVICE auto& exchanged(const BlockExchange& exchange, unsigned round, unsigned block, int lane) {
  return exchange_slots<Array<Exchanged<Value>, Width>>(exchange)[2 * block + round % 2][lane];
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
