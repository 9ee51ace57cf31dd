// Cuts the rows of a sparse matrix into shares of similar work, one for each warp of a GPU.
#pragma once

#include <vector>

#include "weft/base/integer.hpp"

namespace WEFT_NAMESPACE::detail {

namespace sparse_tuning {

inline constexpr int lanes = 32;
inline constexpr int members = 4;  // of a team; each takes one share
inline constexpr int loads = 8;    // that a lane keeps in flight

// Short rows are packed into shares of at most this many entries and rows. A longer row has its own shares.
inline constexpr Index packed_entries = Index{lanes} * loads;
inline constexpr Index longest_packed_row = 96;
inline constexpr Index piece_entries = 4 * packed_entries;

// On a CPU, in entries and rows: the least for several threads, and how much a thread claims at a time.
inline constexpr Index least_parallel_work = 4'000;
inline constexpr Index run_work = 100'000;

inline constexpr Index prefetch_entries = 256;

}  // namespace sparse_tuning

// Several whole rows, or a piece of one.
struct alignas(16) RowShare {
  Index first_entry;
  Index first_row;
  Index partial;  // where a piece leaves its sum, or -1 if the share finishes its rows
  int entries;
  int rows;
};

// A row of several pieces.
struct SplitRow {
  Index row;
  Interval partials;
};

struct RowPlan {
  std::vector<RowShare> shares;
  std::vector<SplitRow> split_rows;
  Index partials = 0;

  template <class Offset>
  RowPlan(const Offset* offsets, Index rows) {
    bool open = false;  // whether the last share takes more rows
    for (Index row = 0; row < rows; ++row) {
      const auto first = static_cast<Index>(offsets[row]);
      const Index length = static_cast<Index>(offsets[row + 1]) - first;
      const bool packs = length <= sparse_tuning::longest_packed_row;
      if (open && packs && shares.back().entries + length <= sparse_tuning::packed_entries &&
          shares.back().rows < sparse_tuning::packed_entries) {
        shares.back().entries += static_cast<int>(length);
        ++shares.back().rows;
      } else if (length <= sparse_tuning::piece_entries) {
        shares.push_back({first, row, -1, static_cast<int>(length), 1});
      } else {
        split(row, {first, first + length});
      }
      open = packs;
    }
  }

 private:
  void split(Index row, Interval entries) {
    const Index first_partial = partials;
    for (Index first = entries.begin; first < entries.end; first += sparse_tuning::piece_entries) {
      const Index length = min(sparse_tuning::piece_entries, entries.end - first);
      shares.push_back({first, row, partials++, static_cast<int>(length), 1});
    }
    split_rows.push_back({row, {first_partial, partials}});
  }
};

}  // namespace WEFT_NAMESPACE::detail
