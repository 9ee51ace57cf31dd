// One message between two ranks: a header that describes the view, and a payload of its bytes.
//
// A receive posts both at once, so that it needs no later call to make progress. Open MPI 4.1 writes past the
// end of a buffer that is too short for its message, so a payload must never meet a receive of another size.
// Its tag therefore holds a hash of its extents, its type and its number among the messages of that rank and
// tag. The header tells when the two will not meet.
#pragma once

#include <algorithm>
#include <functional>

#include "weft/mpi/image.hpp"

namespace WEFT_NAMESPACE::detail {

inline constexpr int mpi_user_tags = 32768;

struct MpiHeader {
  Index kind = 0;
  Index element_bytes = 0;
  Index rank = 0;
  Index extent[max_rank] = {};
  Nesting nesting = 0;
  Index number = 0;
  char label[96] = {};

  MpiHeader() = default;

  MpiHeader(NpyType type, const Shape& shape, const std::string& name)
      : kind(type.kind), element_bytes(type.bytes), rank(shape.rank), nesting(nesting_of(shape)) {
    std::copy_n(shape.extent, shape.rank, extent);
    name.copy(label, sizeof label - 1);
  }

  Index bytes() const {
    Index product = element_bytes;
    for (Index r = 0; r < rank; ++r) product *= extent[r];
    return product;
  }

  std::uint64_t hash() const {
    std::uint64_t sum = 0;
    for (const Index field : {number, kind, element_bytes, rank})
      sum = hashed(sum, static_cast<std::uint64_t>(field));
    for (const Index length : extent) sum = hashed(sum, static_cast<std::uint64_t>(length));
    return sum;
  }

  std::string text() const {
    return array_text({extent, static_cast<int>(rank), "×"}, {static_cast<char>(kind), element_bytes});
  }
};

class MpiTransfer {
 public:
  // Runs once the payload has arrived or left. It holds the memory that MPI uses until then.
  using Delivery = std::function<void(Nesting)>;

  MpiTransfer(const mpi::Communicator& comm, const char* name, const MpiHeader& own, int peer, int tag)
      : comm_(comm), call_{group_of(comm), name, view_text(own.label)}, own_(own), peer_(peer), tag_(tag) {
    if (peer != MPI_PROC_NULL && !call_.rank_problem(peer).empty()) call_.fail(call_.rank_problem(peer));
    if (tag < 0 || tag >= mpi_user_tags)
      call_.fail(call_.subject + ": the tag " + std::to_string(tag) + " is not from 0 to 32767");
  }

  MpiTransfer(const MpiTransfer&) = delete;
  MpiTransfer& operator=(const MpiTransfer&) = delete;
  ~MpiTransfer() { std::erase(call_.group.unchecked, this); }

  const MpiCall& call() const { return call_; }

  void send(const char* data, Delivery delivery) {
    delivery_ = std::move(delivery);
    own_.number = call_.group.sent[{peer_, tag_}]++;
    call_.check(MPI_Isend(&own_, sizeof own_, MPI_BYTE, peer_, tag_, call_.group.headers, &header_));
    call_.check(with_bytes(own_.bytes(), [&](int count, MPI_Datatype type) {
      return MPI_Isend(data, count, type, peer_, payload_tag(own_), call_.group.payloads, &payload_);
    }));
  }

  void receive(char* data, Delivery delivery) {
    delivery_ = std::move(delivery);
    receives_ = true;
    own_.number = call_.group.received[{peer_, tag_}]++;
    call_.check(MPI_Irecv(&theirs_, sizeof theirs_, MPI_BYTE, peer_, tag_, call_.group.headers, &header_));
    post_payload(data, own_);
    call_.group.unchecked.push_back(this);
  }

  // Whether MPI has finished with the memory. It checks the headers of all receives, as the peer of a
  // mismatched one waits until that is noticed.
  bool has_ended() {
    std::erase_if(call_.group.unchecked, [](MpiTransfer* other) { return other->check_header(); });
    if (receives_ && header_ != MPI_REQUEST_NULL) return false;
    return done(header_) && done(payload_);
  }

  void deliver() const {
    if (mismatched_) {
      call_.fail(call_.subject + " is " + own_.text() + ", but rank " + std::to_string(peer_) + " sent " +
                 view_text(theirs_.label) + ", which is " + theirs_.text());
    }
    delivery_(theirs_.nesting);
  }

  // Withdraws what it can without waiting. Returns whether MPI has finished with the memory.
  bool abandon() {
    std::erase(call_.group.unchecked, this);
    int ended = 1;
    for (MPI_Request* const request : {&header_, &payload_}) {
      if (receives_ && *request != MPI_REQUEST_NULL) MPI_Cancel(request);
      int flag = 0;
      int cancelled = 0;
      MPI_Status status;
      MPI_Test(request, &flag, &status);
      flag == 0 ? MPI_Request_free(request) : MPI_Test_cancelled(&status, &cancelled);
      if (request == &header_ && cancelled != 0) --call_.group.received[{peer_, tag_}];
      ended &= flag;
    }
    return ended != 0;
  }

 private:
  int payload_tag(const MpiHeader& header) const {
    const auto hashes = static_cast<std::uint64_t>(call_.group.tags / mpi_user_tags);
    return tag_ + mpi_user_tags * static_cast<int>((header.hash() >> 32) % hashes);
  }

  bool done(MPI_Request& request) const {
    int flag = 0;
    call_.check(MPI_Test(&request, &flag, MPI_STATUS_IGNORE));
    return flag != 0;
  }

  void post_payload(char* data, const MpiHeader& header) {
    call_.check(with_bytes(header.bytes(), [&](int count, MPI_Datatype type) {
      return MPI_Irecv(data, count, type, peer_, payload_tag(header), call_.group.payloads, &payload_);
    }));
  }

  // Returns whether the header has come. A payload that does not fit is taken and dropped, to free its
  // sender.
  bool check_header() {
    if (!done(header_)) return false;
    mismatched_ = theirs_.hash() != own_.hash();
    if (!mismatched_ || payload_ == MPI_REQUEST_NULL || payload_tag(theirs_) == payload_tag(own_))
      return true;
    call_.check(MPI_Cancel(&payload_));
    call_.check(MPI_Wait(&payload_, MPI_STATUS_IGNORE));
    dropped_ = MpiBuffer::in(Serial{}, theirs_.bytes());
    post_payload(dropped_.data, theirs_);
    return true;
  }

  mpi::Communicator comm_;
  MpiCall call_;
  MpiHeader own_;
  MpiHeader theirs_;
  int peer_;
  int tag_;
  bool receives_ = false;
  bool mismatched_ = false;
  MPI_Request header_ = MPI_REQUEST_NULL;
  MPI_Request payload_ = MPI_REQUEST_NULL;
  Delivery delivery_;
  MpiBuffer dropped_;
};

}  // namespace WEFT_NAMESPACE::detail
