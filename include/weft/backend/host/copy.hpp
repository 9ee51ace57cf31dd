// Copies and zeroes host bytes, each thread taking the part that it will later compute on.
#pragma once

#include <cstring>

#include "weft/backend/host/loops.hpp"
#include "weft/base/integer.hpp"

namespace WEFT_NAMESPACE::detail {

// One core moves this much in about the time that waking the others takes.
inline constexpr std::size_t serial_bytes_limit = std::size_t{64} << 10;

template <HostExecutionSpace Space>
void copy_bytes(const Space& space, void* to, const void* from, std::size_t bytes) {
  fork_threads(space, bytes > serial_bytes_limit, [=](int rank, int count) {
    const Interval share = share_of(static_cast<Index>(bytes), rank, count);
    std::memcpy(static_cast<char*>(to) + share.begin, static_cast<const char*>(from) + share.begin,
                static_cast<std::size_t>(share.size()));
  });
}

template <HostExecutionSpace Space>
void zero_bytes(const Space& space, void* to, std::size_t bytes) {
  fork_threads(space, bytes > serial_bytes_limit, [=](int rank, int count) {
    const Interval share = share_of(static_cast<Index>(bytes), rank, count);
    std::memset(static_cast<char*>(to) + share.begin, 0, static_cast<std::size_t>(share.size()));
  });
}

}  // namespace WEFT_NAMESPACE::detail
