// Atomic operations, and the reference that an atomic view returns.
//
// They are atomic among the threads of one side: the host's, or the GPU's. They order no other access.
#pragma once

#include <concepts>

#include "weft/backend/backend.hpp"

namespace WEFT_NAMESPACE {

/// What atomics work on: numbers, complex numbers and plain structs. Large ones take a lock.
template <class T>
concept AtomicValue = std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T> &&
                      std::is_same_v<T, std::remove_cv_t<T>>;

namespace detail {

template <AtomicOperation Operation, class T, class Update>
WEFT_FORCE_INLINE T update_atomically(T* place, const T& operand, const Update& update) {
  WEFT_IF_HOST(return on_atomic(place, Operation == AtomicOperation::add,
                                [&] { return update_on_host<Operation>(place, operand, update); });)
  WEFT_IF_DEVICE(return update_on_device<Operation>(place, operand, update);)
}

template <class T>
WEFT_FORCE_INLINE bool same_for_exchange(const T& a, const T& b) {
  if constexpr (std::is_floating_point_v<T> && sizeof(T) <= 8) {
    return __builtin_bit_cast(WordOf<sizeof(T)>, a) == __builtin_bit_cast(WordOf<sizeof(T)>, b);
  } else {
    return a == b;
  }
}

}  // namespace detail

// Defines atomic_NAME, which returns nothing; atomic_fetch_NAME, which returns the old value; and
// atomic_NAME_fetch, which returns the new one.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and whole expressions
#define WEFT_DETAIL_ATOMIC(name, operation, result)                                         \
  /** Updates `*place` atomically, and returns the old value. */                            \
  template <AtomicValue T>                                                                  \
  WEFT_FORCE_INLINE T atomic_fetch_##name(T* place, const std::type_identity_t<T>& value) { \
    return detail::update_atomically<detail::AtomicOperation::operation>(                   \
        place, value, [&](const T& old) { return static_cast<T>(result); });                \
  }                                                                                         \
  WEFT_DETAIL_ATOMIC_FORMS(name, result)

#define WEFT_DETAIL_ATOMIC_FORMS(name, result)                                                \
  /** Updates `*place` atomically, and returns the new value. */                              \
  template <AtomicValue T>                                                                    \
  WEFT_FORCE_INLINE T atomic_##name##_fetch(T* place, const std::type_identity_t<T>& value) { \
    const T old = weft::atomic_fetch_##name(place, value);                                    \
    return static_cast<T>(result);                                                            \
  }                                                                                           \
  /** Updates `*place` atomically. */                                                         \
  template <AtomicValue T>                                                                    \
  WEFT_FORCE_INLINE void atomic_##name(T* place, const std::type_identity_t<T>& value) {      \
    weft::atomic_fetch_##name(place, value);                                                  \
  }
// NOLINTEND(bugprone-macro-parentheses)

// Each applies its operation to `*place` and `value`. A minimum or a maximum ignores a NaN operand.
WEFT_DETAIL_ATOMIC(add, add, old + value)
WEFT_DETAIL_ATOMIC(mul, other, old* value)
WEFT_DETAIL_ATOMIC(div, other, old / value)
WEFT_DETAIL_ATOMIC(min, minimum, value < old ? value : old)
WEFT_DETAIL_ATOMIC(max, maximum, old < value ? value : old)
WEFT_DETAIL_ATOMIC(and, bit_and, old& value)
WEFT_DETAIL_ATOMIC(or, bit_or, old | value)
WEFT_DETAIL_ATOMIC(xor, bit_xor, old ^ value)

/// Updates `*place` atomically, and returns the old value.
template <AtomicValue T>
WEFT_FORCE_INLINE T atomic_fetch_sub(T* place, const std::type_identity_t<T>& value) {
  if constexpr (std::is_integral_v<T>) {
    return weft::atomic_fetch_add(place, static_cast<T>(0 - static_cast<std::make_unsigned_t<T>>(value)));
  } else if constexpr (std::is_floating_point_v<T>) {
    return weft::atomic_fetch_add(place, -value);
  } else {
    return detail::update_atomically<detail::AtomicOperation::other>(
        place, value, [&](const T& old) -> T { return old - value; });
  }
}
WEFT_DETAIL_ATOMIC_FORMS(sub, old - value)

#undef WEFT_DETAIL_ATOMIC
#undef WEFT_DETAIL_ATOMIC_FORMS

/// Adds one.
template <AtomicValue T>
WEFT_FORCE_INLINE void atomic_inc(T* place) {
  weft::atomic_add(place, T(1));
}
/// Subtracts one.
template <AtomicValue T>
WEFT_FORCE_INLINE void atomic_dec(T* place) {
  weft::atomic_sub(place, T(1));
}

/// Stores `value`, and returns what was there.
template <AtomicValue T>
WEFT_FORCE_INLINE T atomic_exchange(T* place, const std::type_identity_t<T>& value) {
  return detail::update_atomically<detail::AtomicOperation::other>(place, value,
                                                                   [&](const T& /*old*/) { return value; });
}

/// Stores `desired` if `expected` is there, and returns what was there. Floats are compared by their bits.
template <AtomicValue T>
  requires std::equality_comparable<T>
WEFT_FORCE_INLINE T atomic_compare_exchange(T* place, const std::type_identity_t<T>& expected,
                                            const std::type_identity_t<T>& desired) {
  return detail::update_atomically<detail::AtomicOperation::other>(
      place, desired, [&](const T& old) { return detail::same_for_exchange(old, expected) ? desired : old; });
}

/// Reads a value that other threads may be updating.
template <AtomicValue T>
WEFT_FORCE_INLINE T atomic_load(const T* place) {
  WEFT_IF_HOST(return detail::on_atomic(place, true, [&] { return detail::load_on_host(place); });)
  WEFT_IF_DEVICE(return detail::load_on_device(place);)
}

/// Writes a value that other threads may be reading or updating.
template <AtomicValue T>
WEFT_FORCE_INLINE void atomic_store(T* place, const std::type_identity_t<T>& value) {
  WEFT_IF_HOST(detail::on_atomic(place, false, [&] {
                 detail::store_on_host(place, value);
                 return value;
               });)
  WEFT_IF_DEVICE(detail::store_on_device(place, value);)
}

/// Makes this thread's earlier writes visible to other threads before its later ones.
WEFT_FORCE_INLINE void memory_fence() {
  WEFT_IF_HOST(detail::on_memory_fence(); detail::fence_on_host();)
  WEFT_IF_DEVICE(detail::fence_on_device();)
}

namespace detail {

// The reader's half of a memory_fence, which costs a CPU far less.
WEFT_FORCE_INLINE void acquire_fence() {
  WEFT_IF_HOST(on_memory_fence(); __atomic_thread_fence(__ATOMIC_ACQUIRE);)
  WEFT_IF_DEVICE(fence_on_device();)
}

// An element of a view with MemoryTraits<Atomic>. Like std::atomic_ref, its assignments return values.
template <class T>
class AtomicReference {
  using Value = std::remove_const_t<T>;

 public:
  using value_type = T;

  WEFT_FORCE_INLINE AtomicReference(T& element) : place_(&element) {}
  AtomicReference(const AtomicReference&) = default;
  ~AtomicReference() = default;

  WEFT_FORCE_INLINE operator Value() const { return weft::atomic_load<Value>(place_); }

  // NOLINTBEGIN(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment)
  WEFT_FORCE_INLINE Value operator=(const Value& value) const {
    weft::atomic_store(place_, value);
    return value;
  }
  WEFT_FORCE_INLINE Value operator=(const AtomicReference& other) const {
    return *this = static_cast<Value>(other);
  }
  // NOLINTEND(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment)

  WEFT_FORCE_INLINE Value operator+=(const Value& value) const {
    return weft::atomic_add_fetch(place_, value);
  }
  WEFT_FORCE_INLINE Value operator-=(const Value& value) const {
    return weft::atomic_sub_fetch(place_, value);
  }
  WEFT_FORCE_INLINE Value operator*=(const Value& value) const {
    return weft::atomic_mul_fetch(place_, value);
  }
  WEFT_FORCE_INLINE Value operator/=(const Value& value) const {
    return weft::atomic_div_fetch(place_, value);
  }
  WEFT_FORCE_INLINE Value operator&=(const Value& value) const {
    return weft::atomic_and_fetch(place_, value);
  }
  WEFT_FORCE_INLINE Value operator|=(const Value& value) const {
    return weft::atomic_or_fetch(place_, value);
  }
  WEFT_FORCE_INLINE Value operator^=(const Value& value) const {
    return weft::atomic_xor_fetch(place_, value);
  }
  WEFT_FORCE_INLINE Value operator%=(const Value& value) const {
    return updated([&](const Value& old) { return static_cast<Value>(old % value); });
  }
  WEFT_FORCE_INLINE Value operator<<=(const Value& value) const {
    return updated([&](const Value& old) { return static_cast<Value>(old << value); });
  }
  WEFT_FORCE_INLINE Value operator>>=(const Value& value) const {
    return updated([&](const Value& old) { return static_cast<Value>(old >> value); });
  }
  WEFT_FORCE_INLINE Value operator++() const { return *this += Value(1); }
  WEFT_FORCE_INLINE Value operator--() const { return *this -= Value(1); }
  WEFT_FORCE_INLINE Value operator++(int) const { return weft::atomic_fetch_add(place_, Value(1)); }
  WEFT_FORCE_INLINE Value operator--(int) const { return weft::atomic_fetch_sub(place_, Value(1)); }

 private:
  template <class Update>
  WEFT_FORCE_INLINE Value updated(const Update& update) const {
    return update(update_atomically<AtomicOperation::other>(place_, Value(), update));
  }

  T* place_;
};

}  // namespace detail
}  // namespace WEFT_NAMESPACE
