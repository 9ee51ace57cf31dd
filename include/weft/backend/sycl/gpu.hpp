// SYCL's `Gpu`: a block is a work-group, and a warp is a sub-group. cuda/gpu.hpp says what each member does.
#pragma once

#include <sycl/ext/oneapi/work_group_static.hpp>

#include "weft/backend/gpu/portable_gpu.hpp"
#include "weft/backend/sycl/atomics.hpp"
#include "weft/backend/sycl/kernel.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T, class Tag>
inline oneapi::work_group_static<RawBytes<sizeof(T), alignof(T)>> sycl_local_variable;

struct Gpu : PortableGpu<Gpu> {
  using Runtime = GpuRuntime;
  using Atomics = SyclAtomics;
  using Space = Sycl;
  using Memory = SyclSpace;
  using LaneMask = std::conditional_t<sycl_sub_group_size == 64, std::uint64_t, unsigned>;

  static constexpr int warp_lanes = sycl_sub_group_size;
  static constexpr LaneMask whole_warp = ~std::uint64_t{0} >> (64 - warp_lanes);
  static constexpr Index most_blocks_x = INT32_MAX;
  static constexpr Index most_blocks_yz = 65535;
  static constexpr std::size_t most_argument_bytes = 992;  // every device takes 1,024, with the runtime's own
  static constexpr int least_resident_threads = 1024;
  static constexpr bool blocks_can_wait = false;

  static const GpuDevice& device() { return GpuRuntime::device(); }

  template <KernelStart Start = KernelStart::in_order, class Kernel, class... Bodies>
    requires(Start != KernelStart::cooperative)
  static void launch(const Sycl& space, std::string_view label, const GpuGrid& grid, const Kernel& kernel,
                     const Bodies&... bodies) {
    launch_kernel(space, label, grid, kernel, bodies...);
  }

  // SYCL tells nothing of a kernel's registers.
  template <class Kernel, class Body>
  static KernelNeeds needs_of(std::string_view /*label*/) {
    return {0, 0, std::min(Kernel::most_threads, device().threads_per_processor)};
  }

  static WEFT_DEVICE Dim3 thread_index() { return reversed(item().get_local_id()); }
  static WEFT_DEVICE Dim3 block_index() { return reversed(item().get_group().get_group_id()); }
  static WEFT_DEVICE Dim3 block_size() { return reversed(item().get_local_range()); }
  static WEFT_DEVICE Dim3 grid_size() { return reversed(item().get_group_range()); }

  template <class T, class Tag>
  static WEFT_DEVICE T& shared_variable() {
    return *reinterpret_cast<T*>(&sycl_local_variable<T, Tag>);
  }
  static WEFT_DEVICE void* dynamic_shared_memory() { return oneapi::get_work_group_scratch_memory(); }

  static WEFT_DEVICE void block_barrier() { sycl::group_barrier(item().get_group()); }

  // A mask always holds all of a sub-group, though the last one of a block may be short.
  static WEFT_DEVICE void warp_barrier(LaneMask /*mask*/ = whole_warp) {
    sycl::group_barrier(item().get_sub_group());
  }

  static WEFT_DEVICE unsigned shuffle(unsigned word, int source, LaneMask /*mask*/) {
    const sycl::sub_group warp = item().get_sub_group();
    const unsigned wanted = static_cast<unsigned>(source) % warp_lanes;
    return sycl::select_from_group(
        warp, word, wanted < warp.get_local_linear_range() ? wanted : warp.get_local_linear_id());
  }
  static WEFT_DEVICE unsigned shuffle_up(unsigned word, int distance, LaneMask mask) {
    return shuffle(word, lane() >= distance ? lane() - distance : lane(), mask);
  }
  static WEFT_DEVICE unsigned shuffle_down(unsigned word, int distance, LaneMask mask) {
    return shuffle(word, lane() + distance < warp_lanes ? lane() + distance : lane(), mask);
  }

  static WEFT_DEVICE LaneMask lanes_where(bool condition) {
    LaneMask lanes = 0;
    sycl::ext::oneapi::group_ballot(item().get_sub_group(), condition).extract_bits(lanes);
    return lanes;
  }

  // SYCL has no clock.
  template <class Word = unsigned long long>
  static WEFT_DEVICE std::uint64_t clock() {
    return Atomics::update<AtomicOperation::add>(&sycl_global_variable<Word>.get(), Word{1});
  }

 private:
  static WEFT_DEVICE sycl::nd_item<3> item() { return sycl::ext::oneapi::this_work_item::get_nd_item<3>(); }
  static WEFT_DEVICE int lane() { return static_cast<int>(item().get_sub_group().get_local_linear_id()); }

  template <class Triple>
  static WEFT_DEVICE Dim3 reversed(const Triple& sizes) {
    return dim3_of(sizes[2], sizes[1], sizes[0]);
  }
};

}  // namespace WEFT_NAMESPACE::detail
