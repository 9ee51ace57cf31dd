// Warns of a kernel's body that holds host memory, as one that captures a std::vector does.
#pragma once

#include <memory>

#include "weft/backend/checked/report.hpp"

namespace WEFT_NAMESPACE::detail {

// A copy of a body in zeroed memory, to be read as words.
template <class Body>
class BodyWords {
 public:
  static constexpr std::size_t count = sizeof(Body) / sizeof(char*);

  explicit BodyWords(const Body& body) : memory_(sizeof(Body) + alignof(Body)) {
    void* place = memory_.data();
    std::size_t room = memory_.size();
    copy_ = construct(std::align(alignof(Body), sizeof(Body), place, room), body);
  }
  ~BodyWords() { copy_->~Body(); }
  BodyWords(const BodyWords&) = delete;
  BodyWords& operator=(const BodyWords&) = delete;

  char* operator[](std::size_t i) const {
    char* word = nullptr;
    std::memcpy(static_cast<void*>(&word), reinterpret_cast<const char*>(copy_) + i * sizeof word,
                sizeof word);
    return word;
  }

  bool holds(const char* place) const {
    return reinterpret_cast<std::uintptr_t>(place) - reinterpret_cast<std::uintptr_t>(copy_) <= sizeof(Body);
  }

 private:
  // Out of line, or the compiler would drop the zeros from the padding.
  [[gnu::noinline]] static Body* construct(void* place, const Body& body) { return ::new (place) Body(body); }

  std::vector<char> memory_;
  Body* copy_;
};

inline bool is_mapped(const char* place) {
  const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  unsigned char resident = 0;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return mincore(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(place) / page * page), 1,
                 &resident) == 0;
}

// Two copies of such a body point to different memory. Whether the kernel reads that memory cannot be seen,
// and a member that it leaves alone is harmless on a GPU, so this is no more than a warning.
template <class Body>
void warn_of_host_memory([[maybe_unused]] std::string_view kernel, [[maybe_unused]] const Body& body) {
  if constexpr (!std::is_nothrow_copy_constructible_v<Body> && !std::is_trivially_destructible_v<Body>) {
    const BodyWords<Body> one(body);
    const BodyWords<Body> other(body);
    for (std::size_t i = 0; i < one.count; ++i) {
      if (one[i] == other[i] || one.holds(one[i]) || !is_mapped(one[i])) continue;
      const std::string text = report_of(kernel,
                                         "warning: it captures an object that holds host memory, such as a "
                                         "std::vector; a GPU cannot read it",
                                         "copy the data to a View, and capture that");
      return print_once(text, text);
    }
  }
}

}  // namespace WEFT_NAMESPACE::detail
