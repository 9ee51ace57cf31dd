// Counts the references to an allocation.
#pragma once

#include <string>

#include "weft/backend/hooks.hpp"
#include "weft/base/kernel_scope.hpp"

namespace WEFT_NAMESPACE::detail {

struct Allocation {
  std::string label;
  void (*destroy)(Allocation*) = nullptr;
  void* data = nullptr;
  Index bytes = 0;
  std::size_t count = 0;
  void* device_label = nullptr;  // for a kernel's bounds checks
  long references = 1;
};

// A kernel's body outlives its launch, so a view in the launch's own copy of it is a loan: it counts nothing,
// and neither do its copies. A loan is told from its state alone, so where the compiler sees one being made,
// all later counting folds away. On a GPU every copy is a loan.
class Tracker {
 public:
  constexpr Tracker() = default;

  // Takes over the allocation's first reference.
  Tracker(Allocation* allocation, const char* label)
      : state_(reinterpret_cast<std::uintptr_t>(allocation)), label_(label) {}

  WEFT_FORCE_INLINE Tracker(const Tracker& other) noexcept : state_(other.share()), label_(other.label_) {}

  WEFT_FORCE_INLINE Tracker(Tracker&& other) noexcept : state_(other.state_), label_(other.label_) {
    other.state_ = unowned;
    other.label_ = nullptr;
  }

  WEFT_FORCE_INLINE Tracker& operator=(Tracker other) noexcept {
    const std::uintptr_t old = state_;
    state_ = other.state_;
    label_ = other.label_;
    other.state_ = old;
    return *this;
  }

  // Programs destroy the inner views of a view of views by hand, before the outer one does. The store is
  // volatile so that it outlasts this object, and leaves the outer view no reference to drop.
  WEFT_FORCE_INLINE ~Tracker() {
    WEFT_IF_HOST(if (state_ > on_loan && !on_device()) {
      Allocation* const held = allocation();
      static_cast<volatile std::uintptr_t&>(state_) = unowned;
      drop(held);
    })
  }

  // For an Unmanaged view: the label, but no reference.
  WEFT_FORCE_INLINE Tracker uncounted() const {
    note_use();
    Tracker copy;
    copy.state_ = state_ == on_loan || inside_kernel() ? on_loan : unowned;
    copy.label_ = label_;
    return copy;
  }

  // Kernels skip the checks that WEFT_BOUNDS_CHECK does not ask for.
  WEFT_FORCE_INLINE bool wants_checks() const {
    return bounds_check || (state_ != on_loan && !inside_kernel());
  }

  // Tells the checked back end if a kernel uses a view that it was not given a copy of.
  WEFT_FORCE_INLINE void note_use() const {
    WEFT_IF_HOST(if (on_device() && state_ != on_loan && label_ != nullptr) on_host_handle(this, label_);)
  }

  // Null unless this reference counts.
  Allocation* allocation() const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return state_ > on_loan ? reinterpret_cast<Allocation*>(state_) : nullptr;
  }

  // The label, stored in the same memory space as the elements, or null.
  WEFT_FORCE_INLINE const char* label_beside_data() const { return label_; }
  void set_label_beside_data(const char* label) { label_ = label; }

 private:
  static constexpr std::uintptr_t unowned = 0;
  static constexpr std::uintptr_t on_loan = 1;

  static bool on_device() { return simulates_device && on_simulated_device; }

  WEFT_FORCE_INLINE std::uintptr_t share() const {
    note_use();
    WEFT_IF_DEVICE(return on_loan;)
    WEFT_IF_HOST(if (state_ == on_loan || copying_body || on_device()) return on_loan;
                 if (state_ != unowned) __atomic_fetch_add(&allocation()->references, 1, __ATOMIC_RELAXED);
                 return state_;)
  }

  [[gnu::noinline]] static void drop(Allocation* allocation) noexcept {
    if (__atomic_sub_fetch(&allocation->references, 1, __ATOMIC_ACQ_REL) == 0)
      allocation->destroy(allocation);
  }

  std::uintptr_t state_ = unowned;  // or on_loan, or the address of an Allocation
  const char* label_ = nullptr;
};

}  // namespace WEFT_NAMESPACE::detail
