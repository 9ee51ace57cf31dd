// Halo: fills the ghost cells of fields from the ranks that own them.
#pragma once

#include <exception>
#include <functional>
#include <list>

#include "weft/mpi/halo_plan.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// The messages of one exchange at a time. As in transfer.hpp, a tag keeps a message from a receive of another
// size. Its lowest bit alternates, to tell such a message from the next one of a neighbour that is ahead.
class HaloMessages {
 public:
  explicit HaloMessages(MpiGroup& group) : channel_(MPI_Comm{group.collectives}), slots_(group.tags / 2) {}

  void post_receives(const MpiCall& call, const HaloPlan& plan, std::uint64_t signature, char* buffer) {
    tag_ = 2 * static_cast<int>((signature >> 32) % static_cast<std::uint64_t>(slots_)) + 1 - tag_ % 2;
    requests_.assign(2 * plan.messages.size(), MPI_REQUEST_NULL);
    post(call, plan, MPI_Irecv, &HaloMessage::received, buffer, 0);
  }

  void post_sends(const MpiCall& call, const HaloPlan& plan, char* buffer) {
    post(call, plan, MPI_Isend, &HaloMessage::sent, buffer, plan.messages.size());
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
    return stranger;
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
  void post(const MpiCall& call, const HaloPlan& plan, Start start, Interval HaloMessage::* part,
            char* buffer, std::size_t request) {
    for (const HaloMessage& message : plan.messages) {
      const Interval bytes = message.*part;
      call.check(with_bytes(bytes.size(), [&](int count, MPI_Datatype type) {
        return start(buffer + bytes.begin, count, type, message.rank, tag_, channel_, &requests_[request++]);
      }));
    }
  }

  // Replaces a receive by one for the message that came instead, so that its sender can finish too.
  void drop(const MpiCall& call, const MPI_Status& status, MPI_Request& request, MpiBuffer& buffer) const {
    call.check(MPI_Cancel(&request));
    call.check(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MPI_Count bytes = 0;
    MPI_Get_elements_x(&status, MPI_BYTE, &bytes);
    buffer = MpiBuffer::in<HostSpace>(bytes);
    call.check(with_bytes(bytes, [&](int count, MPI_Datatype type) {
      return MPI_Irecv(buffer.data, count, type, status.MPI_SOURCE, status.MPI_TAG, channel_, &request);
    }));
  }

  MpiChannel channel_;
  Index slots_;
  int tag_ = 0;
  std::vector<MPI_Request> requests_;  // the receives, then the sends
};

}  // namespace detail

namespace mpi {

/// Which ghost cells a Halo fills: all, or only those across a face, which is all that a star stencil reads.
enum class Ghosts { faces_and_corners, faces };

/// A Field that can be written, in memory that kernels of Space can touch.
template <class V, int D, class Space>
concept HaloField = Field<V, D> && WritableView<V> && detail::can_access<Space, typename V::memory_space>;

/// Exchanges the ghost cells of fields on a Decomposition. A field has the block's extents, with `width`
/// ghost cells on both sides of each. Ghosts beyond an edge that is not periodic are left alone.
template <int D, ExecutionSpace Space = DefaultExecutionSpace>
class Halo {
  using Memory = typename Space::memory_space;
  static constexpr bool on_host = detail::on_host<Space>;

 public:
  /// All ranks make it together. `width` is one number, or one for each dimension, and may exceed a block.
  /// Exchanges run in order on `space`. Throws Error on all ranks if their arguments differ.
  Halo(const Space& space, const Decomposition<D>& grid, detail::PerDimension<D> width,
       Ghosts ghosts = Ghosts::faces_and_corners)
      : space_(space), grid_(grid), width_(width.values), messages_(group_of(grid.communicator())) {
    const std::string widths =
        (detail::Message() << "widths " << detail::Joined{width_.data(), D, ", "}).text();
    const bool valid =
        std::all_of(width_.begin(), width_.end(), [](Index w) { return w >= 0 && w <= INT32_MAX; });
    call().agree(widths + (ghosts == Ghosts::faces ? ", faces" : ", with corners"),
                 valid ? "" : "it cannot have the " + widths);
    neighbours_ = detail::halo_neighbours(axes_of(grid), width_.data(), ghosts == Ghosts::faces_and_corners);
  }

  /// Without an instance, an exchange starts after the work of every instance, and ends on the default one.
  Halo(const Decomposition<D>& grid, detail::PerDimension<D> width, Ghosts ghosts = Ghosts::faces_and_corners)
      : Halo(Space{}, grid, width, ghosts) {
    follows_all_work_ = true;
  }

  Halo(const Halo&) = delete;
  Halo& operator=(const Halo&) = delete;

  /// Finishes an exchange that has started, unless an exception is unwinding.
  ~Halo() {
    if (plan_ != nullptr && detail::mpi_is_running() && std::uncaught_exceptions() <= exceptions_) finish();
    if (plan_ != nullptr && detail::mpi_is_running()) {
      messages_.abandon();
      static_cast<void>(new (std::nothrow)
                            detail::MpiBuffer(for_mpi_));  // never freed, as MPI may still use it
    }
    if (staged_ && std::uncaught_exceptions() <= exceptions_) space_.fence();
  }

  /// Sends the fields' outer cells, in one message to each neighbour. All ranks pass fields of the same types
  /// and components, with the first in the same layout. Until `finish`, kernels may read and write all but
  /// the ghosts. Throws Error if a field has other extents, or an exchange has started already.
  template <HaloField<D, Space>... Fields>
    requires(sizeof...(Fields) > 0)
  void start(const Fields&... fields) {
    if (plan_ != nullptr) call().fail("start was called again before finish");
    const detail::HaloField shapes[] = {{detail::shape_of(fields),
                                         detail::mpi_element<typename Fields::value_type>(),
                                         alignof(typename Fields::value_type)}...};
    const auto known = std::find_if(plans_.begin(), plans_.end(), [&](const Plan& plan) {
      return std::equal(plan.fields.begin(), plan.fields.end(), std::begin(shapes), std::end(shapes));
    });
    if (known == plans_.end() || (... || (fields.data() == nullptr))) (check(fields), ...);
    Plan& plan = known != plans_.end() ? *known : new_plan({std::begin(shapes), std::end(shapes)});

    if (follows_all_work_) weft::fence();
    if constexpr (on_host) messages_.post_receives(call(), plan, plan.signature, for_mpi_.data);
    std::size_t place = 0;
    (copy<true>(plan, place++, fields), ...);
    if (staged_) move_bytes(for_mpi_, buffer_, plan.sent);
    if constexpr (!on_host) {
      space_.fence();  // which also frees the buffer of the last exchange
      messages_.post_receives(call(), plan, plan.signature, for_mpi_.data);
    }
    messages_.post_sends(call(), plan, for_mpi_.data);
    plan_ = &plan;
    end_ = [this, &plan, fields...](int stranger) {
      if (stranger >= 0) fail_mismatch(stranger, (... + (" \"" + fields.label() + "\"")));
      std::size_t next = 0;
      (copy<false>(plan, next++, fields), ...);
    };
  }

  /// Waits for the neighbours' cells, and writes the ghosts in order on the instance. Throws Error, and
  /// writes none, if a neighbour sent other fields.
  void finish() {
    if (plan_ == nullptr) call().fail("finish was called before start");
    const int stranger = messages_.wait(call(), *plan_);
    const Plan& plan = *std::exchange(plan_, nullptr);
    if (staged_) move_bytes(buffer_, for_mpi_, plan.received);
    std::exchange(end_, nullptr)(stranger);
  }

  /// `start`, then `finish`.
  template <HaloField<D, Space>... Fields>
    requires(sizeof...(Fields) > 0)
  void exchange(const Fields&... fields) {
    start(fields...);
    finish();
  }

 private:
  using Pieces = View<detail::HaloPiece*, Memory>;

  struct Plan : detail::HaloPlan {
    using HaloPlan::HaloPlan;
    std::uint64_t signature = 0;
    std::vector<Pieces> tables[2];  // the unpacked and the packed pieces, where kernels can read them
  };

  detail::MpiCall call() const { return {group_of(grid_.communicator()), "Halo"}; }

  [[noreturn]] void fail_mismatch(int rank, const std::string& labels) const {
    call().fail("it exchanges" + labels + ", but rank " + std::to_string(rank) +
                " sent fields of other types, components or layouts");
  }

  template <class V>
  void check(const V& field) const {
    const detail::Shape shape = detail::shape_of(field);
    Array<Index, D> needed{};
    for (int d = 0; d < D; ++d) needed[d] = grid_.extent(d) + 2 * width_[d];
    if (!std::equal(needed.begin(), needed.end(), shape.extent)) {
      call().fail(detail::view_text(field.label()) + (detail::Message()
                                                      << " is " << shape.extents()
                                                      << ", but this rank's block with its ghosts is "
                                                      << detail::Joined{needed.data(), D, "×"})
                                                         .text());
    }
    if (const std::string problem = detail::access_problem(field, true); !problem.empty())
      call().fail(problem);
  }

  Plan& new_plan(const std::vector<detail::HaloField>& fields) {
    constexpr std::size_t most_plans = 16;
    const detail::Shape& first = fields[0].shape;
    const bool left = first.stride[0] < first.stride[first.rank - 1];
    Plan plan(neighbours_, grid_.communicator().rank(), D, fields, left,
              on_host ? Index{32} << 10 : detail::largest_index);
    plan.signature = left ? 1 : 0;
    for (std::size_t f = 0; f < fields.size(); ++f) {
      const detail::HaloField& field = fields[f];
      for (const Index term :
           {Index{field.type.kind}, field.type.bytes, field.alignment, field.shape.extent[D]})
        plan.signature = detail::hashed(plan.signature, static_cast<std::uint64_t>(term));
      plan.tables[0].push_back(table_of(plan.unpacked[f]));
      plan.tables[1].push_back(table_of(plan.packed[f]));
    }
    space_.fence();
    if (plan.bytes > capacity_) {
      buffer_ = detail::MpiBuffer::in<Memory>(plan.bytes);
      for_mpi_ = staged_ ? detail::MpiBuffer::pinned(plan.bytes) : buffer_;
      capacity_ = plan.bytes;
    }
    if (plans_.size() == most_plans) plans_.pop_front();
    return plans_.emplace_back(std::move(plan));
  }

  Pieces table_of(const std::vector<detail::HaloPiece>& pieces) const {
    const Pieces table(view_alloc("weft::mpi::Halo", WithoutInitializing), pieces.size());
    if (!pieces.empty())
      detail::copy_bytes(space_, table.data(), pieces.data(), pieces.size() * sizeof pieces[0]);
    return table;
  }

  void move_bytes(const detail::MpiBuffer& to, const detail::MpiBuffer& from, detail::Interval bytes) const {
    if (bytes.size() > 0)
      detail::copy_bytes(space_, to.data + bytes.begin, from.data + bytes.begin,
                         static_cast<std::size_t>(bytes.size()));
  }

  template <bool Packs, class V>
  void copy(const Plan& plan, std::size_t place, const V& field) const {
    using T = typename V::value_type;
    const std::vector<detail::HaloPiece>& pieces = (Packs ? plan.packed : plan.unpacked)[place];
    if (pieces.empty()) return;
    const Index elements = pieces.back().first + pieces.back().size();
    const bool is_short = static_cast<std::size_t>(elements) * sizeof(T) <= detail::serial_bytes_limit;
    const detail::ProfiledLaunch profiled(space_, "weft::mpi::Halo");
    detail::launch_range(
        space_, "weft::mpi::Halo", {0, on_host ? std::ssize(pieces) : elements, is_short ? elements : 1},
        detail::HaloCopy<T, Packs, on_host>{field.data(), buffer_.data,
                                            plan.tables[Packs ? 1 : 0][place].data(), std::ssize(pieces)});
  }

  Space space_;
  Decomposition<D> grid_;
  Array<Index, D> width_;
  detail::HaloMessages messages_;
  std::map<int, detail::HaloNeighbour> neighbours_;
  std::list<Plan> plans_;  // one for each list of shapes that has been exchanged
  bool staged_ = !on_host && !grid_.communicator().uses_device_buffers();
  bool follows_all_work_ = false;
  int exceptions_ = std::uncaught_exceptions();
  Index capacity_ = 0;
  detail::MpiBuffer buffer_;      // where kernels pack
  detail::MpiBuffer for_mpi_;     // the same, or its pinned twin
  const Plan* plan_ = nullptr;    // of the exchange that has started
  std::function<void(int)> end_;  // which keeps its fields alive
};

template <int D, class... Rest>
Halo(Decomposition<D>, std::type_identity_t<detail::PerDimension<D>>, Rest...) -> Halo<D>;
template <ExecutionSpace Space, int D, class... Rest>
Halo(Space, Decomposition<D>, std::type_identity_t<detail::PerDimension<D>>, Rest...) -> Halo<D, Space>;

}  // namespace mpi
}  // namespace WEFT_NAMESPACE
