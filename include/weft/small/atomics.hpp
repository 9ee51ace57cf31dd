// Atomic sums of Vec and Mat that take no lock.
#pragma once

#include "weft/small/types.hpp"
#include "weft/view/atomics.hpp"

namespace WEFT_NAMESPACE {

/// Updates each element of a Vec or a Mat atomically. The other atomic operations update the whole at once,
/// so they must not meet these two at one place in one kernel.
/// @{
template <AtomicValue T>
  requires detail::VecOrMat<T>
WEFT_FORCE_INLINE void atomic_add(T* place, const std::type_identity_t<T>& value) {
  detail::visit_elements([](auto& sum, const auto& term) { weft::atomic_add(&sum, term); }, *place, value);
}
template <AtomicValue T>
  requires detail::VecOrMat<T>
WEFT_FORCE_INLINE void atomic_sub(T* place, const std::type_identity_t<T>& value) {
  detail::visit_elements([](auto& sum, const auto& term) { weft::atomic_sub(&sum, term); }, *place, value);
}
/// @}

}  // namespace WEFT_NAMESPACE
