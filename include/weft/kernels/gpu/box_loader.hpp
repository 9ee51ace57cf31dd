// The pipeline in shared memory that a cluster's warp groups multiply from, and the warp group that fills it.
#pragma once

#include <cstddef>

#include "weft/backend/gpu/gpu.hpp"
#include "weft/kernels/matrix.hpp"

namespace WEFT_NAMESPACE::detail {

// A thread's place in the pipeline of a tile of Rows × Columns. Each block of the cluster has all the rows
// and some of the columns. A stage is the boxes of A and then those of B, with a barrier that says when it is
// full, and one that says when all the cluster's warps have read it.
template <int Rows, int Columns, int Stages>
class BoxPipeline {
  using Copy = Gpu::TensorCopy;

 public:
  static constexpr int rows = Rows;
  static constexpr int depth = Copy::box_edge;
  static constexpr int group_threads = 4 * Gpu::warp_lanes;
  static constexpr int reading_warps = 8;
  static constexpr int a_boxes = Rows / Copy::box_edge;
  static constexpr int b_boxes = 2;
  static constexpr int block_columns = b_boxes * Copy::box_edge;
  static constexpr int cluster_blocks = Columns / block_columns;
  static constexpr int stage_bytes = (a_boxes + b_boxes) * Copy::box_bytes;
  static constexpr int map_slots = 8;
  // What a warp stages of its finished sums at a time.
  static constexpr int staged_rows = 64;
  static constexpr int staged_columns = 8;
  static constexpr int staged_pitch = staged_rows + 8;

 private:
  struct Shared {
    unsigned char stages[Stages * stage_bytes];
    TensorMap draft;
    float sums[reading_warps][staged_columns * staged_pitch];
    std::uint64_t full[Stages];
    std::uint64_t empty[Stages];
  };

 public:
  static constexpr std::size_t bytes = sizeof(Shared) + Copy::box_alignment;

  // All threads of the cluster make one together.
  WEFT_DEVICE explicit BoxPipeline(void* memory)
      : shared_(reinterpret_cast<Shared*>(static_cast<char*>(memory) +
                                          (0U - Copy::address_of(memory)) % Copy::box_alignment)),
        first_(Copy::address_of(shared_)) {
    if (const int stage = static_cast<int>(Gpu::thread_index().x); stage < Stages) {
      Copy::make_barrier(full(stage), 1);
      Copy::make_barrier(empty(stage), reading_warps * cluster_blocks);
    }
    Copy::cluster_barrier();
  }

  static WEFT_DEVICE int block_in_cluster() {
    return static_cast<int>(Gpu::block_index().x % cluster_blocks);
  }

  WEFT_DEVICE SharedAddress a_box(int box) const {
    return first_ + stage_ * stage_bytes + box * Copy::box_bytes;
  }
  WEFT_DEVICE SharedAddress b_box(int box) const { return a_box(a_boxes + box); }
  WEFT_DEVICE unsigned char* pointer_to(SharedAddress box) const { return shared_->stages + (box - first_); }
  WEFT_DEVICE TensorMap* draft() const { return &shared_->draft; }
  WEFT_DEVICE float* room_for_sums() const {
    return shared_->sums[(Gpu::thread_index().x - group_threads) / Gpu::warp_lanes];
  }
  WEFT_DEVICE SharedAddress full() const { return full(stage_); }

  WEFT_DEVICE void advance() {
    if (++stage_ < Stages) return;
    stage_ = 0;
    parity_ ^= 1;
  }

  WEFT_DEVICE void wait_until_full() const { Copy::wait(full(stage_), parity_); }
  WEFT_DEVICE void wait_until_empty() const { Copy::wait(empty(stage_), parity_ ^ 1); }

  // Waits until all that has been loaded has arrived.
  WEFT_DEVICE void wait_for_earlier_stages() const {
    for (int stage = 0; stage < Stages; ++stage)
      Copy::wait(full(stage), stage < stage_ ? parity_ : parity_ ^ 1);
  }

  // A whole warp says that it has read the stage before this one.
  WEFT_DEVICE void release_last() const {
    const int lane = static_cast<int>(Gpu::thread_index().x % Gpu::warp_lanes);
    if (lane < cluster_blocks) Copy::arrive_in_block(empty(stage_ == 0 ? Stages - 1 : stage_ - 1), lane);
  }

 private:
  WEFT_DEVICE SharedAddress full(int stage) const { return first_ + offsetof(Shared, full) + 8 * stage; }
  WEFT_DEVICE SharedAddress empty(int stage) const { return first_ + offsetof(Shared, empty) + 8 * stage; }

  Shared* shared_;
  SharedAddress first_;
  int stage_ = 0;
  int parity_ = 0;
};

// Operands are outer × depth. Where both are aligned, one thread starts the tensor copy engine, and the
// blocks share the work of A. Otherwise the whole warp group copies elements.
template <class Operand, class Pipeline>
class BoxLoader {
  using Copy = Gpu::TensorCopy;
  static constexpr int edge = Copy::box_edge;

 public:
  WEFT_DEVICE BoxLoader(Pipeline& pipeline, TensorMap* maps) : pipeline_(pipeline), maps_(maps) {}

  // Feeds the pipeline with all the stages of a tile.
  template <bool ALeft, bool BLeft>
  WEFT_DEVICE void load(const Matrix<const Operand, ALeft>& a, Index top,
                        const Matrix<const Operand, BLeft>& b, Index left) {
    left += Pipeline::block_in_cluster() * Pipeline::block_columns;
    if (!suits_engine(a) || !suits_engine(b)) return copy_stages(a, top, b, left);
    if (thread() >= Gpu::warp_lanes) {
      for (Index p = 0; p < a.columns; p += edge) pipeline_.advance();
      return;
    }
    if (maps_made_ + 2 > Pipeline::map_slots) {
      pipeline_.wait_for_earlier_stages();  // their copies may still read the maps
      maps_made_ = 0;
    }
    const TensorMap* const a_map = map_of(a);
    const TensorMap* const b_map = map_of(b);
    constexpr int share = Pipeline::a_boxes / Pipeline::cluster_blocks;
    const int first_box = Pipeline::block_in_cluster() * share;
    WEFT_UNROLL_BY(1)
    for (int p = 0; p < a.columns; p += edge, pipeline_.advance()) {
      pipeline_.wait_until_empty();
      if (thread() == 0) {
        Copy::arrive_and_expect(pipeline_.full(), Pipeline::stage_bytes);
        WEFT_UNROLL
        for (int box = first_box; box < first_box + share; ++box) {
          const int i = static_cast<int>(top) + box * edge;
          Copy::start_box_for_cluster<Pipeline::cluster_blocks>(pipeline_.a_box(box), a_map, ALeft ? i : p,
                                                                ALeft ? p : i, pipeline_.full());
        }
        WEFT_UNROLL
        for (int box = 0; box < Pipeline::b_boxes; ++box) {
          const int j = static_cast<int>(left) + box * edge;
          Copy::start_box(pipeline_.b_box(box), b_map, BLeft ? j : p, BLeft ? p : j, pipeline_.full());
        }
      }
      Gpu::warp_barrier();
    }
  }

 private:
  struct alignas(16) Unit {
    std::uint16_t at[8];
  };

  static WEFT_DEVICE int thread() { return static_cast<int>(Gpu::thread_index().x); }

  template <bool Left>
  static WEFT_DEVICE bool suits_engine(const Matrix<const Operand, Left>& operand) {
    const Matrix<const Operand, true> lines = by_lines(operand);
    return lines.row_stride == 1 && lines.column_stride % 8 == 0 && lines.column_stride >= lines.rows &&
           address_of(lines.data) % 16 == 0 && max(lines.column_stride, lines.columns) <= INT32_MAX / 2;
  }

  // Each lane of the first warp remembers what one of the block's maps describes.
  template <bool Left>
  WEFT_DEVICE const TensorMap* map_of(const Matrix<const Operand, Left>& operand) {
    const Matrix<const Operand, true> lines = by_lines(operand);
    const TensorLines wanted{lines.data, static_cast<int>(lines.rows), static_cast<int>(lines.columns),
                             lines.column_stride * Index{sizeof(Operand)}};
    if (const unsigned found = Gpu::lanes_where(thread() < maps_made_ && described_ == wanted))
      return maps_ + Gpu::lowest_bit(found);
    if (thread() == maps_made_) described_ = wanted;
    Copy::write_map(maps_ + maps_made_, pipeline_.draft(), wanted);
    return maps_ + maps_made_++;
  }

  template <bool ALeft, bool BLeft>
  WEFT_DEVICE void copy_stages(const Matrix<const Operand, ALeft>& a, Index top,
                               const Matrix<const Operand, BLeft>& b, Index left) {
    // The idle warps may be whole rounds ahead, which a barrier's parity cannot tell.
    Copy::first_threads_barrier<Pipeline::group_threads>();
    WEFT_UNROLL_BY(1)
    for (Index p = 0; p < a.columns; p += edge, pipeline_.advance()) {
      pipeline_.wait_until_empty();
      WEFT_UNROLL_BY(1)
      for (int box = 0; box < Pipeline::a_boxes + Pipeline::b_boxes; ++box) {
        const bool of_a = box < Pipeline::a_boxes;
        const Index outer = of_a ? top + box * edge : left + (box - Pipeline::a_boxes) * edge;
        const bool is_left = of_a ? ALeft : BLeft;
        copy_box(pipeline_.pointer_to(pipeline_.a_box(box)), of_a ? by_lines(a) : by_lines(b),
                 is_left ? outer : p, is_left ? p : outer);
      }
      Copy::publish_stores();
      Copy::first_threads_barrier<Pipeline::group_threads>();
      if (thread() == 0) Copy::arrive_and_expect(pipeline_.full(), 0);
    }
    Gpu::warp_barrier();
  }

  static WEFT_DEVICE void copy_box(unsigned char* to, const Matrix<const Operand, true>& lines,
                                   Index first_row, Index first_line) {
    constexpr int together = Pipeline::group_threads / 8;
    const Index row = first_row + thread() % 8 * 8;
    const int inside = static_cast<int>(min(max(lines.rows - row, 0), 8));
    Unit units[edge / together] = {};
    WEFT_UNROLL
    for (int u = 0; u < edge / together; ++u) {
      const Index line = first_line + u * together + thread() / 8;
      WEFT_UNROLL
      for (int e = 0; e < 8; ++e) {
        if (e < inside && line < lines.columns) units[u].at[e] = lines(row + e, line).bits();
      }
    }
    WEFT_UNROLL
    for (int u = 0; u < edge / together; ++u)
      *reinterpret_cast<Unit*>(to + Copy::place_in_box(u * together + thread() / 8, thread() % 8)) = units[u];
  }

  Pipeline& pipeline_;
  TensorMap* maps_;
  TensorLines described_{};
  int maps_made_ = 0;
};

}  // namespace WEFT_NAMESPACE::detail
