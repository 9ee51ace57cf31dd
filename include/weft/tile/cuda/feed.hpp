// Copies blocks of one operand from global to shared memory, without waiting for them.
#pragma once

#include "weft/tile/matrix.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T>
inline constexpr bool copies_async =
#if __CUDA_ARCH__ >= 800
    sizeof(T) >= 4;
#else
    false;
#endif

WEFT_DEVICE unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

// Copies 16 aligned bytes if `wanted`.
template <class T>
WEFT_DEVICE void start_wide_copy(T* to, const T* from, bool wanted) {
  if constexpr (copies_async<T>) {
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0; @p cp.async.cg.shared.global [%0], [%1], 16; }"
                 :
                 : "r"(shared_address(to)), "l"(from), "r"(int{wanted})
                 : "memory");
  } else if (wanted) {
    *reinterpret_cast<uint4*>(to) = *reinterpret_cast<const uint4*>(from);
  }
}

// Copies one element if `present`, and else writes a zero.
template <class T>
WEFT_DEVICE void start_copy(T* to, const T* from, bool present) {
  if constexpr (copies_async<T>) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;"
                 :
                 : "r"(shared_address(to)), "l"(from), "n"(sizeof(T)), "r"(present ? int{sizeof(T)} : 0)
                 : "memory");
  } else {
    *to = present ? *from : T{};
  }
}

// Closes a group of copies.
template <class T>
WEFT_DEVICE void commit_copies() {
  if constexpr (copies_async<T>) asm volatile("cp.async.commit_group;" ::: "memory");
}

// Waits until all threads' groups have arrived, but for the latest Pending.
template <class T, int Pending>
WEFT_DEVICE void wait_for_copies() {
  if constexpr (copies_async<T>) asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
  __syncthreads();
}

// A block of Outer × Depth in shared memory. It keeps the operand's grain: along the outer index if Left.
template <class T, int Outer, int Depth, bool Left>
struct SharedBlock {
  static constexpr int along = Left ? Outer : Depth;
  static constexpr int across = Left ? Depth : Outer;
  // The padding puts the lanes of an atom's load in different banks, and keeps lines aligned.
  static constexpr int pitch = along + (Left ? 32 / int{sizeof(T)} : larger(4, 16 / sizeof(T)));
  static constexpr int size = pitch * across;

  static WEFT_DEVICE int at(int outer, int depth) {
    return Left ? depth * pitch + outer : outer * pitch + depth;
  }
};

// Walks along the depth of an operand that has at most Outer rows. Depths beyond the end read as zero. Rows
// beyond the end may hold anything: they meet only sums that nobody visits.
template <class T, int Outer, int Depth, int Threads, bool Left>
class Feed {
 public:
  using Block = SharedBlock<T, Outer, Depth, Left>;

  WEFT_DEVICE explicit Feed(const Matrix<const T, Left>& operand)
      : next_(operand.data),
        stride_along_(Left ? operand.row_stride : operand.column_stride),
        stride_across_(Left ? operand.column_stride : operand.row_stride),
        rows_(static_cast<int>(operand.rows)),
        wide_(stride_along_ == 1 && stride_across_ % width == 0 && (!Left || rows_ % width == 0) &&
              reinterpret_cast<std::uintptr_t>(next_) % 16 == 0) {}

  // Starts to copy the next block, of which `depth` lies inside the operand.
  WEFT_DEVICE void stage(T* block, int depth) {
    if (wide_ && depth == Depth) {
      constexpr int threads_along = Block::along / width;
      constexpr int lines = Threads / threads_along;
      const int along = threadIdx.x % threads_along * width;
      const int line = threadIdx.x / threads_along;
      const T* from = next_ + along + line * stride_across_;
      WEFT_UNROLL
      for (int done = 0; done < Block::across; done += lines, from += lines * stride_across_) {
        const bool in_block = Block::across % lines == 0 || line + done < Block::across;
        start_wide_copy(block + (line + done) * Block::pitch + along, from,
                        in_block && (Left ? along : line + done) < rows_);
      }
    } else {
      constexpr int lines = Threads / Block::along;
      static_assert(lines * Block::along == Threads && Block::across % lines == 0);
      const int along = threadIdx.x % Block::along;
      const int line = threadIdx.x / Block::along;
      const int lines_left = along < (Left ? rows_ : depth) ? (Left ? depth : rows_) - line : 0;
      const T* from = next_ + along * stride_along_ + line * stride_across_;
      WEFT_UNROLL_BY(4)
      for (int done = 0; done < Block::across; done += lines, from += lines * stride_across_) {
        start_copy(block + (line + done) * Block::pitch + along, from, done < lines_left);
      }
    }
    next_ += Depth * (Left ? stride_across_ : stride_along_);
  }

 private:
  static constexpr int width = 16 / sizeof(T);

  const T* next_;
  Index stride_along_;
  Index stride_across_;
  int rows_;
  bool wide_;
};

}  // namespace WEFT_NAMESPACE::detail
