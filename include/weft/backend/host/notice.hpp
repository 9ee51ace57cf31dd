// Shows a launch to other threads without disturbing their caches.
#pragma once

#include <cstring>

#include "weft/backend/host/memory.hpp"

namespace WEFT_NAMESPACE::detail {

// Whether any word of an object holds an address within it. Its bytes then mean nothing elsewhere.
inline bool points_into_itself(const void* object, std::size_t bytes) {
  for (std::size_t at = 0; at + sizeof(std::uintptr_t) <= bytes; at += sizeof(std::uintptr_t)) {
    std::uintptr_t word = 0;
    std::memcpy(&word, static_cast<const char*>(object) + at, sizeof(word));
    if (word - reinterpret_cast<std::uintptr_t>(object) < bytes) return true;
  }
  return false;
}

// Takes a board, and leaves the object's bytes on it. False if it cannot.
[[gnu::noinline]] inline bool post_bytes(bool& taken, void* board, const void* object, std::size_t bytes) {
  if (__atomic_test_and_set(&taken, __ATOMIC_ACQUIRE)) return false;  // by another thread, or an outer launch
  if (std::memcmp(board, object, bytes) == 0) return true;
  if (points_into_itself(object, bytes)) {
    __atomic_clear(&taken, __ATOMIC_RELEASE);
    return false;
  }
  std::memcpy(board, object, bytes);
  return true;
}

// Each line that one core writes and another reads costs both a miss: a kernel on the caller's stack makes a
// small launch up to 40% slower. Programs repeat their launches, so each kind has a board with the bytes of
// the last one, which is written only when they change. A GPU gets a kernel as bytes too.
template <class T>
class Notice {
 public:
  explicit Notice(const T& object)
      : posted_(fits && post_bytes(board.taken, board.bytes, __builtin_addressof(object), sizeof(T))) {}
  ~Notice() {
    if (posted_) __atomic_clear(&board.taken, __ATOMIC_RELEASE);
  }
  Notice(const Notice&) = delete;
  Notice& operator=(const Notice&) = delete;

  // Whether image() stands for the object, as long as it and this notice live.
  bool posted() const { return posted_; }
  static const T* image() { return reinterpret_cast<const T*>(board.bytes); }

 private:
  static constexpr std::size_t apart = 4 * cache_line_bytes;  // a reader prefetches the lines nearby
  static constexpr bool fits = sizeof(T) <= 1024 && alignof(T) <= apart;

  struct Board {
    alignas(apart) bool taken;
    alignas(apart) unsigned char bytes[fits ? sizeof(T) + apart / 2 : 1];
  };
  static inline constinit Board board{};

  bool posted_;
};

}  // namespace WEFT_NAMESPACE::detail
