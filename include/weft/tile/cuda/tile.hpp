// A tile on the GPU: a pipeline of blocks in shared memory feeds an atom, and the sums stay in registers.
#pragma once

#include "weft/tile/cuda/atoms.hpp"
#include "weft/tile/cuda/loader.hpp"
#include "weft/tile/cuda/tuning.hpp"

namespace WEFT_NAMESPACE::detail {

// The room for one stage, in elements, whichever way the operands run.
template <class T, CudaShape Shape>
inline constexpr int stage_size = max(SharedBlock<T, Shape.rows, Shape.depth, true>::size,
                                      SharedBlock<T, Shape.rows, Shape.depth, false>::size) +
                                  max(SharedBlock<T, Shape.columns, Shape.depth, true>::size,
                                      SharedBlock<T, Shape.columns, Shape.depth, false>::size);

// Choice has the members `shape` and `tensor`.
template <class T, class Choice>
class CudaTile {
  static constexpr int tile_rows = Choice::shape.rows;
  static constexpr int tile_columns = Choice::shape.columns;
  static constexpr int depth = Choice::shape.depth;
  static constexpr int stages = Choice::shape.stages;
  static constexpr int threads = Choice::shape.threads();
  static constexpr int atoms_down = Choice::shape.warp_rows / 16;
  static constexpr int atoms_across = Choice::shape.warp_columns / 8;
  static constexpr int warps_down = tile_rows / Choice::shape.warp_rows;
  static constexpr int reals = reals_in<T>;
  using Atom = AtomFor<Real<T>, Choice::tensor, Choice::shape.atom_depth>;
  using Value = typename Atom::Value;

 public:
  using memory_space = Gpu::Memory;
  static constexpr bool on_host = false;

  WEFT_DEVICE CudaTile(const TilePlace& place, void* scratch)
      : place_(place), pipeline_(static_cast<T*>(scratch)) {
    clear();
  }

  WEFT_FUNCTION const TilePlace& place() const { return place_; }

  template <bool ALeft, bool BLeft>
  WEFT_DEVICE void add_product(const Matrix<const T, ALeft>& a, const Matrix<const T, BLeft>& b) {
    if (packet_width<T> == 1 || (feeds_packets(a) && feeds_packets(b))) {
      run_pipeline<packet_width<T>>(a, b);
    } else {
      run_pipeline<1>(a, b);
    }
  }

  template <class Visit>
  WEFT_DEVICE void for_each(const Visit& visit) {
    const int rows_left = static_cast<int>(place_.rows.end - first_row());
    const int columns_left = static_cast<int>(place_.columns.end - first_column());
    WEFT_UNROLL
    for (int e = 0; e < sum_count; ++e) {
      if (row_of(e) < rows_left && column_of(e) < columns_left) {
        visit(first_row() + row_of(e), first_column() + column_of(e), sum(e));
      }
    }
    clear();
  }

  // `value` may read the result. The compiler cannot move such a load past a store, so a thread computes
  // several values before it stores any, or it would wait for each load in turn.
  template <bool Left, class Function>
  WEFT_DEVICE void store(const Matrix<T, Left>& result, const Function& value) {
    if (place_.rows.size() < tile_rows || place_.columns.size() < tile_columns) {
      for_each([&](Index i, Index j, T total) { result(i, j) = value(i, j, total); });
      return;
    }
    constexpr int batch = min(sum_count, 16 / reals);
    WEFT_UNROLL
    for (int first = 0; first < sum_count; first += batch) {
      T values[batch];
      WEFT_UNROLL
      for (int e = first; e < first + batch; ++e) {
        values[e - first] = value(first_row() + row_of(e), first_column() + column_of(e), sum(e));
      }
      WEFT_UNROLL
      for (int e = first; e < first + batch; ++e) {
        result(first_row() + row_of(e), first_column() + column_of(e)) = values[e - first];
      }
    }
    clear();
  }

 private:
  static constexpr int sum_count = atoms_down * atoms_across * 4;

  struct Fragments {
    T a[atoms_down * Atom::a_count];
    T b[atoms_across * Atom::b_count];
  };

  static WEFT_DEVICE int lane() { return Gpu::thread_index().x % Gpu::warp_lanes; }
  static WEFT_DEVICE int warp_row() {
    return Gpu::thread_index().x / Gpu::warp_lanes % warps_down * atoms_down * 16;
  }
  static WEFT_DEVICE int warp_column() {
    return Gpu::thread_index().x / Gpu::warp_lanes / warps_down * atoms_across * 8;
  }

  // Where this thread's sums lie. They are numbered down the columns.
  WEFT_DEVICE Index first_row() const { return place_.rows.begin + (warp_row() + lane() / 4); }
  WEFT_DEVICE Index first_column() const { return place_.columns.begin + (warp_column() + lane() % 4 * 2); }
  static WEFT_DEVICE int row_of(int e) { return e % (2 * atoms_down) * 8; }
  static WEFT_DEVICE int column_of(int e) { return e / (4 * atoms_down) * 8 + e / (2 * atoms_down) % 2; }

  WEFT_DEVICE T sum(int e) const {
    return atom_sum<T>(sums_[row_of(e) / 16][column_of(e) / 8], e % 2 * 2 + column_of(e) % 2);
  }

  WEFT_DEVICE void clear() {
    WEFT_UNROLL
    for (int e = 0; e < sum_count * reals; ++e) {
      sums_[e / (4 * reals) / atoms_across][e / (4 * reals) % atoms_across][e / 4 % reals][e % 4] = 0;
    }
  }

  // While the atoms work on one set of fragments, the next is loaded. So the barrier that opens a stage comes
  // before the last atoms of the stage before, which hides it.
  template <int Width, bool ALeft, bool BLeft>
  WEFT_DEVICE void run_pipeline(const Matrix<const T, ALeft>& a, const Matrix<const T, BLeft>& b) {
    Loader<T, tile_rows, depth, threads, ALeft, Width> a_loader(a);
    Loader<T, tile_columns, depth, threads, BLeft, Width> b_loader(b);
    using ABlock = typename decltype(a_loader)::Block;
    using BBlock = typename decltype(b_loader)::Block;
    constexpr int slot_size = ABlock::size + BBlock::size;
    const auto after = [](int slot) { return slot == (stages - 1) * slot_size ? 0 : slot + slot_size; };

    Index unstaged = a.columns;
    int write_slot = 0;
    const auto stage = [&](int part, int parts) {
      const int inside = static_cast<int>(min(unstaged, depth));
      a_loader.stage(pipeline_ + write_slot, inside, part, parts);
      b_loader.stage(pipeline_ + write_slot + ABlock::size, inside, part, parts);
      if (part < parts - 1) return;
      Gpu::commit_copies();
      unstaged -= depth;
      write_slot = after(write_slot);
    };

    const AtomOffset a_lane = Atom::a_lane_offset(lane());
    const AtomOffset b_lane = Atom::b_lane_offset(lane());
    const T* const a_first = pipeline_ + ABlock::at(warp_row() + a_lane.outer, a_lane.depth);
    const T* const b_first =
        pipeline_ + ABlock::size + BBlock::at(warp_column() + b_lane.outer, b_lane.depth);
    int read_slot = 0;
    Fragments fragments[2];
    const auto load = [&](Fragments& to, int k) {
      WEFT_UNROLL
      for (int e = 0; e < atoms_down * Atom::a_count; ++e) {
        const AtomOffset at = Atom::a_offset(e % Atom::a_count);
        to.a[e] = a_first[read_slot + ABlock::at(e / Atom::a_count * 16 + at.outer, k + at.depth)];
      }
      WEFT_UNROLL
      for (int e = 0; e < atoms_across * Atom::b_count; ++e) {
        const AtomOffset at = Atom::b_offset(e % Atom::b_count);
        to.b[e] = b_first[read_slot + BBlock::at(e / Atom::b_count * 8 + at.outer, k + at.depth)];
      }
    };

#pragma unroll 1
    for (int s = 0; s < stages - 1; ++s) stage(0, 1);
    wait_for_copies<stages - 2>();
    load(fragments[0], 0);
#pragma unroll 1
    while (unstaged > -(stages - 1) * depth) {
      constexpr int turns = depth / Atom::depth;
      static_assert(turns % 2 == 0);
      WEFT_UNROLL
      for (int turn = 0; turn < turns; ++turn) {
        if (turn == turns - 1) {
          wait_for_copies<stages - 2>();
          read_slot = after(read_slot);
        }
        load(fragments[(turn + 1) % 2], (turn + 1) % turns * Atom::depth);
        if (turn < turns - 1) stage(turn, turns - 1);
        multiply(fragments[turn % 2], a.conjugated, b.conjugated);
      }
    }
    wait_for_copies<0>();  // a next product may overwrite the pipeline
  }

  WEFT_DEVICE void multiply(const Fragments& fragments, bool conjugate_a, bool conjugate_b) {
    WEFT_UNROLL
    for (int m = 0; m < atoms_down; ++m) {
      const AtomOperand<Value, Atom::a_count> a(fragments.a + m * Atom::a_count, conjugate_a);
      WEFT_UNROLL
      for (int n = 0; n < atoms_across; ++n) {
        const AtomOperand<Value, Atom::b_count> b(fragments.b + n * Atom::b_count, conjugate_b);
        add_atom<Atom>(sums_[m][n], a, b);
      }
    }
  }

  TilePlace place_;
  T* pipeline_;
  Value sums_[atoms_down][atoms_across][reals][4];
};

}  // namespace WEFT_NAMESPACE::detail
