// Carries the packed cells of a halo exchange between neighbours.
#pragma once

#include "weft/mpi/halo_outboxes.hpp"

namespace WEFT_NAMESPACE::detail {

// The messages of one exchange at a time. As in transfer.hpp, a tag keeps a message from a receive of another
// size. Its lowest bit alternates, to tell such a message from the next one of a neighbour that is ahead.
// Where cells pass through an outbox, their message is empty, and only says that they are there.
class HaloMessages {
 public:
  explicit HaloMessages(MpiGroup& group)
      : channel_(MPI_Comm{group.collectives}), tag_pairs_(group.tags / 2) {}

  // All ranks call it together, if their kernels run on the host.
  void share_memory(const MpiCall& call, const std::map<int, HaloNeighbour>& neighbours) {
    outboxes_.connect(call, neighbours);
  }

  void post_receives(const MpiCall& call, const HaloPlan& plan, std::uint64_t signature, char* buffer) {
    tag_ = 2 * static_cast<int>((signature >> 32) % static_cast<std::uint64_t>(tag_pairs_)) + 1 - tag_ % 2;
    requests_.assign(2 * plan.messages.size(), MPI_REQUEST_NULL);
    post(call, plan, MPI_Irecv, false, buffer);
  }

  // Where each message of this exchange is packed, or unpacked from. Last is what the rank passes to itself.
  char* const* places(const HaloPlan& plan, bool sends, char* buffer) {
    places_.resize(plan.messages.size() + 1);
    for (std::size_t m = 0; m < plan.messages.size(); ++m) {
      const Interval bytes = sends ? plan.messages[m].sent : plan.messages[m].received;
      char* const outbox = outboxes_.find(m, sends, tag_ % 2, bytes.size());
      places_[m] = outbox != nullptr ? outbox : buffer + bytes.begin;
    }
    places_.back() = buffer + plan.kept;
    return places_.data();
  }

  void post_sends(const MpiCall& call, const HaloPlan& plan, char* buffer) {
    outboxes_.sync(call);
    post(call, plan, MPI_Isend, true, buffer);
  }

  // Returns a rank that sent other fields, or -1.
  int wait(const MpiCall& call, const HaloPlan& plan) {
    int stranger = -1;
    std::vector<MpiBuffer> dropped;
    for (int done = 0, round = 1; done == 0; ++round) {
      call.check(
          MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE));
      if (done != 0 || round < 1024) continue;
      round = 0;
      for (std::size_t m = 0; m < plan.messages.size(); ++m) {
        int found = 0;
        MPI_Status status;
        call.check(MPI_Iprobe(plan.messages[m].rank, MPI_ANY_TAG, channel_, &found, &status));
        if (found == 0 || status.MPI_TAG % 2 != tag_ % 2) continue;
        stranger = status.MPI_SOURCE;
        drop(call, status, requests_[m], dropped.emplace_back());
      }
    }
    outboxes_.sync(call);
    return stranger;
  }

  bool are_pending() const {
    return std::any_of(requests_.begin(), requests_.end(),
                       [](MPI_Request request) { return request != MPI_REQUEST_NULL; });
  }

  // Withdraws the receives without waiting. MPI may go on using the buffer.
  void abandon() {
    for (std::size_t r = 0; r < requests_.size(); ++r) {
      if (requests_[r] == MPI_REQUEST_NULL) continue;
      if (2 * r < requests_.size()) MPI_Cancel(&requests_[r]);
      MPI_Request_free(&requests_[r]);
    }
  }

 private:
  template <class Start>
  void post(const MpiCall& call, const HaloPlan& plan, Start start, bool sends, char* buffer) {
    for (std::size_t m = 0; m < plan.messages.size(); ++m) {
      const HaloMessage& message = plan.messages[m];
      const Interval bytes = sends ? message.sent : message.received;
      const bool in_outbox = outboxes_.find(m, sends, tag_ % 2, bytes.size()) != nullptr;
      call.check(with_bytes(in_outbox ? 0 : bytes.size(), [&](int count, MPI_Datatype type) {
        return start(buffer + bytes.begin, count, type, message.rank, tag_, channel_,
                     &requests_[sends ? plan.messages.size() + m : m]);
      }));
    }
  }

  // Replaces a receive by one for the message that came instead, so that its sender can finish too.
  void drop(const MpiCall& call, const MPI_Status& status, MPI_Request& request, MpiBuffer& buffer) const {
    call.check(MPI_Cancel(&request));
    call.check(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MPI_Count bytes = 0;
    MPI_Get_elements_x(&status, MPI_BYTE, &bytes);
    buffer = MpiBuffer::in(Serial{}, bytes);
    call.check(with_bytes(bytes, [&](int count, MPI_Datatype type) {
      return MPI_Irecv(buffer.data, count, type, status.MPI_SOURCE, status.MPI_TAG, channel_, &request);
    }));
  }

  MpiChannel channel_;
  Index tag_pairs_;
  int tag_ = 0;
  std::vector<MPI_Request> requests_;  // the receives, then the sends
  HaloOutboxes outboxes_;
  std::vector<char*> places_;
};

}  // namespace WEFT_NAMESPACE::detail
