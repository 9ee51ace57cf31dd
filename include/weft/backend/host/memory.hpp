// Allocates host memory.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "weft/base/integer.hpp"
#include "weft/base/spaces.hpp"

namespace WEFT_NAMESPACE::detail {

inline constexpr std::size_t cache_line_bytes = 64;

// Returns null if the memory cannot be had. The system may grant more than the machine has and kill the
// process when it is touched, so such a request is refused here.
inline void* allocate(HostSpace /*space*/, std::size_t bytes, std::size_t alignment = cache_line_bytes) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const bool large = bytes >= (std::size_t{4} << 20);
  if (large && bytes / page > static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES))) return nullptr;
  void* data = nullptr;
  if (posix_memalign(&data, alignment < cache_line_bytes ? cache_line_bytes : alignment, bytes) != 0) {
    return nullptr;
  }
#ifdef MADV_HUGEPAGE
  if (large) {
    const std::size_t skip = page - reinterpret_cast<std::uintptr_t>(data) % page;
    madvise(static_cast<char*>(data) + skip, (bytes - skip) / page * page, MADV_HUGEPAGE);  // only advice
  }
#endif
  return data;
}

inline void release(HostSpace /*space*/, void* data) noexcept { std::free(data); }

}  // namespace WEFT_NAMESPACE::detail
