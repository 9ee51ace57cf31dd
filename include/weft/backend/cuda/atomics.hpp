// Atomic updates on the GPU.
#pragma once

#include <cstring>

#include "weft/backend/host/atomics.hpp"

namespace WEFT_NAMESPACE::detail {

template <class To, class From>
WEFT_DEVICE To same_bits_as(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

struct alignas(16) DoubleWord {
  unsigned long long low;
  unsigned long long high;

  WEFT_DEVICE bool operator==(const DoubleWord& other) const {
    return low == other.low && high == other.high;
  }
};

// nvcc 12.2 has no 16-byte atomicCAS.
template <class T>
inline constexpr bool swaps_on_device = alignof(T) == sizeof(T) && (sizeof(T) == 4 || sizeof(T) == 8
#if __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204
                                                                    || sizeof(T) == 16
#endif
                                                                   );

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
template <class T>
inline constexpr bool adds_on_device = std::is_same_v<T, float>;
#else
template <class T>
inline constexpr bool adds_on_device = std::is_floating_point_v<T>;
#endif

// Each file that nvcc compiles has its own locks, unless it is built for separate compilation.
__device__ inline unsigned& device_lock_for(const void* address) {
  static unsigned locks[atomic_lock_count];
  return locks[reinterpret_cast<std::uintptr_t>(address) % atomic_lock_count];
}

// Each of a warp's threads finishes inside the loop, so none waits for a lock that a stalled neighbour holds.
template <class T, class Update>
WEFT_DEVICE T update_under_lock(T* place, const Update& update) {
  unsigned& lock = device_lock_for(place);
  T old;
  for (bool done = false; !done;) {
    if (atomicExch(&lock, 1) != 0) continue;
    __threadfence();
    old = *place;
    *place = update(old);
    __threadfence();
    atomicExch(&lock, 0);
    done = true;
  }
  return old;
}

template <AtomicOperation Operation, class T, class Update>
WEFT_DEVICE T update_on_device(T* place, [[maybe_unused]] const T& operand,
                               [[maybe_unused]] const Update& update) {
  using enum AtomicOperation;
  if constexpr (adds_on_device<T> && Operation == add) {
    return atomicAdd(place, operand);
  } else if constexpr (std::is_integral_v<T> && swaps_on_device<T> && Operation != other) {
    using Word = WordOf<sizeof(T)>;
    using Ordered = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<Word>, Word>;
    const auto as_word = [&](auto call) {
      return static_cast<T>(call(reinterpret_cast<Word*>(place), static_cast<Word>(operand)));
    };
    if constexpr (Operation == minimum) {
      return atomicMin(reinterpret_cast<Ordered*>(place), static_cast<Ordered>(operand));
    } else if constexpr (Operation == maximum) {
      return atomicMax(reinterpret_cast<Ordered*>(place), static_cast<Ordered>(operand));
    } else {
      return as_word([](Word* word, Word value) {
        return Operation == add       ? atomicAdd(word, value)
               : Operation == bit_and ? atomicAnd(word, value)
               : Operation == bit_or  ? atomicOr(word, value)
                                      : atomicXor(word, value);
      });
    }
  } else if constexpr (swaps_on_device<T>) {
    using Word = std::conditional_t<sizeof(T) == 16, DoubleWord, WordOf<sizeof(T)>>;
    auto* const word = reinterpret_cast<Word*>(place);
    for (Word old = atomicCAS(word, Word{}, Word{});;) {
      const Word next = same_bits_as<Word>(update(same_bits_as<T>(old)));
      const Word found = next == old ? old : atomicCAS(word, old, next);
      if (found == old) return same_bits_as<T>(old);
      old = found;
    }
  } else {
    return update_under_lock(place, update);
  }
}

template <class T>
WEFT_DEVICE T load_on_device(const T* place) {
  if constexpr (is_one_word<T> && std::is_scalar_v<T>) {
    return *static_cast<const volatile T*>(place);
  } else if constexpr (is_one_word<T>) {
    unsigned long long word = 0;  // a load in C++ would read the struct through another type
    if constexpr (sizeof(T) == 1)
      asm volatile("ld.volatile.u8 %0, [%1];" : "=l"(word) : "l"(place) : "memory");
    if constexpr (sizeof(T) == 2)
      asm volatile("ld.volatile.u16 %0, [%1];" : "=l"(word) : "l"(place) : "memory");
    if constexpr (sizeof(T) == 4)
      asm volatile("ld.volatile.u32 %0, [%1];" : "=l"(word) : "l"(place) : "memory");
    if constexpr (sizeof(T) == 8)
      asm volatile("ld.volatile.u64 %0, [%1];" : "=l"(word) : "l"(place) : "memory");
    return same_bits_as<T>(static_cast<WordOf<sizeof(T)>>(word));
  } else {
    return update_on_device<AtomicOperation::other>(const_cast<T*>(place), T{},
                                                    [](const T& old) { return old; });
  }
}

WEFT_DEVICE void fence_on_device() { __threadfence(); }

}  // namespace WEFT_NAMESPACE::detail
