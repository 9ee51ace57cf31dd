// The references that the running code has taken, each with the bytes that it found there.
#pragma once

#include <bit>
#include <span>
#include <vector>

#include "weft/backend/checked/memory.hpp"

namespace WEFT_NAMESPACE::detail {

static_assert(std::endian::native == std::endian::little,
              "weft: the checked back end needs a little-endian processor");

// One piece of an element, as part of its aligned word.
struct Touch {
  using Word [[gnu::may_alias]] = std::uint64_t;

  Word* word;
  std::uint64_t before;
  std::uint64_t mask;
  Shadow* shadow;
  struct {
    unsigned char decoy;  // the bits flipped in the first byte
    bool wrote;           // though the bytes may be as before
    bool in_nested_loop;
    bool in_struct;
  } marks;

  [[gnu::always_inline]] bool has_changed() const { return ((*word ^ before) & mask) != 0; }
  unsigned char* place() const { return reinterpret_cast<unsigned char*>(word) + std::countr_zero(mask) / 8; }

  // A bit for each byte of the word that has changed.
  unsigned changed_bytes() const {
    unsigned bytes = 0;
    for (unsigned b = 0; b < 8; ++b)
      bytes |= (((*word ^ before) & mask) >> (8 * b) & 0xff) != 0 ? 1U << b : 0;
    return bytes;
  }

  void show_decoy(unsigned char bits) { *place() ^= marks.decoy = bits; }

  bool shows_decoy() const {
    return marks.decoy != 0 && ((*word ^ before) & mask) == std::uint64_t{marks.decoy}
                                                                << std::countr_zero(mask);
  }

  // If the decoy is still there, puts the true value back and returns true.
  bool withdraw_decoy() {
    if (!shows_decoy()) return false;
    *place() ^= std::exchange(marks.decoy, 0);
    return true;
  }
};

// Each piece is listed once. Its shadow has the touch's number, which tells whether and where.
class Touches {
 public:
  Touches() = default;
  ~Touches() {
    for (Touch& left : all()) left.withdraw_decoy();  // after an exception
    clear();
    numbered() = first_;
  }
  Touches(const Touches&) = delete;
  Touches& operator=(const Touches&) = delete;

  [[gnu::always_inline]] std::span<Touch> all() { return {room_.data(), next_}; }
  [[gnu::always_inline]] bool is_full() const { return next_ == room_.data() + room_.size(); }
  [[gnu::always_inline]] bool has(const Shadow& shadow) const { return shadow.touch >= first_; }

  [[gnu::always_inline]] Touch* find(const Shadow& shadow) {
    return has(shadow) ? &room_[(shadow.touch - first_) / sizeof(Touch)] : nullptr;
  }

  [[gnu::always_inline]] Touch* latest() { return next_ == room_.data() ? nullptr : next_ - 1; }

  // As if the reference had never been taken.
  static void cancel(Touch& touch) {
    touch.withdraw_decoy();
    touch.shadow->touch = 0;
    touch.mask = 0;
    touch.marks = {};
  }

  void make_room() {
    if (!is_full()) return;
    const std::size_t count = room_.size();
    room_.resize(2 * count);
    next_ = room_.data() + count;
  }

  [[gnu::always_inline]] Touch& add(Shadow& shadow, const void* piece, std::size_t bytes) {
    const std::size_t skip = bytes == 8 ? 0 : reinterpret_cast<std::uintptr_t>(piece) % 8;
    auto* const word = reinterpret_cast<Touch::Word*>(static_cast<char*>(const_cast<void*>(piece)) - skip);
    shadow.touch = (first_ + bytes_used()) & ((std::uint64_t{1} << 56) - 1);
    Touch& added = *next_++;
    return added = {word, *word, ~std::uint64_t{0} >> (64 - 8 * bytes) << (8 * skip), &shadow, {}};
  }

  [[gnu::always_inline]] void clear() {
    first_ += bytes_used();
    next_ = room_.data();
  }

 private:
  // Numbers count bytes of the list, which saves a division, and go on from one kernel to the next.
  WEFT_SHARED_SYMBOL static std::uint64_t& numbered() {
    static std::uint64_t count = 1;
    return count;
  }

  [[gnu::always_inline]] std::uint64_t bytes_used() const {
    return reinterpret_cast<std::uintptr_t>(next_) - reinterpret_cast<std::uintptr_t>(room_.data());
  }

  std::vector<Touch> room_ = std::vector<Touch>(64);
  Touch* next_ = room_.data();
  std::uint64_t first_ = numbered();
};

}  // namespace WEFT_NAMESPACE::detail
