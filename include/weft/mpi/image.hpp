// Presents any view to MPI as contiguous bytes: in place where it can, and else through a buffer.
#pragma once

#include "weft/backend/pinned_pool.hpp"
#include "weft/io/npy.hpp"
#include "weft/mpi/communicator.hpp"

namespace WEFT_NAMESPACE {
namespace mpi {

/// A view whose elements can be sent as bytes.
template <class V>
concept Sendable = AnyView<V> && std::is_trivially_copyable_v<typename V::value_type>;

/// One that can be written too.
template <class V>
concept Receivable = Sendable<V> && WritableView<V>;

}  // namespace mpi

namespace detail {

// Numbers are told apart by kind and size, and structs by size alone.
template <class T>
constexpr NpyType mpi_element() {
  if constexpr (NpyElement<std::remove_const_t<T>>) {
    return npy_type<std::remove_const_t<T>>;
  } else {
    return {'s', sizeof(T)};
  }
}

inline std::string element_text(NpyType type) {
  return type.kind == 's' ? std::to_string(type.bytes) + "-byte elements" : type.name();
}

inline std::string array_text(Joined extents, NpyType type) {
  return (Message() << extents << " of ").text() + element_text(type);
}

// How a shape's dimensions nest: three bits for each, with the fastest lowest.
using Nesting = std::uint64_t;

inline Nesting nesting_of(const Shape& shape) {
  const auto order = shape.by_stride();
  Nesting nesting = 0;
  for (int k = 0; k < shape.rank; ++k) nesting |= static_cast<Nesting>(order[k]) << 3 * k;
  return nesting;
}

inline Nesting dense_nesting(int rank, bool left) {
  Nesting nesting = 0;
  for (int k = 0; k < rank; ++k) nesting |= static_cast<Nesting>(left ? k : rank - 1 - k) << 3 * k;
  return nesting;
}

inline Shape packed_as(Shape shape, Nesting nesting) {
  Index step = 1;
  for (int k = 0; k < shape.rank; ++k, nesting >>= 3) {
    shape.stride[nesting & 7] = step;
    step *= max(shape.extent[nesting & 7], 1);
  }
  return shape;
}

template <AnyView V>
Shape shape_of(const V& view) {
  return ViewAccess::geometry(view);
}

// Why a call cannot read, or write, this view, or nothing.
template <AnyView V>
std::string access_problem(const V& view, bool writes) {
  const Footprint place = footprint(view);
  if (place.data == nullptr && view.size() > 0) return view_text(view.label()) + " refers to no memory";
  if (writes && overlaps_itself(place))
    return view_text(view.label()) + " has strides that give two indices one element";
  return {};
}

// Bytes in a memory space, or pinned for copies to and from one.
struct MpiBuffer {
  std::shared_ptr<void> owner;
  char* data = nullptr;

  // MPI may use them only after `space` has been fenced.
  template <class Space>
  static MpiBuffer in(const Space& space, Index bytes) {
    const auto block =
        std::make_shared<Workspace<typename Space::memory_space>>(space, static_cast<std::size_t>(bytes));
    return {block, block->template as<char>()};
  }

  static MpiBuffer pinned(Index bytes) {
    const std::shared_ptr<void> block = PinnedPool::instance().take(static_cast<std::size_t>(max(bytes, 1)));
    return {block, static_cast<char*>(block.get())};
  }
};

inline namespace WEFT_DETAIL_FILE_KIND {

// It keeps the view alive. Each call has finished with the device when it returns.
template <class Space, class T, int Rank, class Memory>
class MpiImage {
  template <class Where, class Element = std::remove_const_t<T>>
  using Strided = View<DynamicData<Element, Rank>, LayoutStride, Where>;

 public:
  template <AnyView V>
  MpiImage(bool device_buffers, const Space& space, const V& view, Nesting nesting)
      : space_(space),
        view_(view),
        shape_(packed_as(shape_of(view), nesting)),
        staged_(!on_host<Memory> && !device_buffers) {
    in_place_ =
        view.size() == 0 || (!staged_ && same_elements(footprint(view), {view.data(), sizeof(T), shape_}));
    if (in_place_) {
      buffer_.data = reinterpret_cast<char*>(const_cast<std::remove_const_t<T>*>(view.data()));
    } else if (staged_) {
      buffer_ = MpiBuffer::pinned(bytes());
    } else if constexpr (std::is_same_v<typename Space::memory_space, Memory>) {
      buffer_ = MpiBuffer::in(space, bytes());
    } else {
      const typename Memory::execution_space owner;
      buffer_ = MpiBuffer::in(owner, bytes());
      owner.fence();
    }
  }

  char* data() const { return buffer_.data; }
  Index bytes() const { return shape_.size() * Index{sizeof(T)}; }

  // Makes the bytes those of the view, after the work queued on the instance.
  void pack() const {
    if (!in_place_) as_view(shape_, [&](const auto& image) { weft::deep_copy(space_, image, view_); });
    space_.fence();
  }

  // Waits until MPI may write the bytes.
  void prepare() const { space_.fence(); }

  // Sets the view to the bytes, which arrived with this nesting.
  void unpack(Nesting nesting) const {
    const Shape arrived = packed_as(shape_, nesting);
    if (view_.size() == 0 ||
        (in_place_ && same_elements(footprint(view_), {view_.data(), sizeof(T), arrived})))
      return;
    as_view(arrived, [&](const auto& image) { weft::deep_copy(space_, view_, image); });
    space_.fence();
  }

 private:
  template <class Use>
  void as_view(const Shape& shape, const Use& use) const {
    auto* const elements = reinterpret_cast<std::remove_const_t<T>*>(buffer_.data);
    if constexpr (!on_host<Memory>) {
      if (staged_) return use(Strided<HostSpace>(elements, layout_of(shape)));
    }
    use(Strided<Memory>(elements, layout_of(shape)));
  }

  Space space_;
  Strided<Memory, T> view_;
  Shape shape_;
  bool staged_;
  bool in_place_;
  MpiBuffer buffer_;
};

template <class Space, AnyView V>
using ImageOf = MpiImage<Space, typename V::value_type, V::rank.value, typename V::memory_space>;

// The instance for a call that was given none, once the work of every instance has finished.
template <AnyView V>
typename V::execution_space after_all_work() {
  weft::fence();
  return {};
}

}  // namespace WEFT_DETAIL_FILE_KIND
}  // namespace detail
}  // namespace WEFT_NAMESPACE
