// from_dlpack: a view that keeps a tensor alive.
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>

#include "weft/dlpack/types.hpp"

namespace WEFT_NAMESPACE::detail {

struct CallDeleter {
  template <class Tensor>
  void operator()(Tensor* tensor) const {
    if (tensor->deleter != nullptr) tensor->deleter(tensor);
  }
};

// What a view's type asks of a tensor.
struct TensorDemands {
  DLDataType type;
  DLPackPlace place;
  int rank;
  std::size_t alignment;
  bool writes;
};

// Where a tensor's elements lie, if it meets the demands. `subject` starts each message.
inline Footprint tensor_footprint(const std::string& subject, const DLTensor& tensor, bool is_read_only,
                                  const TensorDemands& view) {
  const auto fail = [&](const Message& cause) { throw Error(subject + " " + cause.text()); };
  DLPackPlace place{0, tensor.device.device_id};
  std::memcpy(&place.type, &tensor.device.device_type, sizeof place.type);
  check_dlpack_place(subject, place, view.place);
  if (tensor.dtype.code != view.type.code || tensor.dtype.bits != view.type.bits || tensor.dtype.lanes != 1)
    throw DLPackTypeError(subject + " holds " + dlpack_type_name(tensor.dtype) + ", but must hold " +
                          dlpack_type_name(view.type));
  if (tensor.ndim != view.rank)
    throw DLPackTypeError(
        subject + (Message() << " has rank " << tensor.ndim << ", but must have rank " << view.rank).text());
  if (is_read_only && view.writes) fail(Message() << "is read-only, but must be writable");
  if (view.rank > 0 && tensor.shape == nullptr) fail(Message() << "has no shape");

  Footprint found{nullptr, view.type.bits / 8, {}};
  Shape& shape = found.shape;
  shape.rank = view.rank;
  std::copy_n(tensor.shape, shape.rank, shape.extent);
  if (const char* const problem = extents_problem(shape, found.element_bytes))
    fail(Message() << "is " << shape.extents() << ", and " << problem);
  // No strides mean C order. Those that lead to no second element may be anything.
  const bool is_empty = shape.size() == 0;
  Index step = 1;
  for (int r = shape.rank - 1; r >= 0; --r) {
    const bool counts = tensor.strides != nullptr && !is_empty && shape.extent[r] > 1;
    shape.stride[r] = counts ? tensor.strides[r] : step;
    step *= max(shape.extent[r], 1);
  }
  if (const char* const problem = strides_problem(shape, found.element_bytes))
    fail(Message() << "has the strides (" << shape.strides() << "), and " << problem << "; pass a copy");
  if (is_empty) return {&no_elements, found.element_bytes, shape};

  if (tensor.data == nullptr) fail(Message() << "refers to no memory");
  found.data = static_cast<const char*>(tensor.data) + tensor.byte_offset;
  if (reinterpret_cast<std::uintptr_t>(found.data) % view.alignment != 0)
    fail(Message() << "is not aligned to " << view.alignment << " bytes; pass a copy");
  if (view.writes && overlaps_itself(found)) {
    fail(Message() << "is written, but its extents " << shape.extents() << " and strides (" << shape.strides()
                   << ") give two indices one element");
  }
  return found;
}

// The view's layout for a tensor's elements, unless its type cannot describe them.
template <class V>
typename V::array_layout tensor_layout(const std::string& subject, const Shape& shape) {
  using Layout = typename V::array_layout;
  using Map = Mapping<Layout, typename V::dimension>;
  Geometry<V::rank.value> found;
  for (int r = 0; r < V::Rank; ++r) {
    found.extent[r] = shape.extent[r];
    found.stride[r] = shape.stride[r];
    if (V::static_extent(r) != 0 && static_cast<Index>(V::static_extent(r)) != shape.extent[r])
      throw Error(subject + (Message() << " is " << shape.extents() << ", but dimension " << r << " must be "
                                       << V::static_extent(r))
                                .text());
  }
  const Map nearest = Map::nearest(found);
  if (!same_placement(found, nearest.geometry())) {
    throw Error(subject + (Message() << " of " << shape.extents() << " has the strides (" << shape.strides()
                                     << "), but must be contiguous in "
                                     << (std::is_same_v<Layout, LayoutLeft> ? "Fortran" : "C")
                                     << " order; only a LayoutStride view takes any strides")
                              .text());
  }
  return nearest.layout();
}

template <class V, class Tensor>
V import_tensor(const std::string& subject, Tensor* tensor, std::string_view label) {
  if (tensor == nullptr) throw Error(subject + " is null");
  std::unique_ptr<Tensor, CallDeleter> owner(tensor);
  bool is_read_only = false;
  if constexpr (IsVersioned<Tensor>) {
    if (tensor->version.major != dlpack_major) {
      throw Error(subject + (Message() << " has version " << tensor->version.major
                                       << " of DLPack, but weft knows version " << dlpack_major)
                                .text());
    }
    is_read_only = (tensor->flags & dlpack_read_only) != 0;
  }
  using T = typename V::non_const_value_type;
  const Footprint found = tensor_footprint(
      subject, tensor->dl_tensor, is_read_only,
      {dlpack_type<T>(), dlpack_place<typename V::memory_space>(), V::Rank, alignof(T), WritableView<V>});
  const V view(static_cast<T*>(const_cast<void*>(found.data)), tensor_layout<V>(subject, found.shape));
  return qualified_only::with_owner(view, std::move(owner), label);
}

namespace qualified_only {

/// A view of a tensor's elements, with no copy. It takes the tensor over: the `deleter` is called when the
/// last copy of the view goes, or at once if this throws. The elements must be ready for the instances that
/// will use them. Throws DLPackTypeError if the tensor's type, rank or device is not V's, and Error if V
/// cannot have its strides, or would write a read-only tensor.
template <DLPackView V, DLPackTensor Tensor>
  requires V::is_managed
V from_dlpack(Tensor* tensor, std::string_view label = "from_dlpack") {
  return import_tensor<V>("from_dlpack: the tensor", tensor, label);
}

}  // namespace qualified_only
}  // namespace WEFT_NAMESPACE::detail
