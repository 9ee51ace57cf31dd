// The simulated GPU's memory: host blocks that the checker knows, each with a shadow of who touched what.
#pragma once

#include <cstring>
#include <map>

#include "weft/backend/checked/element.hpp"
#include "weft/backend/checked/space.hpp"
#include "weft/backend/host/workspace.hpp"

namespace WEFT_NAMESPACE::detail {

// Numbers the stretches of code that run without a break. It only grows, so no shadow is ever cleared.
using Stamp = std::uint64_t;

// A place in a kernel's code: the low bits of its address.
using Site = std::uint32_t;

struct Shadow {
  Stamp writer;
  Stamp reader;                 // the first that is not ordered before the running code
  std::uint64_t touch : 56;     // the number of its latest touch
  std::uint64_t changed : 8;    // in a struct, a bit for each byte of the word that a writer changed
  std::uint32_t doubt;          // a place in a list, which counts only if the entry there points back
  std::uint32_t second_reader;  // its distance from `reader`; a scan comes back to its iterations
  Site reader_site;
  Site last_site;
};

// Elements are watched in aligned pieces of 1, 2, 4 or 8 bytes.
inline constexpr int piece_sizes = 4;

class DeviceBlock {
 public:
  DeviceBlock(std::uintptr_t address, std::size_t size) : begin(address), bytes(size) {}
  ~DeviceBlock() {
    for (int bits = 0; bits < piece_sizes; ++bits) {
      if (shadows_[bits] != nullptr) munmap(shadows_[bits], shadow_bytes(bits));
    }
  }
  DeviceBlock(const DeviceBlock&) = delete;
  DeviceBlock& operator=(const DeviceBlock&) = delete;

  bool holds(const void* place) const { return reinterpret_cast<std::uintptr_t>(place) - begin < bytes; }

  // Each size of piece has a shadow of its own, and only the pages that are used cost memory.
  Shadow& shadow_of(const void* piece, std::size_t size) {
    const int bits = __builtin_ctzll(size);
    if (shadows_[bits] == nullptr) add_shadow(bits);
    return shadows_[bits][(reinterpret_cast<std::uintptr_t>(piece) - begin) >> bits];
  }

  bool has_shadow(std::size_t size) const { return shadows_[__builtin_ctzll(size)] != nullptr; }

  Element element_at(const void* place) const { return detail::element_at(arrays, place); }

  std::uintptr_t begin;
  std::size_t bytes;
  NamedArrays arrays;
  bool has_owner = false;
  bool is_scratch = false;
  bool allows_races = false;
  Stamp atomic_in = 0;    // the last kernel with an atomic operation on this block
  Stamp reported_in = 0;  // the last kernel with a report on this block

 private:
  std::size_t shadow_bytes(int bits) const { return ((bytes >> bits) + 1) * sizeof(Shadow); }

  void add_shadow(int bits) {
    void* const memory = mmap(nullptr, shadow_bytes(bits), PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
      throw_error(Message() << "HostSpace has no room for the checker's " << shadow_bytes(bits) << " bytes");
    shadows_[bits] = static_cast<Shadow*>(memory);
  }

  Shadow* shadows_[piece_sizes] = {};
};

// Callers hold the checker's mutex.
class DeviceBlocks {
 public:
  // Never destroyed, because static views outlive everything else.
  WEFT_SHARED_SYMBOL static DeviceBlocks& all() {
    static auto& blocks = *new DeviceBlocks;
    return blocks;
  }

  void add(void* data, std::size_t bytes) {
    const auto address = reinterpret_cast<std::uintptr_t>(data);
    blocks_.try_emplace(address, address, bytes);
  }

  void remove(void* data) { blocks_.erase(reinterpret_cast<std::uintptr_t>(data)); }

  // The block that holds `place`, or null.
  DeviceBlock* find(const void* place) {
    auto after = blocks_.upper_bound(reinterpret_cast<std::uintptr_t>(place));
    if (after == blocks_.begin()) return nullptr;
    auto& block = (--after)->second;
    return block.holds(place) ? &block : nullptr;
  }

 private:
  std::map<std::uintptr_t, DeviceBlock> blocks_;
};

inline void* allocate(CheckedSpace /*space*/, std::size_t bytes, std::size_t alignment = cache_line_bytes) {
  void* const data = allocate(HostSpace{}, (bytes + 7) / 8 * 8, alignment);  // the checker reads whole words
  const std::lock_guard lock(checker_mutex());
  if (data != nullptr) DeviceBlocks::all().add(data, bytes);
  return data;
}

inline void release(CheckedSpace /*space*/, void* data) noexcept {
  if (data == nullptr) return;
  const std::lock_guard lock(checker_mutex());
  DeviceBlocks::all().remove(data);
  release(HostSpace{}, data);
}

template <Sharing Kind>
void* allocate(BothSidesSpace<Kind> /*space*/, std::size_t bytes, std::size_t alignment = cache_line_bytes) {
  return allocate(CheckedSpace{}, bytes, alignment);
}

template <Sharing Kind>
void release(BothSidesSpace<Kind> /*space*/, void* data) noexcept {
  release(CheckedSpace{}, data);
}

template <>
class Workspace<CheckedSpace> {
 public:
  Workspace(const Checked& /*space*/, std::size_t bytes)
      : data_(bytes == 0 ? nullptr : allocate(CheckedSpace{}, bytes, 256)) {
    if (bytes > 0 && data_ == nullptr) throw_no_workspace(CheckedSpace::name(), bytes);
  }
  ~Workspace() { release(CheckedSpace{}, data_); }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  template <class T>
  T* as() const {
    return static_cast<T*>(data_);
  }

 private:
  void* data_;
};

inline void copy_rows(const Checked& /*space*/, void* to, std::size_t to_pitch, const void* from,
                      std::size_t from_pitch, std::size_t bytes, std::size_t rows) {
  for (std::size_t row = 0; row < rows; ++row)
    std::memcpy(static_cast<char*>(to) + row * to_pitch, static_cast<const char*>(from) + row * from_pitch,
                bytes);
}

// Fills memory that nothing has written. It is a quiet NaN both as a float and, twice, as a double, so
// arithmetic on it leaves it as it is.
inline constexpr std::uint32_t poison = 0x7ffda5c3;

// `data` starts a word.
inline void mark_unwritten(void* data, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; at += sizeof poison)
    std::memcpy(static_cast<char*>(data) + at, &poison,
                bytes - at < sizeof poison ? bytes - at : sizeof poison);
}

// Whether each word that these bytes lie in is poison.
[[gnu::always_inline]] inline bool is_unwritten(const unsigned char* place, std::size_t bytes) {
  for (const auto* word = place - reinterpret_cast<std::uintptr_t>(place) % 4; word < place + bytes;
       word += 4) {
    if (std::memcmp(word, &poison, sizeof poison) != 0) return false;
  }
  return true;
}

}  // namespace WEFT_NAMESPACE::detail
