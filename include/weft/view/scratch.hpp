// The fast memory that a team has to itself, from which its kernel makes views.
#pragma once

#include "weft/base/error.hpp"
#include "weft/base/spaces.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

inline constexpr Index scratch_alignment = 16;

[[noreturn, gnu::cold, gnu::noinline]] WEFT_FUNCTION inline void fail_scratch(Index wanted, Index left) {
  fail(Message() << "scratch: " << wanted << " bytes are wanted, but " << left
                 << " are left of what set_scratch_size asked for");
}

}  // namespace detail

/// One level of a team's, or a member's, scratch memory. It is also the space of views made from it, and each
/// execution space names it as `scratch_memory_space`.
template <class Space>
class ScratchSpace {
 public:
  using execution_space = Space;
  using memory_space = typename Space::memory_space;

  ScratchSpace() = default;
  WEFT_FORCE_INLINE ScratchSpace(char* memory, Index bytes) : memory_(memory), bytes_(bytes) {}

  /// The next `bytes`, aligned to 16 or to `alignment`, a power of two. They are not initialised. Members
  /// that make the same calls get the same team memory. Aborts if too little is left.
  WEFT_FORCE_INLINE void* get_shmem(IndexLike auto bytes, Index alignment = detail::scratch_alignment) const {
    // The memory starts aligned to 16. So unless more is asked for, a fixed-size view has a constant offset.
    const bool plain = alignment <= detail::scratch_alignment;
    const Index address = plain ? 0 : static_cast<Index>(reinterpret_cast<std::uintptr_t>(memory_));
    const Index first = used_ + (-(address + used_) & ((plain ? detail::scratch_alignment : alignment) - 1));
    const auto wanted = static_cast<Index>(bytes);
    if (wanted < 0 || wanted > bytes_ - first) detail::fail_scratch(wanted, detail::max(bytes_ - first, 0));
    used_ = first + wanted;
    return memory_ + first;
  }

 private:
  char* memory_ = nullptr;
  Index bytes_ = 0;
  mutable Index used_ = 0;
};

}  // namespace WEFT_NAMESPACE
