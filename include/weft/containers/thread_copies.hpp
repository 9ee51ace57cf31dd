// Gives each host thread a copy of an array to itself, whichever launch it works for.
#pragma once

#include <algorithm>
#include <atomic>
#include <memory>

#include "weft/core.hpp"

namespace WEFT_NAMESPACE::detail {

// The threads of one launch find their copies by their numbers, in a table. Those numbers repeat in a launch
// that runs beside it, so each copy records its owner, and a thread that finds its place taken gets an extra
// copy.
template <class T>
class ThreadCopies {
 public:
  ThreadCopies() = default;

  // `table` has `count` copies that start `pitch` elements apart. Extra ones start as `identity`.
  ThreadCopies(T* table, Index count, Index pitch, const T& identity)
      : table_(table), pitch_(pitch), owners_("owners", count), extras_("extra copies") {
    extras_.data()->identity = identity;
  }

  [[gnu::always_inline]] T* own() const {
    const Index place = current_kernel.thread;
    const bool in_table = place < static_cast<Index>(owners_.size());
    std::uintptr_t* const owner = in_table ? owners_.data() + place : nullptr;
    if (in_table && (__atomic_load_n(owner, __ATOMIC_RELAXED) == this_thread() || claim(owner))) [[likely]]
      return table_ + place * pitch_;
    return own_extra(*extras_.data(), pitch_);
  }

  template <class Visit>
  void for_each_extra(const Visit& visit) const {
    if (!extras_.is_allocated()) return;
    for (Extra* extra = extras_.data()->first; extra != nullptr; extra = extra->next)
      visit(extra->values.get());
  }

  // Refills the extra copies, and lets other threads have the table.
  void reset() const {
    std::fill_n(owners_.data(), owners_.size(), 0);
    for_each_extra([&](T* values) { std::fill_n(values, pitch_, extras_.data()->identity); });
  }

 private:
  struct Extra {
    std::uintptr_t owner;
    std::unique_ptr<T[]> values;
    Extra* next;
  };

  // Threads search this list while others add to it.
  struct Extras {
    std::atomic<Extra*> first = nullptr;
    T identity{};

    ~Extras() {
      for (Extra* extra = first; extra != nullptr;) delete std::exchange(extra, extra->next);
    }
  };

  // No two living threads have the same.
  static std::uintptr_t this_thread() { return reinterpret_cast<std::uintptr_t>(&current_kernel); }

  [[gnu::noinline]] static bool claim(std::uintptr_t* owner) {
    std::uintptr_t nobody = 0;
    return __atomic_load_n(owner, __ATOMIC_RELAXED) == nobody &&
           __atomic_compare_exchange_n(owner, &nobody, this_thread(), false, __ATOMIC_RELAXED,
                                       __ATOMIC_RELAXED);
  }

  [[gnu::noinline]] static T* own_extra(Extras& extras, Index pitch) {
    for (Extra* extra = extras.first; extra != nullptr; extra = extra->next) {
      if (extra->owner == this_thread()) return extra->values.get();
    }
    auto values = std::make_unique<T[]>(static_cast<std::size_t>(pitch));
    std::fill_n(values.get(), pitch, extras.identity);
    auto* const added = new Extra{this_thread(), std::move(values), extras.first};
    while (!extras.first.compare_exchange_weak(added->next, added)) {
    }
    return added->values.get();
  }

  T* table_ = nullptr;
  Index pitch_ = 0;
  View<std::uintptr_t*, HostSpace> owners_;
  View<Extras, HostSpace> extras_;
};

}  // namespace WEFT_NAMESPACE::detail
