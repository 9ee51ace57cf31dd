// send and receive, and their forms that return at once.
#pragma once

#include <exception>

#include "weft/mpi/transfer.hpp"

namespace WEFT_NAMESPACE::mpi {

/// A message on its way. It keeps its view alive. Its destructor waits, unless an exception is unwinding.
class [[nodiscard]] Request {
 public:
  /// One that has finished.
  Request() = default;
  explicit Request(std::unique_ptr<detail::MpiTransfer> transfer) : transfer_(std::move(transfer)) {}

  Request(Request&&) noexcept = default;

  /// First ends this request, as the destructor does.
  Request& operator=(Request other) noexcept {
    transfer_.swap(other.transfer_);
    return *this;
  }

  ~Request() {
    if (transfer_ == nullptr || !detail::mpi_is_running()) return;
    if (std::uncaught_exceptions() <= exceptions_) {
      wait();
    } else if (!transfer_->abandon()) {
      static_cast<void>(
          transfer_.release());  // NOLINT(bugprone-unused-return-value): MPI still uses its memory
    }
  }

  /// Whether it has finished. A received view then holds its elements. Throws Error if they did not fit it.
  bool test() {
    if (transfer_ != nullptr && transfer_->has_ended()) std::exchange(transfer_, nullptr)->deliver();
    return transfer_ == nullptr;
  }

  /// Returns once `test` would be true.
  void wait() {
    while (!test()) {
    }
  }

 private:
  std::unique_ptr<detail::MpiTransfer> transfer_;
  int exceptions_ = std::uncaught_exceptions();
};

}  // namespace WEFT_NAMESPACE::mpi

namespace WEFT_NAMESPACE::detail {
inline namespace WEFT_DETAIL_FILE_KIND {

template <bool Receives, class Space, class V>
mpi::Request start_transfer(const Space& space, const mpi::Communicator& comm, const V& view, int peer,
                            int tag) {
  const MpiHeader header(mpi_element<typename V::value_type>(), shape_of(view), view.label());
  auto transfer = std::make_unique<MpiTransfer>(comm, Receives ? "receive" : "send", header, peer, tag);
  if (const std::string problem = access_problem(view, Receives); !problem.empty())
    transfer->call().fail(problem);
  if (peer == MPI_PROC_NULL) return {};
  const ImageOf<Space, V> image(comm.uses_device_buffers(), space, view, header.nesting);
  if constexpr (Receives) {
    image.prepare();
    transfer->receive(image.data(), [image](Nesting nesting) { image.unpack(nesting); });
  } else {
    image.pack();
    transfer->send(image.data(), [image](Nesting /*unknown*/) {});
  }
  return mpi::Request(std::move(transfer));
}

}  // namespace WEFT_DETAIL_FILE_KIND
}  // namespace WEFT_NAMESPACE::detail

namespace WEFT_NAMESPACE::mpi {
inline namespace WEFT_DETAIL_FILE_KIND {

/// Starts to send a view to `rank`, once the work queued on `space` has finished. Leave the elements alone
/// until the request has finished. A tag is from 0 to 32767, and MPI_PROC_NULL sends nothing.
template <ExecutionSpace Space, Sendable V>
Request isend(const Space& space, const Communicator& comm, const V& view, int rank, int tag = 0) {
  return detail::start_transfer<false>(space, comm, view, rank, tag);
}

/// Starts to receive the next view that `rank` sends with this tag, from any layout and memory space. The
/// request throws Error if its extents or element type are not this view's.
template <ExecutionSpace Space, Receivable V>
Request ireceive(const Space& space, const Communicator& comm, const V& view, int rank, int tag = 0) {
  return detail::start_transfer<true>(space, comm, view, rank, tag);
}

/// `isend`, then `wait`. It may wait for the receiver.
template <ExecutionSpace Space, Sendable V>
void send(const Space& space, const Communicator& comm, const V& view, int rank, int tag = 0) {
  mpi::isend(space, comm, view, rank, tag).wait();
}

/// `ireceive`, then `wait`.
template <ExecutionSpace Space, Receivable V>
void receive(const Space& space, const Communicator& comm, const V& view, int rank, int tag = 0) {
  mpi::ireceive(space, comm, view, rank, tag).wait();
}

/// Without an instance, each starts after the work of every instance.
template <Sendable V>
Request isend(const Communicator& comm, const V& view, int rank, int tag = 0) {
  return mpi::isend(detail::after_all_work<V>(), comm, view, rank, tag);
}

template <Receivable V>
Request ireceive(const Communicator& comm, const V& view, int rank, int tag = 0) {
  return mpi::ireceive(detail::after_all_work<V>(), comm, view, rank, tag);
}

template <Sendable V>
void send(const Communicator& comm, const V& view, int rank, int tag = 0) {
  mpi::isend(comm, view, rank, tag).wait();
}

template <Receivable V>
void receive(const Communicator& comm, const V& view, int rank, int tag = 0) {
  mpi::ireceive(comm, view, rank, tag).wait();
}

}  // namespace WEFT_DETAIL_FILE_KIND
}  // namespace WEFT_NAMESPACE::mpi
