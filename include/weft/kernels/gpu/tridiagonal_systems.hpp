// Tridiagonal systems on the GPU, when there are too few for one thread each: a warp takes each one.
#pragma once

#include "weft/backend/gpu/blocks.hpp"
#include "weft/backend/gpu/warp.hpp"
#include "weft/kernels/generic/batched_systems.hpp"

namespace WEFT_NAMESPACE::detail {

// The `Sweep` of generic/tridiagonal.hpp for a block of one warp. Each lane loads and stores one row in a
// warp's width, which leaves only the recurrence itself to be run in turn.
struct WarpSweep {
  template <class... Arguments>
  WEFT_FORCE_INLINE static void run([[maybe_unused]] const Arguments&... arguments) {
    WEFT_IF_DEVICE(run_in_lanes(arguments...);)
  }

  WEFT_FORCE_INLINE static int first_status(int status) {
    WEFT_IF_DEVICE(status = least_in_size(status);)
    return status;
  }

 private:
  template <class Load, class Prepare, class Step, class Store>
  static WEFT_DEVICE void run_in_lanes(int count, const Load& load, const Prepare& prepare, const Step& step,
                                       const Store& store) {
    constexpr int lanes = Gpu::warp_lanes;
    const int lane = static_cast<int>(Gpu::thread_index().x);
    const auto load_from = [&](int first) { return load(first + lane < count ? first + lane : count - 1); };
    auto coming = load_from(0);
    for (int first = 0; first < count; first += lanes) {
      const auto own = prepare(coming);
      if (first + lanes < count) coming = load_from(first + lanes);
      const int size = count - first < lanes ? count - first : lanes;
      decltype(step(own)) kept{};
      auto row = shuffle(own, 0);
      WEFT_UNROLL_BY(4)
      for (int e = 0; e < size; ++e) {
        const auto next = shuffle(own, e + 1);
        const auto result = step(row);
        if (e == lane) kept = result;
        row = next;
      }
      Gpu::warp_barrier();
      if (lane < size) store(first + lane, kept);
    }
    Gpu::warp_barrier();
  }

  // Of those that are not 0. The last bit of a code is the sign.
  static WEFT_DEVICE int least_in_size(int status) {
    const unsigned own =
        status == 0 ? ~0U : 2 * static_cast<unsigned>(std::abs(status)) + (status < 0 ? 1 : 0);
    const unsigned least = ~Gpu::warp_maximum(~own);
    return least == ~0U ? 0 : static_cast<int>(least / 2) * (least % 2 == 0 ? 1 : -1);
  }
};

template <class Job>
struct WarpTridiagonals {
  Job job;

  WEFT_DEVICE void operator()(const GpuBlock& block) const { job.template sweep<WarpSweep>(block.rank); }
};

}  // namespace WEFT_NAMESPACE::detail
