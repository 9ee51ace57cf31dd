// Kokkos's UnorderedMap is weft's HashMap.
#pragma once

#include "Kokkos_Core.hpp"
#include "weft/containers/hash_map.hpp"

namespace Kokkos {

using weft::deep_copy;  // NOLINT(misc-unused-using-decls): now with the overload for maps

template <class Key>
using pod_hash = weft::HashBytes<Key>;

template <class Key>
using pod_equal_to = std::equal_to<Key>;

template <class Key, class Value, class Space = DefaultExecutionSpace, class Hash = pod_hash<Key>,
          class Equal = pod_equal_to<Key>>
using UnorderedMap = weft::HashMap<Key, Value, Space, Hash, Equal>;

using UnorderedMapInsertResult = weft::InsertResult;

inline constexpr unsigned UnorderedMapInvalidIndex = ~0U;

}  // namespace Kokkos
