// Checks a view's shape and indices, and words what is wrong with them.
#pragma once

#include "weft/backend/hooks.hpp"
#include "weft/base/spaces.hpp"
#include "weft/view/mapping.hpp"
#include "weft/view/tracker.hpp"

namespace WEFT_NAMESPACE::detail {

// The label as far as the running code can read it, or null.
template <class Memory>
WEFT_FORCE_INLINE const char* readable_label(const Tracker& tracker) {
  WEFT_IF_HOST(if (const Allocation* allocation = tracker.allocation()) return allocation->label.c_str();)
  return simulates_device || accessible_here<Memory>() ? tracker.label_beside_data() : nullptr;
}

[[noreturn, gnu::cold, gnu::noinline]] WEFT_FUNCTION inline void fail_index(const char* label,
                                                                            const Shape& shape,
                                                                            const Index* index) {
  fail_out_of_bounds(Message() << "index (" << Joined{index, shape.rank, ", "}
                               << ") is out of bounds for View " << Quoted{label} << " of "
                               << shape.extents());
}

[[noreturn, gnu::cold, gnu::noinline]] WEFT_FUNCTION inline void fail_space(const char* label, Joined index,
                                                                            bool host_memory) {
  Message message;
  if (index.count > 0) message << "element (" << index << ") of ";
  if (label != nullptr) {
    message << "View " << Quoted{label};
  } else {
    message << "a View";
  }
  if (!host_memory)
    fail(message
         << " is in GPU memory, which host code cannot touch; copy it with create_mirror_view_and_copy");
  fail(message << " is in host memory, which a GPU kernel cannot touch",
       "capture the device's view, not its mirror, and deep_copy the data there first");
}

[[noreturn, gnu::cold, gnu::noinline]] WEFT_FUNCTION inline void fail_conversion(const char* label,
                                                                                 const Shape& from,
                                                                                 const Shape& to) {
  fail(Message() << "View " << Quoted{label} << " of " << from.extents() << " with strides ("
                 << from.strides() << ") does not fit a view type that needs " << to.extents()
                 << " with strides (" << to.strides() << ")");
}

// The one hook on element access. It is empty unless checking.
template <class Memory, class T, class MappingType>
WEFT_FORCE_INLINE void on_access([[maybe_unused]] T* data, [[maybe_unused]] const Tracker& tracker,
                                 [[maybe_unused]] const MappingType& mapping,
                                 [[maybe_unused]] const Point<MappingType::rank>& index) {
  if constexpr (bounds_check) {
    bool inside = accessible_here<Memory>();
    for (int r = 0; r < MappingType::rank; ++r) {
      inside = inside && static_cast<std::uint64_t>(index[r]) < static_cast<std::uint64_t>(mapping.extent(r));
    }
    if (!inside) {
      const auto copy = index;  // only this path needs the indices in memory
      if (!accessible_here<Memory>())
        fail_space(readable_label<Memory>(tracker), {copy.data(), MappingType::rank, ", "}, on_host<Memory>);
      fail_index(readable_label<Memory>(tracker), mapping.geometry(), copy.data());
    }
    tracker.note_use();
    on_touch<Memory>(data + mapping.offset(index), tracker.label_beside_data());
  }
}

// Whether two geometries have the same extents and put every element in the same place.
template <int Rank>
WEFT_FUNCTION constexpr bool same_placement(const Geometry<Rank>& a, const Geometry<Rank>& b) {
  bool empty = false;
  bool same_strides = true;
  for (int r = 0; r < Rank; ++r) {
    if (a.extent[r] != b.extent[r]) return false;
    empty = empty || a.extent[r] == 0;
    same_strides = same_strides && (a.extent[r] == 1 || a.stride[r] == b.stride[r]);
  }
  return empty || same_strides;
}

[[noreturn, gnu::cold]] inline void fail_shape(std::string_view label, const Shape& shape,
                                               const char* problem) {
  fail(Message() << "View " << in_quotes(label) << " of " << shape.extents()
                 << " cannot be made: " << problem);
}

// Refuses a shape that no view of this mapping can have.
template <class MappingType>
void check_new_shape(std::string_view label, const Geometry<MappingType::rank>& wanted, Index element_bytes) {
  const char* problem = extents_problem(wanted, element_bytes);
  if (problem == nullptr) problem = strides_problem(wanted, element_bytes);
  if (problem != nullptr) fail_shape(label, wanted, problem);
  const auto possible = MappingType::nearest(wanted).geometry();
  if (same_placement(wanted, possible)) return;
  Message why;
  if (wanted.extent == possible.extent) {
    why << "its leading dimension gives the strides (" << Shape(wanted).strides()
        << "), where the type needs (" << Shape(possible).strides()
        << "); it must cover the contiguous extent, and equal a fixed one";
  } else {
    why << "the type's fixed extents make it " << Shape(possible).extents();
  }
  fail_shape(label, wanted, why.text());
}

}  // namespace WEFT_NAMESPACE::detail
