// Lets a rank unpack a halo straight from where its neighbour on the same node packed it.
#pragma once

#include "weft/mpi/halo_plan.hpp"
#include "weft/mpi/shared_window.hpp"

namespace WEFT_NAMESPACE::detail {

// MPI would copy the packed cells once or twice more, which on 16 cores takes as long as packing and
// unpacking. A rank has two outboxes for each neighbour, for its even and its odd exchanges. It fills one
// again only after the neighbour's next message, who has by then unpacked it.
//
// Neighbours are numbered as a plan's messages are.
class HaloOutboxes {
 public:
  // All ranks call it together. The fields are not known yet, and a window cannot grow, so it has room for
  // large cells. Only the pages that are written take memory.
  void connect(const MpiCall& call, const std::map<int, HaloNeighbour>& neighbours) {
    const MpiNode node(call, call.group.shared_memory);
    if (node.size() < 2) return;
    SharedWindow::free_unused(call, node);

    const MpiRanks all(call.group.collectives);
    const MpiRanks here(node);
    std::vector<std::pair<int, const HaloNeighbour*>> near;  // a rank on the node, or MPI_UNDEFINED
    double cells = 1;
    for (const auto& [rank, boxes] : neighbours) {
      if (rank == call.group.rank) continue;
      near.emplace_back(all.translate(rank, here), &boxes);
      if (near.back().first != MPI_UNDEFINED) cells += cells_in(boxes.sent);
    }
    // The two outboxes take at most half of the allowance, which leaves some for later halos.
    double cell_bytes = std::min(static_cast<double>(SharedWindow::allowance()) / 4 / cells, largest_cell);
    call.check(MPI_Allreduce(MPI_IN_PLACE, &cell_bytes, 1, MPI_DOUBLE, MPI_MIN, node));
    if (cell_bytes < 1) return;
    const auto room_for = [&](const std::vector<HaloBox>& boxes) {
      return round_up(static_cast<Index>(cells_in(boxes)) * static_cast<Index>(cell_bytes),
                      SharedWindow::alignment);
    };

    std::vector<Index> own_offsets(static_cast<std::size_t>(node.size()));
    std::vector<Index> their_offsets(own_offsets.size());
    Index bytes = 0;
    for (const auto& [rank, boxes] : near) {
      if (rank != MPI_UNDEFINED)
        own_offsets.data()[rank] = std::exchange(bytes, bytes + 2 * room_for(boxes->sent));
    }
    call.check(MPI_Alltoall(own_offsets.data(), 1, MPI_INT64_T, their_offsets.data(), 1, MPI_INT64_T, node));
    window_.open(call, node, bytes);
    if (!window_.is_open()) return;
    for (const auto& [rank, boxes] : near) {
      Link& link = links_.emplace_back();
      if (rank == MPI_UNDEFINED) continue;
      link.own = {window_.memory_of(call, node.rank()) + own_offsets.data()[rank], room_for(boxes->sent)};
      link.theirs = {window_.memory_of(call, rank) + their_offsets.data()[rank], room_for(boxes->received)};
    }
  }

  // The outbox for `bytes` to or from a neighbour, or null if they go in a message. Both ranks answer alike.
  char* find(std::size_t neighbour, bool sends, int parity, Index bytes) const {
    if (!window_.is_open() || bytes <= most_in_message) return nullptr;
    const Pair& pair = sends ? links_[neighbour].own : links_[neighbour].theirs;
    return bytes <= pair.room ? pair.first + parity * pair.room : nullptr;
  }

  void sync(const MpiCall& call) const { window_.sync(call); }

 private:
  static constexpr Index most_in_message = 256;  // so few bytes arrive as soon as an empty message
  static constexpr double largest_cell = 256;    // in bytes, over all the fields of an exchange

  struct Pair {
    char* first = nullptr;
    Index room = 0;  // of each
  };

  struct Link {
    Pair own;
    Pair theirs;
  };

  // A double cannot overflow, however large the grid.
  static double cells_in(const std::vector<HaloBox>& boxes) {
    double cells = 0;
    for (const HaloBox& box : boxes)
      cells += static_cast<double>(box[0].size()) * static_cast<double>(box[1].size()) *
               static_cast<double>(box[2].size());
    return cells;
  }

  SharedWindow window_;
  std::vector<Link> links_;
};

}  // namespace WEFT_NAMESPACE::detail
