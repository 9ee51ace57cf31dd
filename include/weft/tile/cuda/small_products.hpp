// Many small products on the GPU. A warp loads an atom's operands straight from global memory: they fill
// whole sectors in either layout, and the L1 cache does the little sharing that there is.
#pragma once

#include "weft/backend/gpu/blocks.hpp"
#include "weft/tile/cuda/atoms.hpp"
#include "weft/tile/cuda/tuning.hpp"
#include "weft/tile/packet.hpp"
#include "weft/tile/small_products.hpp"

namespace WEFT_NAMESPACE::detail {

// One warp's piece of a result: 16 rows and Columns columns. It loads Turns atoms' depth at once.
template <bool Tensor, int Columns, int Turns, class T>
WEFT_DEVICE void multiply_warp_piece(const SmallProducts<T>& job, unsigned piece, int lane) {
  using Atom = AtomFor<Real<T>, Tensor, 4>;
  using Value = typename Atom::Value;
  constexpr int atoms = Columns / 8;
  const int rows = static_cast<int>(job.a.rows);
  const int columns = static_cast<int>(job.b.columns);
  const int depth = static_cast<int>(job.a.columns);
  const auto down = static_cast<unsigned>(rows + 15) / 16;
  const int top = static_cast<int>(piece % down * 16);
  const int left = static_cast<int>(piece / down * Columns);

  Value sums[atoms][reals_in<T>][4] = {};
#pragma unroll 1
  for (int first = 0; first < depth; first += Turns * Atom::depth) {
    T a[Turns][Atom::a_count];
    T b[Turns][atoms][Atom::b_count];
    WEFT_UNROLL
    for (int turn = 0; turn < Turns; ++turn) {
      WEFT_UNROLL
      for (int e = 0; e < Atom::a_count; ++e) {
        const int i = top + Atom::a_lane_offset(lane).outer + Atom::a_offset(e).outer;
        const int p = first + turn * Atom::depth + Atom::a_lane_offset(lane).depth + Atom::a_offset(e).depth;
        a[turn][e] = i < rows && p < depth ? job.a(i, p) : T{};
      }
      WEFT_UNROLL
      for (int e = 0; e < atoms * Atom::b_count; ++e) {
        const AtomOffset at = Atom::b_offset(e % Atom::b_count);
        const int j = left + e / Atom::b_count * 8 + Atom::b_lane_offset(lane).outer + at.outer;
        const int p = first + turn * Atom::depth + Atom::b_lane_offset(lane).depth + at.depth;
        b[turn][e / Atom::b_count][e % Atom::b_count] = j < columns && p < depth ? job.b(p, j) : T{};
      }
    }
    WEFT_UNROLL
    for (int e = 0; e < Turns * atoms; ++e) {
      add_atom<Atom>(sums[e % atoms], AtomOperand<Value, Atom::a_count>(a[e / atoms], job.a.conjugated),
                     AtomOperand<Value, Atom::b_count>(b[e / atoms][e % atoms], job.b.conjugated));
    }
  }

  WEFT_UNROLL
  for (int e = 0; e < atoms * 4; ++e) {
    const int i = top + lane / 4 + e % 4 / 2 * 8;
    const int j = left + e / 4 * 8 + lane % 4 * 2 + e % 2;
    if (i < rows && j < columns) job.finish(i, j, atom_sum<T>(sums[e / 4], e % 4));
  }
}

// Whether multiply_warp_pairs can take this product.
template <class T>
WEFT_FORCE_INLINE bool lies_in_pairs(const SmallProducts<T>& job) {
  return columns_are_packets(job.a) && columns_are_packets(job.b) && columns_are_packets(job.out);
}

// Two neighbours in an operand. Nothing in a batch's kernel writes those, so that load need not be kept in
// order with other accesses, which saves registers.
template <bool InBatch>
WEFT_DEVICE Packet<double, 2> load_operand_pair(const double* first) {
  if constexpr (InBatch) {
    return Gpu::load_constant_pair<Packet<double, 2>>(first);
  } else {
    return Packet<double, 2>::load<false>(first);
  }
}

// The same piece of doubles, with half as many accesses. An atom does not mind which rows and depths its
// lanes hold, so each lane takes two neighbours. A team's matrices, unlike a batch's, may be in shared
// memory.
template <int Columns, int Turns, bool InBatch>
WEFT_DEVICE void multiply_warp_pairs(const SmallProducts<double>& job, unsigned piece, int lane) {
#if __CUDA_ARCH__ >= 800
  using Pair = Packet<double, 2>;
  constexpr int atoms = Columns / 8;
  const int rows = static_cast<int>(job.a.rows);
  const int columns = static_cast<int>(job.b.columns);
  const int depth = static_cast<int>(job.a.columns);
  const auto down = static_cast<unsigned>(rows + 15) / 16;
  const int i = static_cast<int>(piece % down * 16) + lane / 4 * 2;
  const int left = static_cast<int>(piece / down * Columns);

  double sums[atoms][4] = {};
#pragma unroll 1
  for (int first = 0; first < depth; first += Turns * 4) {
    Pair a[Turns];
    Pair b[Turns / 2][atoms];
    WEFT_UNROLL
    for (int turn = 0; turn < Turns; ++turn) {
      const int p = first + turn / 2 * 8 + lane % 4 * 2 + turn % 2;
      a[turn] = i < rows && p < depth ? load_operand_pair<InBatch>(job.a.data + i + p * job.a.column_stride)
                                      : Pair{};
      WEFT_UNROLL
      for (int e = 0; e < atoms && turn % 2 == 0; ++e) {
        const int j = left + e * 8 + lane / 4;
        b[turn / 2][e] = j < columns && p < depth
                             ? load_operand_pair<InBatch>(job.b.data + p + j * job.b.column_stride)
                             : Pair{};
      }
    }
    WEFT_UNROLL
    for (int e = 0; e < Turns * atoms; ++e) {
      const int turn = e / atoms;
      TensorAtom<4>::multiply_add(sums[e % atoms], a[turn].elements, {b[turn / 2][e % atoms][turn % 2]});
    }
  }

  WEFT_UNROLL
  for (int e = 0; e < atoms * 2; ++e) {
    const int j = left + e / 2 * 8 + lane % 4 * 2 + e % 2;
    if (i >= rows || j >= columns) continue;
    double* const out = job.out.data + i + j * job.out.column_stride;
    Pair values{job.alpha * sums[e / 2][e % 2], job.alpha * sums[e / 2][e % 2 + 2]};
    if (job.beta != 0) {
      const Pair old = Pair::load<InBatch>(out);
      values = {values[0] + job.beta * old[0], values[1] + job.beta * old[1]};
    }
    values.store<InBatch>(out);
  }
#else
  multiply_warp_piece<true, Columns, Turns>(job, piece, lane);
#endif
}

// Asks the L2 cache for a contiguous matrix, as thread `place` of `threads`. A warp's later turns then wait
// for that and not for memory, which gains a tenth or more from 20×20 on. It does nothing to shared memory.
template <class T>
WEFT_DEVICE void prefetch_matrix(const Matrix<const T, true>& matrix, unsigned place, unsigned threads) {
  constexpr unsigned line = 128;
  const auto bytes = static_cast<unsigned>(matrix.rows * matrix.columns * sizeof(T));
#pragma unroll 1
  for (unsigned at = place * line; at < bytes; at += threads * line)
    Gpu::prefetch(address_of(matrix.data) + at);
}

// A team's product, if its threads fill whole warps and the tensor cores take its type. Says whether it ran.
template <class T>
WEFT_DEVICE bool multiply_by_warps([[maybe_unused]] const SmallProducts<T>& job) {
  if constexpr (std::is_same_v<Real<T>, double>) {
    const unsigned thread = Gpu::thread_index().y * Gpu::block_size().x + Gpu::thread_index().x;
    const unsigned threads = Gpu::block_size().x * Gpu::block_size().y;
    if (threads % Gpu::warp_lanes != 0) return false;
    const auto pieces = static_cast<unsigned>((job.a.rows + 15) / 16 * ((job.b.columns + 15) / 16));
    const auto lane = static_cast<int>(thread % Gpu::warp_lanes);
    prefetch_matrix(job.a, thread, threads);
    prefetch_matrix(job.b, thread, threads);
    Gpu::warp_barrier();
    for (unsigned piece = thread / Gpu::warp_lanes; piece < pieces; piece += threads / Gpu::warp_lanes) {
      if constexpr (!is_complex<T>) {
        if (lies_in_pairs(job)) {
          multiply_warp_pairs<16, 4, false>(job, piece, lane);
          continue;
        }
      }
      multiply_warp_piece<true, 16, is_complex<T> ? 4 : 2>(job, piece, lane);
    }
    Gpu::warp_barrier();
    return true;
  } else {
    return false;
  }
}

template <class T, bool Tensor, int Columns, int Turns, bool Pairs>
struct WarpProducts {
  static constexpr int warps = 4;

  SmallProducts<T> all;
  unsigned pieces;

  WEFT_DEVICE void operator()(const GpuBlock& block) const {
    const Index warp = block.rank * warps + Gpu::thread_index().x / Gpu::warp_lanes;
    const Index batch = pieces == 1 ? warp : warp / pieces;
    if (batch >= all.batches.count) return;
    const auto piece = static_cast<unsigned>(warp - batch * pieces);
    const int lane = Gpu::thread_index().x % Gpu::warp_lanes;
    const SmallProducts<T> job = all.one(batch);
    if constexpr (Pairs) {
      multiply_warp_pairs<Columns, Turns, true>(job, piece, lane);
    } else {
      if constexpr (Columns > 8) {
        prefetch_matrix(job.a, piece * Gpu::warp_lanes + lane, pieces * Gpu::warp_lanes);
        prefetch_matrix(job.b, piece * Gpu::warp_lanes + lane, pieces * Gpu::warp_lanes);
      }
      multiply_warp_piece<Tensor, Columns, Turns>(job, piece, lane);
    }
  }
};

template <bool Tensor, int Columns, int Turns, int Blocks, bool Pairs = false, class T>
void launch_warp_products(const Gpu::Space& space, std::string_view label, const SmallProducts<T>& job) {
  using Kernel = WarpProducts<T, Tensor, Columns, Turns, Pairs>;
  const Kernel kernel{job,
                      static_cast<unsigned>(ceil_div(job.a.rows, 16) * ceil_div(job.b.columns, Columns))};
  const Index blocks = ceil_div(job.batches.count * kernel.pieces, Kernel::warps);
  launch_blocks<Kernel::warps * Gpu::warp_lanes, Blocks>(space, label,
                                                         {blocks, {Kernel::warps * Gpu::warp_lanes}}, kernel);
}

template <bool Tensor, class T>
void launch_best_warps(const Gpu::Space& space, std::string_view label, const SmallProducts<T>& job) {
  if (job.b.columns <= 8) return launch_warp_products<Tensor, 8, 2, 4>(space, label, job);
  if constexpr (std::is_same_v<T, double>) {
    const bool even_steps = (job.batches.a_step | job.batches.b_step | job.batches.out_step) % 2 == 0;
    if (job.b.columns > 24 && even_steps && lies_in_pairs(job))
      return launch_warp_products<Tensor, 16, 4, 7, true>(space, label, job);
  }
  if constexpr (!is_complex<T>) {
    if (job.b.columns > 28) return launch_warp_products<Tensor, 32, 4, 4>(space, label, job);
  }
  launch_warp_products<Tensor, 16, 2, is_complex<T> ? 4 : 8>(space, label, job);
}

// The choice of atoms is that of launch_tiles.
template <class T>
void launch_small_products(const Gpu::Space& space, std::string_view label, const SmallProducts<T>& job) {
  if constexpr (std::is_same_v<Real<T>, float>) {
    if (sums_floats_as_doubles(Gpu::device().capability)) return launch_best_warps<true>(space, label, job);
  }
  launch_best_warps<std::is_same_v<Real<T>, double>>(space, label, job);
}

}  // namespace WEFT_NAMESPACE::detail
