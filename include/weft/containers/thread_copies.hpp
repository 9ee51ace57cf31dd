// Gives each host thread a copy of an array to itself, whichever launch it works for.
#pragma once

#include <algorithm>
#include <atomic>
#include <forward_list>
#include <memory>
#include <mutex>
#include <vector>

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
    for (const Extra& extra : *extras_.data()->latest) visit(extra.values.get());
  }

  // Refills the extra copies, and lets other threads have the table.
  void reset() const {
    std::fill_n(owners_.data(), owners_.size(), 0);
    for_each_extra([&](T* values) { std::fill_n(values, pitch_, extras_.data()->identity); });
  }

 private:
  struct Extra {
    std::uintptr_t owner;
    std::shared_ptr<T[]> values;
  };

  // Threads search the latest table without a lock, so one that adds to it makes a new version.
  struct Extras {
    std::mutex mutex;
    std::forward_list<std::vector<Extra>> versions;
    std::atomic<const std::vector<Extra>*> latest = &versions.emplace_front();
    T identity{};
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
    for (const Extra& extra : *extras.latest) {
      if (extra.owner == this_thread()) return extra.values.get();
    }
    const std::shared_ptr<T[]> values = std::make_unique<T[]>(static_cast<std::size_t>(pitch));
    std::fill_n(values.get(), pitch, extras.identity);
    const std::lock_guard lock(extras.mutex);
    std::vector<Extra>& next = extras.versions.emplace_front(*extras.latest);
    next.push_back({this_thread(), values});
    extras.latest = &next;
    return values.get();
  }

  T* table_ = nullptr;
  Index pitch_ = 0;
  View<std::uintptr_t*, HostSpace> owners_;
  View<Extras, HostSpace> extras_;
};

}  // namespace WEFT_NAMESPACE::detail
