// Cuts the rows of a sparse matrix into shares of similar work, one for each member of a team.
#pragma once

#include <vector>

#include "weft/base/integer.hpp"

namespace WEFT_NAMESPACE::detail {

// Several whole rows, or a segment of one.
struct alignas(16) RowShare {
  Index first_entry;
  Index first_row;
  Index partial;  // where a segment leaves its sum, or -1 if the share finishes its rows
  int entries;
  int rows;
};

// A row of several segments.
struct SplitRow {
  Index row;
  Interval partials;
};

struct RowPlan {
  std::vector<RowShare> shares;
  std::vector<SplitRow> split_rows;
  Index partials = 0;

  // Short rows are packed into shares of at most `packed_entries` entries and rows. A longer row has its own.
  template <class Offset>
  RowPlan(const Offset* offsets, Index rows, Index packed_entries, Index longest_packed_row) {
    const Index segment_entries = 4 * packed_entries;
    bool open = false;  // whether the last share takes more rows
    for (Index row = 0; row < rows; ++row) {
      const auto first = static_cast<Index>(offsets[row]);
      const Index length = static_cast<Index>(offsets[row + 1]) - first;
      const bool packs = length <= longest_packed_row;
      if (open && packs && shares.back().entries + length <= packed_entries &&
          shares.back().rows < packed_entries) {
        shares.back().entries += static_cast<int>(length);
        ++shares.back().rows;
      } else if (length <= segment_entries) {
        shares.push_back({first, row, -1, static_cast<int>(length), 1});
      } else {
        split(row, {first, first + length}, segment_entries);
      }
      open = packs;
    }
  }

 private:
  void split(Index row, Interval entries, Index segment_entries) {
    const Index first_partial = partials;
    for (Index first = entries.begin; first < entries.end; first += segment_entries) {
      const Index length = min(segment_entries, entries.end - first);
      shares.push_back({first, row, partials++, static_cast<int>(length), 1});
    }
    split_rows.push_back({row, {first_partial, partials}});
  }
};

}  // namespace WEFT_NAMESPACE::detail
