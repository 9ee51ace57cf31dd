// HashMap: a table of fixed capacity that all iterations of a kernel can fill at once.
#pragma once

#include <functional>

#include "weft/core.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

WEFT_FORCE_INLINE std::uint64_t scramble(std::uint64_t bits) {
  for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
  return bits ^ bits >> 32;
}

struct NoValue {};

enum SlotState : unsigned { empty_slot, claimed_slot, full_slot, erased_slot };

template <class Map>
struct CountFullSlots {
  Map map;

  WEFT_FUNCTION void operator()(Index slot, Index& count) const { count += map.valid_at(slot) ? 1 : 0; }
};

template <class Map>
struct MoveEntries {
  Map to;
  Map from;

  WEFT_FUNCTION void operator()(Index slot) const {
    if (from.valid_at(slot)) to.insert(from.key_at(slot), from.value_at(slot));
  }
};

}  // namespace detail

/// A hash of a key's bytes. A key with padding needs a hash of its own.
template <class Key>
struct HashBytes {
  WEFT_FUNCTION std::uint64_t operator()(const Key& key) const {
    if constexpr (std::is_integral_v<Key>) {
      return static_cast<std::uint64_t>(key);
    } else {
      const auto* const bytes = reinterpret_cast<const unsigned char*>(&key);
      std::uint64_t hash = 0;
      for (std::size_t i = 0; i < sizeof key; ++i)
        hash = (i % 8 == 0 ? detail::scramble(hash) : hash) ^ std::uint64_t{bytes[i]} << (i % 8 * 8);
      return hash;
    }
  }
};

/// What HashMap::insert did.
class InsertResult {
 public:
  WEFT_FUNCTION InsertResult(std::uint32_t slot, bool is_new) : slot_(slot), is_new_(is_new) {}

  WEFT_FUNCTION bool success() const { return is_new_; }
  WEFT_FUNCTION bool existing() const { return !is_new_ && !failed(); }
  WEFT_FUNCTION bool failed() const { return slot_ == ~std::uint32_t{0}; }
  WEFT_FUNCTION std::uint32_t index() const { return slot_; }

 private:
  std::uint32_t slot_;
  bool is_new_;
};

/// Maps plain keys to plain values; with a Value of void it is a set. Like a view it is a handle, and its
/// functions for entries run where its memory can be touched. One kernel may insert, or erase, or look up
/// with `find`, but not two of these. Which slot an entry gets may differ from run to run.
template <std::copyable Key, class Value = void, AnySpace Space = DefaultExecutionSpace,
          class Hash = HashBytes<Key>, class Equal = std::equal_to<Key>>
class HashMap {
  using Stored = std::conditional_t<std::is_void_v<Value>, detail::NoValue, Value>;

 public:
  using key_type = Key;
  using value_type = Value;
  using size_type = std::uint32_t;
  using insert_result = InsertResult;
  using execution_space = typename Space::execution_space;
  using memory_space = typename Space::memory_space;
  using device_type = Device<execution_space, memory_space>;
  using HostMirror = HashMap<Key, Value, HostSpace, Hash, Equal>;
  using host_mirror_type = HostMirror;

  /// What `find` gives for an absent key.
  static constexpr size_type invalid_index = ~size_type{0};

  /// With room for at least this many entries. Throws Error unless that is from 0 to 2^30.
  explicit HashMap(detail::Bound entries, const Hash& hash = {}, const Equal& equal = {})
      : hash_(hash), equal_(equal) {
    if (entries.value < 0 || entries.value > Index{1} << 30)
      detail::throw_error(detail::Message()
                          << "HashMap: cannot make room for " << entries.value << " entries");
    const Index slots = detail::ceil_power_of_two(detail::larger(entries.value + entries.value / 2, 128));
    states_ = View<unsigned*, memory_space>("HashMap states", slots + 1);
    keys_ = View<Key*, memory_space>("HashMap keys", slots);
    values_ = View<Stored*, memory_space>("HashMap values", slots);
  }

  HashMap() : HashMap(0) {}

  /// The number of slots, which the `_at` functions take.
  WEFT_FUNCTION size_type capacity() const { return static_cast<size_type>(keys_.size()); }

  /// Adds the entry unless the key is there, whose value then stays. It fails if the table is full, or nearly
  /// so after one failure; then `rehash` and insert again.
  WEFT_FUNCTION InsertResult insert(const Key& key, const Stored& value = {}) const {
    constexpr size_type patience = 256;
    size_type slot = home_of(key);
    for (size_type tried = 0; tried < capacity(); ++tried, slot = after(slot)) {
      unsigned state =
          weft::atomic_compare_exchange(&states_(slot), detail::empty_slot, detail::claimed_slot);
      if (state == detail::empty_slot) {
        keys_(slot) = key;
        values_(slot) = value;
        weft::memory_fence();
        weft::atomic_store(&states_(slot), detail::full_slot);
        return {slot, true};
      }
      while (state == detail::claimed_slot) state = weft::atomic_load(&states_(slot));
      weft::memory_fence();
      if (state == detail::full_slot && equal_(keys_(slot), key)) return {slot, false};
      if (tried % patience == patience - 1 && weft::atomic_load(&states_(capacity())) != 0) break;
    }
    weft::atomic_store(&states_(capacity()), 1);
    return {invalid_index, false};
  }

  WEFT_FUNCTION size_type find(const Key& key) const {
    size_type slot = home_of(key);
    for (size_type tried = 0; tried < capacity() && states_(slot) != detail::empty_slot;
         ++tried, slot = after(slot)) {
      if (states_(slot) == detail::full_slot && equal_(keys_(slot), key)) return slot;
    }
    return invalid_index;
  }

  WEFT_FUNCTION bool exists(const Key& key) const { return find(key) != invalid_index; }

  /// Whether this call removed the key. `rehash` frees its slot.
  WEFT_FUNCTION bool erase(const Key& key) const {
    const size_type slot = find(key);
    return slot != invalid_index &&
           weft::atomic_exchange(&states_(slot), detail::erased_slot) == detail::full_slot;
  }

  WEFT_FUNCTION bool valid_at(IndexLike auto slot) const {
    return static_cast<std::uint64_t>(slot) < capacity() && states_(slot) == detail::full_slot;
  }
  WEFT_FUNCTION const Key& key_at(IndexLike auto slot) const { return keys_(slot); }
  WEFT_FUNCTION Stored& value_at(IndexLike auto slot) const { return values_(slot); }

  /// The rest is for host code, and waits for the kernels.
  size_type size() const {
    Index count = 0;
    weft::fence();
    weft::parallel_reduce("HashMap::size", all_slots(), detail::CountFullSlots<HashMap>{*this}, count);
    return static_cast<size_type>(count);
  }

  bool failed_insert() const {
    unsigned failed = 0;
    weft::deep_copy(failed, weft::subview(states_, capacity()));
    return failed != 0;
  }

  void clear() const { weft::deep_copy(states_, detail::empty_slot); }

  /// Moves the entries to a new table with room for at least this many, and for themselves. Other copies keep
  /// the old table.
  bool rehash(detail::Bound entries = 0) {
    const HashMap larger(detail::larger(entries.value, size()), hash_, equal_);
    weft::parallel_for("HashMap::rehash", all_slots(), detail::MoveEntries<HashMap>{larger, *this});
    weft::fence();
    *this = larger;
    return true;
  }

  /// Brackets for a kernel that erases. The second frees the erased slots.
  bool begin_erase() const { return true; }
  bool end_erase() { return rehash(capacity() / 2); }

  /// Makes this a new table with the entries and slots of another, in any memory.
  template <AnySpace Other>
  void copy_from(const HashMap<Key, Value, Other, Hash, Equal>& other) {
    const auto copy_of = [](const auto& view) {
      auto copy = weft::create_mirror(WithoutInitializing, memory_space{}, view);
      weft::deep_copy(copy, view);
      return copy;
    };
    states_ = copy_of(other.states_);
    keys_ = copy_of(other.keys_);
    values_ = copy_of(other.values_);
    hash_ = other.hash_;
    equal_ = other.equal_;
  }

 private:
  template <std::copyable, class, AnySpace, class, class>
  friend class HashMap;

  RangePolicy<execution_space> all_slots() const { return {0, capacity()}; }
  WEFT_FUNCTION size_type after(size_type slot) const { return (slot + 1) & (capacity() - 1); }
  WEFT_FUNCTION size_type home_of(const Key& key) const {
    return static_cast<size_type>(detail::scramble(hash_(key))) & (capacity() - 1);
  }

  View<unsigned*, memory_space> states_;  // one for each slot, and then whether an insertion has failed
  View<Key*, memory_space> keys_;
  View<Stored*, memory_space> values_;
  Hash hash_;
  Equal equal_;
};

/// `to.copy_from(from)`.
template <class Key, class Value, class To, class From, class Hash, class Equal>
void deep_copy(HashMap<Key, Value, To, Hash, Equal>& to, const HashMap<Key, Value, From, Hash, Equal>& from) {
  to.copy_from(from);
}

}  // namespace WEFT_NAMESPACE
