// CUDA's atomic instructions, on words in global or shared memory. All are relaxed.
#pragma once

#include "weft/backend/host/atomics.hpp"

namespace WEFT_NAMESPACE::detail {

struct CudaAtomics {
  // The largest word that compare_exchange takes. nvcc 12.2 has none of 16 bytes.
#if __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204
  static constexpr std::size_t largest_word = 16;
#else
  static constexpr std::size_t largest_word = 8;
#endif

  // Whether `update` adds this floating-point type.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
  template <class T>
  static constexpr bool adds = std::is_same_v<T, float>;
#else
  template <class T>
  static constexpr bool adds = std::is_floating_point_v<T>;
#endif

  // These return the old word. `update` also takes integers of 4 and 8 bytes, with any operation but `other`.
  template <AtomicOperation Operation, class Word>
  static WEFT_DEVICE Word update(Word* place, Word operand) {
    using enum AtomicOperation;
    if constexpr (Operation == add) {
      return atomicAdd(place, operand);
    } else if constexpr (Operation == minimum || Operation == maximum) {
      return Operation == minimum ? atomicMin(place, operand) : atomicMax(place, operand);
    } else {
      return Operation == bit_and  ? atomicAnd(place, operand)
             : Operation == bit_or ? atomicOr(place, operand)
                                   : atomicXor(place, operand);
    }
  }

  template <class Word>
  static WEFT_DEVICE Word compare_exchange(Word* place, Word expected, Word desired) {
    return atomicCAS(place, expected, desired);
  }

  static WEFT_DEVICE unsigned exchange(unsigned* place, unsigned word) { return atomicExch(place, word); }

  // The bits of a value of one word.
  template <class T>
  static WEFT_DEVICE std::conditional_t<std::is_scalar_v<T>, T, WordOf<sizeof(T)>> load(const T* place) {
    if constexpr (std::is_scalar_v<T>) {
      return *static_cast<const volatile T*>(place);
    } else {
      unsigned long long word = 0;  // a load in C++ would read the struct through another type
      if constexpr (sizeof(T) == 1)
        asm volatile("ld.volatile.u8 %0, [%1];" : "=l"(word) : "l"(place) : "memory");
      if constexpr (sizeof(T) == 2)
        asm volatile("ld.volatile.u16 %0, [%1];" : "=l"(word) : "l"(place) : "memory");
      if constexpr (sizeof(T) == 4)
        asm volatile("ld.volatile.u32 %0, [%1];" : "=l"(word) : "l"(place) : "memory");
      if constexpr (sizeof(T) == 8)
        asm volatile("ld.volatile.u64 %0, [%1];" : "=l"(word) : "l"(place) : "memory");
      return static_cast<WordOf<sizeof(T)>>(word);
    }
  }

  template <class Word>
  static WEFT_DEVICE void store(Word* place, Word word) {
    *static_cast<volatile Word*>(place) = word;
  }

  // Two such words at a multiple of 16 bytes, in one access. Each is atomic by itself.
  static WEFT_DEVICE void load_two(const unsigned long long* place, unsigned long long (&words)[2]) {
    asm volatile("ld.volatile.v2.u64 {%0, %1}, [%2];"
                 : "=l"(words[0]), "=l"(words[1])
                 : "l"(place)
                 : "memory");
  }

  static WEFT_DEVICE void store_two(unsigned long long* place, const unsigned long long (&words)[2]) {
    asm volatile("st.volatile.v2.u64 [%0], {%1, %2};" ::"l"(place), "l"(words[0]), "l"(words[1]) : "memory");
  }

  // Orders this thread's accesses, as the whole GPU sees them.
  static WEFT_DEVICE void fence() { __threadfence(); }

  // Each file that nvcc compiles has its own, unless it is built for separate compilation.
  static __device__ unsigned* locks() {
    static unsigned all[atomic_lock_count];
    return all;
  }
};

}  // namespace WEFT_NAMESPACE::detail
