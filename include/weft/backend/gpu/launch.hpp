// Launches a kernel whose bodies have any size. Those too large to be its arguments go through GPU memory.
#pragma once

#include <cstring>

#include "weft/backend/gpu/gpu.hpp"
#include "weft/backend/gpu/grid.hpp"
#include "weft/backend/gpu/memory.hpp"

namespace WEFT_NAMESPACE::detail {

template <class... Arguments>
inline constexpr bool fit_as_arguments =
    ((sizeof(Arguments) + alignof(Arguments) - 1) + ...) <= Gpu::most_argument_bytes;

template <class Kernel>
struct BodiesInMemory : Kernel {
  template <class... Bodies>
  WEFT_DEVICE void operator()(const Bodies* __restrict... bodies) const {
    Kernel::operator()(*bodies...);
  }
};

struct StoreWords {
  static constexpr int most_threads = 128;
  static constexpr int least_blocks = 0;

  std::uint64_t* to;

  template <std::size_t Count>
  WEFT_DEVICE void operator()(const Array<std::uint64_t, Count>& words) const {
    const unsigned i = Gpu::block_index().x * most_threads + Gpu::thread_index().x;
    if (i < Count) to[i] = words[i];
  }
};

// Kernels carry the bytes, as a stream that is being captured would keep the host's address for a copy.
template <std::size_t Bytes>
void store_bytes(const Gpu::Space& space, std::string_view label, std::uint64_t* to, const void* from) {
  constexpr std::size_t most = Gpu::most_argument_bytes / 8 * 8 - 64;
  if constexpr (Bytes <= most) {
    Array<std::uint64_t, (Bytes + 7) / 8> words{};
    std::memcpy(words.data(), from, Bytes);
    Gpu::launch(
        space, label,
        {dim3_of(ceil_div(Index{words.size()}, StoreWords::most_threads)), {StoreWords::most_threads}},
        StoreWords{to}, words);
  } else {
    constexpr std::size_t last = (Bytes - 1) / most * most;
    for (std::size_t done = 0; done < last; done += most)
      store_bytes<most>(space, label, to + done / 8, static_cast<const char*>(from) + done);
    store_bytes<Bytes - last>(space, label, to + last / 8, static_cast<const char*>(from) + last);
  }
}

// A body's bytes in GPU memory, for the launches that are queued while this lives.
template <class Body>
class StoredBody {
 public:
  StoredBody(const Gpu::Space& space, std::string_view label, const Body& body)
      : room_(space, sizeof(Body) + alignof(Body) + 8) {
    store_bytes<sizeof(Body)>(space, label, static_cast<std::uint64_t*>(place()), __builtin_addressof(body));
  }

  const Body* get() const { return static_cast<const Body*>(place()); }

 private:
  void* place() const {
    return room_.template as<char>() +
           (-reinterpret_cast<std::uintptr_t>(room_.template as<char>()) % alignof(Body));
  }

  Workspace<Gpu::Memory> room_;
};

template <KernelStart Start = KernelStart::in_order, class Kernel, class... Bodies>
void launch_on_gpu(const Gpu::Space& space, std::string_view label, const GpuGrid& grid, const Kernel& kernel,
                   const Bodies&... bodies) {
  if constexpr (fit_as_arguments<Kernel, Bodies...>) {
    Gpu::launch<Start>(space, label, grid, kernel, bodies...);
  } else {
    Gpu::launch(space, label, grid, BodiesInMemory<Kernel>{kernel},
                StoredBody<Bodies>(space, label, bodies).get()...);
  }
}

// Those of the kernel that launch_on_gpu would start.
template <class Kernel, class Body>
KernelNeeds needs_on_gpu(std::string_view label) {
  if constexpr (fit_as_arguments<Kernel, Body>) {
    return Gpu::needs_of<Kernel, Body>(label);
  } else {
    return Gpu::needs_of<BodiesInMemory<Kernel>, const Body*>(label);
  }
}

}  // namespace WEFT_NAMESPACE::detail
