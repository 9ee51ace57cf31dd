// Lets a rank unpack a halo straight from where its neighbour on the same node packed it.
#pragma once

#include "weft/mpi/halo_plan.hpp"
#include "weft/mpi/shared_block.hpp"

namespace WEFT_NAMESPACE::detail {

// MPI would copy the packed cells once or twice more, which on 16 cores takes as long as packing and
// unpacking. A rank's two outboxes take turns. It fills one again only after the next message of each
// neighbour, who has by then unpacked the last.
//
// Neighbours are numbered as a plan's messages are.
class HaloOutboxes {
 public:
  // A rank and its neighbours call it together. Each learns who can read its outboxes.
  void connect(const MpiCall& call, MPI_Comm channel, const std::vector<int>& ranks, bool wanted) {
    using Addresses = Array<SharedBlock::Address, 2>;
    links_ = std::vector<Link>(ranks.size());
    for (SharedBlock& box : own_) {
      if (wanted && !ranks.empty()) box.create();
    }
    const std::vector<Addresses> offered(ranks.size(), {own_[0].address(), own_[1].address()});
    const std::vector<Addresses> found = trade(call, channel, ranks, offered);
    std::vector<int> reads(ranks.size());
    for (std::size_t m = 0; m < ranks.size() && wanted; ++m) {
      for (int turn = 0; turn < 2; ++turn) links_[m].boxes[turn].attach(found[m][turn]);
      reads[m] = links_[m].boxes[0].is_open() && links_[m].boxes[1].is_open() ? 1 : 0;
    }
    const std::vector<int> is_read = trade(call, channel, ranks, reads);
    for (std::size_t m = 0; m < ranks.size(); ++m) {
      links_[m].shared = reads[m] != 0 && is_read[m] != 0;
      any_shared_ = any_shared_ || links_[m].shared;
    }
  }

  // Whether cells of this size pass through an outbox, to or from this neighbour.
  bool carry(std::size_t neighbour, Interval bytes) const {
    return any_shared_ && links_[neighbour].shared && bytes.size() > most_in_message;
  }

  void reserve(const MpiCall& call, Index bytes) {
    for (SharedBlock& box : own_) {
      if (any_shared_) reach(call, box, bytes);
    }
  }

  char* own(int turn, Interval bytes) const { return own_[turn].data() + bytes.begin; }

  char* of_neighbour(const MpiCall& call, std::size_t neighbour, int turn, Interval bytes) {
    SharedBlock& box = links_[neighbour].boxes[turn];
    reach(call, box, bytes.end);
    return box.data() + bytes.begin;
  }

 private:
  // So few bytes arrive as soon as the note that would say where they lie.
  static constexpr Index most_in_message = 256;

  struct Link {
    SharedBlock boxes[2];
    bool shared = false;
  };

  template <class T>
  static std::vector<T> trade(const MpiCall& call, MPI_Comm channel, const std::vector<int>& ranks,
                              const std::vector<T>& given) {
    std::vector<T> taken(ranks.size());
    std::vector<MPI_Request> requests(2 * ranks.size());
    for (std::size_t m = 0; m < ranks.size(); ++m) {
      call.check(MPI_Irecv(&taken[m], sizeof(T), MPI_BYTE, ranks[m], 0, channel, &requests[2 * m]));
      call.check(MPI_Isend(&given[m], sizeof(T), MPI_BYTE, ranks[m], 0, channel, &requests[2 * m + 1]));
    }
    call.check(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE));
    return taken;
  }

  static void reach(const MpiCall& call, SharedBlock& box, Index bytes) {
    if (!box.reach(bytes))
      call.fail("there is no room for " + std::to_string(bytes) +
                " bytes of shared memory; WEFT_MPI_SHARED_MEMORY=0 does without it");
  }

  SharedBlock own_[2];
  std::vector<Link> links_;
  bool any_shared_ = false;
};

}  // namespace WEFT_NAMESPACE::detail
