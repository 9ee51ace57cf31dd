// Multiplies or solves with small triangles on the GPU: the triangle in shared memory, and b in registers.
#pragma once

#include "weft/backend/gpu/blocks.hpp"
#include "weft/backend/gpu/warp.hpp"
#include "weft/tile/triangles.hpp"

namespace WEFT_NAMESPACE::detail {

// Eight lanes share a column, and take its rows in turn. So a warp reads whole sectors in either layout.
template <bool Solves, class T>
struct CudaTriangle {
  static constexpr int threads = 256;
  static constexpr int lanes = 8;
  static constexpr int columns = threads / lanes;
  static constexpr int size = sizeof(T) <= 8 ? 64 : 32;
  static constexpr int slots = size / lanes;
  static constexpr int pitch = size + 1;

  Triangles<T> all;
  Index column_blocks;

  WEFT_DEVICE void operator()(const GpuBlock& block) const {
    const Triangles<T> job = all.block(block.rank / column_blocks, size);
    const Index j = block.rank % column_blocks * columns + Gpu::thread_index().x / lanes;
    const int lane = Gpu::thread_index().x % lanes;
    const int rows = j < job.b.columns ? static_cast<int>(job.a.rows) : 0;
    T x[slots];
    WEFT_UNROLL
    for (int s = 0; s < slots; ++s) x[s] = s * lanes + lane < rows ? job.b(s * lanes + lane, j) : T{};
    T* const a = static_cast<T*>(block.scratch);
    stage(job, a);
    WEFT_UNROLL
    for (int s = 0; s < slots; ++s) x[s] = job.alpha * x[s];

    WEFT_UNROLL
    for (int turn = 0; turn < slots; ++turn) {
      const int slot = Solves ? turn : slots - 1 - turn;
      WEFT_UNROLL_BY(4)
      for (int k = 0; k < lanes; ++k) {
        const int owner = Solves ? k : lanes - 1 - k;
        const T* const column = a + (slot * lanes + owner) * pitch;
        const T before = shuffle(x[slot], static_cast<int>(Gpu::thread_index().x) - lane + owner);
        const T after = job.unit ? before : column[slot * lanes + owner] * before;
        const T factor = Solves ? -after : before;
        if (lane == owner) x[slot] = after;
        WEFT_UNROLL
        for (int s = 0; s < slots; ++s) {
          if (s > slot || (s == slot && lane > owner)) x[s] += column[s * lanes + lane] * factor;
        }
      }
    }

    WEFT_UNROLL
    for (int s = 0; s < slots; ++s) {
      if (s * lanes + lane < rows) job.b(s * lanes + lane, j) = x[s];
    }
  }

  // By columns, with zeros beyond the edge. A solve gets the diagonal's reciprocals.
  static WEFT_DEVICE void stage(const Triangles<T>& job, T* a) {
    constexpr int loads = size * size / threads;
    const bool down = ::llabs(job.a.row_stride) <= ::llabs(job.a.column_stride);
    const int along = Gpu::thread_index().x % size;
    T loaded[loads];
    WEFT_UNROLL
    for (int u = 0; u < loads; ++u) {
      const int across = Gpu::thread_index().x / size + u * (threads / size);
      const int i = down ? along : across;
      const int p = down ? across : along;
      loaded[u] = i < job.a.rows && p + int{job.unit} <= i ? job.a(i, p) : T{};
    }
    WEFT_UNROLL
    for (int u = 0; u < loads; ++u) {
      const int across = Gpu::thread_index().x / size + u * (threads / size);
      a[down ? across * pitch + along : along * pitch + across] =
          job.a.conjugated ? weft::conj(loaded[u]) : loaded[u];
    }
    Gpu::block_barrier();
    if constexpr (Solves) {
      if (!job.unit && Gpu::thread_index().x < job.a.rows)
        a[Gpu::thread_index().x * (pitch + 1)] = T{1} / a[Gpu::thread_index().x * (pitch + 1)];
      Gpu::block_barrier();
    }
  }
};

template <class T>
Index triangle_size(const Gpu::Space& /*space*/, Index /*columns*/) {
  return CudaTriangle<true, T>::size;
}

template <bool Solves, class T>
void launch_triangles(const Gpu::Space& space, std::string_view label, const Triangles<T>& job) {
  using Kernel = CudaTriangle<Solves, T>;
  const Index column_blocks = ceil_div(job.b.columns, Kernel::columns);
  launch_blocks<Kernel::threads, 2>(space, label,
                                    {column_blocks * ceil_div(job.a.rows, Kernel::size),
                                     {Kernel::threads},
                                     Kernel::size * Kernel::pitch * sizeof(T)},
                                    Kernel{job, column_blocks});
}

}  // namespace WEFT_NAMESPACE::detail
