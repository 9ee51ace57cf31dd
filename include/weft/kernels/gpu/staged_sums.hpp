// Hands finished sums to a tile kernel's function from shared memory, where neighbouring threads can take
// neighbouring rows. An atom's own order would write a result in pieces of 32 or 64 bytes.
#pragma once

#include "weft/backend/gpu/gpu.hpp"
#include "weft/kernels/update.hpp"

namespace WEFT_NAMESPACE::detail {

// A visit that is write(i, j, read(i, j), sum), so that several loads can start before the first store.
template <class Visit>
concept ReadsAhead = Visit::is_library_kernel && Visit::reads_ahead;

// Up to Rows × Columns sums, by columns that are Pitch apart, which Threads threads share.
template <class T, int Rows, int Columns, int Pitch, int Threads>
struct StagedSums {
  const T* sums;
  Index top;  // their place in the result
  Index left;
  int rows;  // how many lie inside it
  int columns;
  int thread;

  template <class Visit>
  WEFT_DEVICE void for_each(const Visit& visit) const {
    if constexpr (ReadsAhead<Visit>) {
      for_each_in_batches(visit);
    } else {
      WEFT_UNROLL_BY(1)
      for (int r = thread % down; r < rows; r += down) {
        WEFT_UNROLL_BY(2)
        for (int c = thread / down; c < columns; c += across) visit(top + r, left + c, sums[c * Pitch + r]);
      }
    }
  }

  // `value` may read the result. The compiler cannot move such a load past a store, so a thread computes
  // several values before it stores any, or it would wait for each load in turn.
  template <class Result, class Function>
  WEFT_DEVICE void store(const Matrix<Result, true>& result, const Function& value) const {
    const auto value_at = [&](int r, int c) {
      return static_cast<Result>(value(top + r, left + c, sums[c * Pitch + r]));
    };
    WEFT_UNROLL_BY(1)
    for (int r = thread % down; r < rows; r += down) {
      int c = thread / down;
      WEFT_UNROLL_BY(1)
      for (; c + (batch - 1) * across < columns; c += batch * across) {
        Result values[batch];
        WEFT_UNROLL
        for (int e = 0; e < batch; ++e) values[e] = value_at(r, c + e * across);
        Result* const first = &result(top + r, left + c);
        WEFT_UNROLL
        for (int e = 0; e < batch; ++e) first[e * across * result.column_stride] = values[e];
      }
      WEFT_UNROLL_BY(1)
      for (; c < columns; c += across) result(top + r, left + c) = value_at(r, c);
    }
  }

 private:
  static constexpr int down = static_cast<int>(min(Rows, Threads));
  static constexpr int across = Threads / down;
  static constexpr int batch = static_cast<int>(min(Columns / across, sizeof(T) <= 8 ? 8 : 4));

  template <class Visit>
  WEFT_DEVICE void for_each_in_batches(const Visit& visit) const {
    WEFT_UNROLL_BY(1)
    for (int r = thread % down; r < rows; r += down) {
      WEFT_UNROLL_BY(1)
      for (int first = thread / down; first < columns; first += batch * across) {
        T old[batch];
        WEFT_UNROLL
        for (int e = 0, c = first; e < batch; ++e, c += across)
          old[e] = c < columns ? visit.read(top + r, left + c) : T{};
        WEFT_UNROLL
        for (int e = 0, c = first; e < batch; ++e, c += across) {
          if (c < columns) visit.write(top + r, left + c, old[e], sums[c * Pitch + r]);
        }
      }
    }
  }
};

// The three ways in which a GPU's tile gives up its sums. Tile::drain(use) must call use(staged) until it has
// staged them all, and clear them.
template <class Tile>
struct StagesSums {
  using memory_space = Gpu::Memory;
  static constexpr bool runs_on_cpu = false;

  template <class Visit>
  WEFT_DEVICE void for_each(const Visit& visit) {
    static_cast<Tile&>(*this).drain([&](const auto& staged) { staged.for_each(visit); });
  }

  template <class Result, class Function>
  WEFT_DEVICE void store(const Matrix<Result, true>& result, const Function& value) {
    static_cast<Tile&>(*this).drain([&](const auto& staged) { staged.store(result, value); });
  }

  template <class T, class Result>
  WEFT_DEVICE void store(const Update<T, Result>& update) {
    store(update.out, [update](Index i, Index j, T sum) { return update.value(i, j, sum); });
  }
};

}  // namespace WEFT_NAMESPACE::detail
