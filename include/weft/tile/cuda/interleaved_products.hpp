// Many small products on the GPU whose batch index is the contiguous one. Neighbouring threads take
// neighbouring products, so every access to memory is a run of them and nothing is transposed.
#pragma once

#include "weft/backend/gpu/blocks.hpp"
#include "weft/tile/cuda/loader.hpp"
#include "weft/tile/cuda/tuning.hpp"
#include "weft/tile/small_products.hpp"

namespace WEFT_NAMESPACE::detail {

// A block takes one piece after another: a square of the results of a run of products. Its pipeline in shared
// memory goes on from piece to piece, so that loads are in flight while sums are stored.
template <class T, InterleavedShape Shape>
struct StagedProducts {
  static constexpr int run = Shape.run;
  static constexpr int edge = Shape.edge;
  static constexpr int rows = Shape.thread_rows;
  static constexpr int columns = Shape.thread_columns;
  static constexpr int depth = Shape.depth;
  static constexpr int stages = Shape.stages;
  static constexpr int threads = run * (edge / rows) * (edge / columns);
  static constexpr int operand_size = depth * edge * run;
  static constexpr std::size_t pipeline_bytes = std::size_t{2} * stages * operand_size * sizeof(T);

  SmallProducts<T> all;
  unsigned down;  // squares along each side of a result
  unsigned across;
  unsigned pieces;
  bool a_in_packets;
  bool b_in_packets;

  struct Piece {
    Index batch;
    int top;
    int left;
  };

  WEFT_DEVICE Piece piece(unsigned number) const {
    if (down * across == 1) return {Index{number} * run, 0, 0};
    return {Index{number / (down * across)} * run, static_cast<int>(number % down * edge),
            static_cast<int>(number / down % across * edge)};
  }

  WEFT_DEVICE void operator()(const GpuBlock& block) const {
    T* const pipeline = static_cast<T*>(block.scratch);
    const auto after = [](int slot) { return slot == stages - 1 ? 0 : slot + 1; };
    unsigned staged_piece = Gpu::block_index().x;
    int staged_depth = 0;
    int write_slot = 0;
    const auto stage_next = [&] {
      if (staged_piece < pieces)
        stage(pipeline + write_slot * 2 * operand_size, piece(staged_piece), staged_depth);
      Gpu::commit_copies();
      write_slot = after(write_slot);
      staged_depth += depth;
      if (staged_depth < all.a.columns) return;
      staged_depth = 0;
      staged_piece += Gpu::grid_size().x;
    };
#pragma unroll 1
    for (int s = 0; s < stages - 1; ++s) stage_next();

    const int lane = Gpu::thread_index().x % run;
    const int row = Gpu::thread_index().x / run % (edge / rows) * rows;
    const int column = Gpu::thread_index().x / run / (edge / rows) * columns;
    int read_slot = 0;
#pragma unroll 1
    for (unsigned number = Gpu::block_index().x; number < pieces; number += Gpu::grid_size().x) {
      const Piece own = piece(number);
      const bool inside = own.top + row < all.a.rows && own.left + column < all.b.columns &&
                          own.batch + lane < all.batches.count;
      T sums[columns][rows] = {};
#pragma unroll 1
      for (int done = 0; done < all.a.columns; done += depth, read_slot = after(read_slot)) {
        wait_for_copies<stages - 2>();
        stage_next();
        const T* const slot = pipeline + read_slot * 2 * operand_size + lane;
        if (inside) multiply(sums, slot + row * run, slot + operand_size + column * run);
      }
      if (inside) store(sums, own.batch + lane, own.top + row, own.left + column);
    }
  }

  WEFT_DEVICE void stage(T* slot, const Piece& at, int first) const {
    const auto copy = [&](T* to, const auto& operand, Index step, int outer, bool in_packets) {
      const std::remove_cvref_t<decltype(operand)> part{&operand(outer, first) + at.batch * step,
                                                        operand.rows - outer, operand.columns - first,
                                                        operand.row_stride, operand.column_stride};
      const int batches = static_cast<int>(min(all.batches.count - at.batch, run));
      if (packet_width<T> == 1 || in_packets) {
        copy_runs<packet_width<T>>(to, part, step, batches);
      } else {
        copy_runs<1>(to, part, step, batches);
      }
    };
    copy(slot, all.a, all.batches.a_step, at.top, a_in_packets);
    copy(slot + operand_size, all.b.transposed(), all.batches.b_step, at.left, b_in_packets);
  }

  // Starts to copy the corner of an operand, as depth × edge × run. What lies beyond the operand reads as
  // zero.
  template <int Width, bool Left>
  static WEFT_DEVICE void copy_runs(T* to, const Matrix<const T, Left>& from, Index step, int batches) {
    using Unit = Packet<T, Width>;
    WEFT_UNROLL
    for (int first = 0; first < operand_size; first += threads * Width) {
      const unsigned place = first + Gpu::thread_index().x * Width;
      if (operand_size % (threads * Width) != 0 && place >= operand_size) break;
      const int lane = place % run;
      const int outer = place / run % edge;
      const int p = place / (run * edge);
      start_copy<Unit>(
          to + place, address_of(from.data, outer * from.row_stride + p * from.column_stride + lane * step),
          lane < batches && outer < static_cast<int>(from.rows) && p < static_cast<int>(from.columns));
    }
  }

  WEFT_DEVICE void multiply(T (&sums)[columns][rows], const T* a, const T* b) const {
    WEFT_UNROLL
    for (int p = 0; p < depth; ++p) {
      T right[columns];
      WEFT_UNROLL
      for (int c = 0; c < columns; ++c) right[c] = oriented(b[(p * edge + c) * run], all.b.conjugated);
      WEFT_UNROLL
      for (int r = 0; r < rows; ++r) {
        const T left = oriented(a[(p * edge + r) * run], all.a.conjugated);
        WEFT_UNROLL
        for (int c = 0; c < columns; ++c) sums[c][r] += left * right[c];
      }
    }
  }

  static WEFT_DEVICE T oriented(const T& element, bool conjugated) {
    return is_complex<T> && conjugated ? weft::conj(element) : element;
  }

  // A column's old values are loaded together, or each load would wait for the store before it.
  WEFT_DEVICE void store(const T (&sums)[columns][rows], Index batch, int top, int left) const {
    const int rows_left = static_cast<int>(all.out.rows) - top;
    WEFT_UNROLL
    for (int c = 0; c < columns; ++c) {
      if (left + c >= all.out.columns) break;
      T* const out = &all.out(top, left + c) + batch * all.batches.out_step;
      T values[rows];
      WEFT_UNROLL
      for (int r = 0; r < rows; ++r) {
        values[r] = all.alpha * sums[c][r];
        if (all.beta != T{0} && r < rows_left) values[r] += all.beta * out[r * all.out.row_stride];
      }
      WEFT_UNROLL
      for (int r = 0; r < rows; ++r) {
        if (r < rows_left) out[r * all.out.row_stride] = values[r];
      }
    }
  }
};

template <class T>
bool runs_are_packets(const Matrix<const T, true>& operand, Index step, Index count) {
  constexpr Index width = packet_width<T>;
  return step == 1 && count % width == 0 && operand.row_stride % width == 0 &&
         operand.column_stride % width == 0 && reinterpret_cast<std::uintptr_t>(operand.data) % 16 == 0;
}

// Launches the products unless the card lacks the shared memory or they are too large, and says whether it
// did.
template <InterleavedShape Shape, class T>
bool launch_staged_products(const Gpu::Space& space, std::string_view label, const SmallProducts<T>& job) {
  using Kernel = StagedProducts<T, Shape>;
  const Index down = ceil_div(job.a.rows, Shape.edge);
  const Index across = ceil_div(job.b.columns, Shape.edge);
  const Index pieces = ceil_div(job.batches.count, Shape.run) * down * across;
  if (Kernel::pipeline_bytes > Gpu::device().shared_bytes_per_block ||
      max(max(pieces, job.a.columns), max(job.a.rows, job.b.columns)) > INT32_MAX / 2) {
    return false;
  }
  const Kernel kernel{job,
                      static_cast<unsigned>(down),
                      static_cast<unsigned>(across),
                      static_cast<unsigned>(pieces),
                      runs_are_packets(job.a, job.batches.a_step, job.batches.count),
                      runs_are_packets(job.b, job.batches.b_step, job.batches.count)};
  const Index blocks = min(pieces, Index{Shape.blocks} * Gpu::device().processors);
  launch_blocks<Kernel::threads, Shape.blocks>(space, label,
                                               {blocks, {Kernel::threads}, Kernel::pipeline_bytes}, kernel);
  return true;
}

template <class T>
void launch_interleaved_products(const Gpu::Space& space, std::string_view label,
                                 const SmallProducts<T>& job) {
  const bool staged = min(job.a.rows, job.b.columns) >= cuda_tuning::least_staged_edge &&
                      launch_staged_products<interleaved_shape<T>>(space, label, job);
  if (!staged) launch_register_products(space, label, job);
}

}  // namespace WEFT_NAMESPACE::detail
