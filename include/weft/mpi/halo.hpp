// Halo: fills the ghost cells of fields from the ranks that own them.
#pragma once

#include <exception>
#include <functional>
#include <list>
#include <span>

#include "weft/mpi/halo_copy.hpp"
#include "weft/mpi/halo_messages.hpp"

namespace WEFT_NAMESPACE {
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
    call_.agree(widths + (ghosts == Ghosts::faces ? ", faces" : ", with corners"),
                valid ? "" : "it cannot have the " + widths);
    neighbours_ = detail::halo_neighbours(axes_of(grid), width_.data(), ghosts == Ghosts::faces_and_corners);
    if constexpr (on_host) messages_.share_memory(call_, neighbours_);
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
    if (messages_.are_pending() && detail::mpi_is_running()) {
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
    if (plan_ != nullptr) call_.fail("start was called again before finish");
    set_subject(fields...);
    const detail::HaloField shapes[] = {{detail::shape_of(fields),
                                         detail::mpi_element<typename Fields::value_type>(),
                                         alignof(typename Fields::value_type)}...};
    const auto known = std::find_if(plans_.begin(), plans_.end(), [&](const Plan& plan) {
      return std::equal(plan.fields.begin(), plan.fields.end(), std::begin(shapes), std::end(shapes));
    });
    if (known == plans_.end() || (... || (fields.data() == nullptr))) (check(fields), ...);
    Plan& plan = known != plans_.end() ? *known : new_plan({std::begin(shapes), std::end(shapes)});

    if (follows_all_work_) weft::fence();
    if constexpr (on_host) {
      messages_.post_receives(call_, plan, plan.signature, for_mpi_.data);
      char* const* const places = messages_.places(plan, true, buffer_.data);
      copy<true>(plan, Part::sent, places, fields...);
      messages_.post_sends(call_, plan, for_mpi_.data);
      copy<true>(plan, Part::kept, places, fields...);
    } else {
      copy<true>(plan, Part::all, nullptr, fields...);
      if (staged_) move_bytes(for_mpi_, buffer_, plan.sent);
      space_.fence();  // which also frees the buffer of the last exchange
      messages_.post_receives(call_, plan, plan.signature, for_mpi_.data);
      messages_.post_sends(call_, plan, for_mpi_.data);
    }
    plan_ = &plan;
    end_ = [this, &plan, fields...](int stranger) {
      if (stranger >= 0) fail_mismatch(stranger, (... + (" \"" + fields.label() + "\"")));
      copy<false>(plan, Part::all, messages_.places(plan, false, buffer_.data), fields...);
    };
  }

  /// Waits for the neighbours' cells, and writes the ghosts in order on the instance. Throws Error, and
  /// writes none, if a neighbour sent other fields.
  void finish() {
    if (plan_ == nullptr) call_.fail("finish was called before start");
    const int stranger = messages_.wait(call_, *plan_);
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
  using Chunks = View<detail::HaloChunk*, Memory>;

  enum class Part { all, sent, kept };  // the chunks for other ranks, or for this one

  struct Plan : detail::HaloPlan {
    using HaloPlan::HaloPlan;
    std::uint64_t signature = 0;
    std::vector<Chunks> tables[2];  // the unpacked and the packed chunks, where a GPU can read them
  };

  // An error from MPI names the first field.
  template <class First, class... Rest>
  void set_subject(const First& first, const Rest&... /*rest*/) {
    call_.subject.assign("View \"").append(first.label()).push_back('"');
  }

  [[noreturn]] void fail_mismatch(int rank, const std::string& labels) const {
    call_.fail("it exchanges" + labels + ", but rank " + std::to_string(rank) +
               " sent fields of other types, components or layouts");
  }

  template <class V>
  void check(const V& field) const {
    const detail::Shape shape = detail::shape_of(field);
    Array<Index, std::size_t{D}> needed{};
    for (int d = 0; d < D; ++d) needed[d] = grid_.extent(d) + 2 * width_[d];
    if (!std::equal(needed.begin(), needed.end(), shape.extent)) {
      call_.fail(detail::view_text(field.label()) + (detail::Message()
                                                     << " is " << shape.extents()
                                                     << ", but this rank's block with its ghosts is "
                                                     << detail::Joined{needed.data(), D, "×"})
                                                        .text());
    }
    if (const std::string problem = detail::access_problem(field, true); !problem.empty())
      call_.fail(problem);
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
      if (on_host) continue;
      plan.tables[0].push_back(table_of(plan.unpacked[f]));
      plan.tables[1].push_back(table_of(plan.packed[f]));
    }
    space_.fence();
    if (plan.bytes > capacity_) {
      buffer_ = detail::MpiBuffer::in(space_, plan.bytes);
      for_mpi_ = staged_ ? detail::MpiBuffer::pinned(plan.bytes) : buffer_;
      capacity_ = plan.bytes;
    }
    if (plans_.size() == most_plans) plans_.pop_front();
    return plans_.emplace_back(std::move(plan));
  }

  Chunks table_of(const std::vector<detail::HaloChunk>& chunks) const {
    const Chunks table(view_alloc("weft::mpi::Halo", WithoutInitializing), chunks.size());
    if (!chunks.empty())
      detail::copy_bytes(space_, table.data(), chunks.data(), chunks.size() * sizeof chunks[0]);
    return table;
  }

  void move_bytes(const detail::MpiBuffer& to, const detail::MpiBuffer& from, detail::Interval bytes) const {
    if (bytes.size() > 0)
      detail::copy_bytes(space_, to.data + bytes.begin, from.data + bytes.begin,
                         static_cast<std::size_t>(bytes.size()));
  }

  // A GPU copies all chunks at once, and needs no `places`.
  template <bool Packs, class... Fields>
  void copy(const Plan& plan, Part part, char* const* places, const Fields&... fields) const {
    std::size_t number = 0;
    (copy_field<Packs>(plan, part, places, number++, fields.data()), ...);
  }

  template <bool Packs, class T>
  void copy_field(const Plan& plan, Part part, [[maybe_unused]] char* const* places, std::size_t number,
                  T* field) const {
    std::span<const detail::HaloChunk> chunks = (Packs ? plan.packed : plan.unpacked)[number];
    if (part != Part::all) {
      const auto edge = std::partition_point(
          chunks.begin(), chunks.end(), [&](const detail::HaloChunk& chunk) { return plan.is_kept(chunk); });
      chunks = part == Part::kept ? std::span(chunks.begin(), edge) : std::span(edge, chunks.end());
    }
    if (chunks.empty()) return;
    const Index elements = chunks.back().first + chunks.back().size() - chunks.front().first;
    const detail::ProfiledLaunch profiled(space_, "weft::mpi::Halo");
    if constexpr (on_host) {
      const bool is_short = static_cast<std::size_t>(elements) * sizeof(T) <= detail::serial_bytes_limit;
      detail::launch_range(space_, "weft::mpi::Halo", {0, std::ssize(chunks), is_short ? elements : 1},
                           detail::HaloCopyByChunks<T, Packs>{field, places, chunks.data()});
    } else {
      const detail::HaloChunk* const table = plan.tables[Packs ? 1 : 0][number].data();
      detail::launch_range(
          space_, "weft::mpi::Halo", {0, elements},
          detail::HaloCopyByElements<T, Packs>{field, buffer_.data, table, std::ssize(chunks)});
    }
  }

  Space space_;
  Decomposition<D> grid_;
  detail::MpiCall call_{group_of(grid_.communicator()), "Halo"};
  Array<Index, std::size_t{D}> width_;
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
