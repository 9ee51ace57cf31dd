// Memory that one process writes, and that others on its node read in place.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <string>

#include "weft/base/integer.hpp"

namespace WEFT_NAMESPACE::detail {

// MPI's shared windows are made and freed by all ranks together, so one rank could neither grow its own nor
// leave by an exception. This is an unnamed file, which lasts while any process maps it, and which others
// open through Linux's /proc. Elsewhere no block is ever open.
class SharedBlock {
 public:
  // What another process needs to find a block. On another node, or among other process numbers, nothing has
  // that random key.
  struct Address {
    std::uint64_t key = 0;
    int process = 0;
    int file = -1;
  };

  SharedBlock() = default;
  SharedBlock(const SharedBlock&) = delete;
  SharedBlock& operator=(const SharedBlock&) = delete;

  ~SharedBlock() {
    if (is_open()) munmap(data_, bytes_);
    if (own_.file >= 0) close(own_.file);
  }

  bool is_open() const { return data_ != MAP_FAILED; }
  char* data() const { return static_cast<char*>(data_); }
  Address address() const { return is_open() ? own_ : Address{}; }

#ifdef __linux__
  // Makes an empty block to write, if the system allows. Growing past a limit on files would raise a signal.
  void create() {
    rlimit limit{};
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY) return;
    if (getentropy(&own_.key, sizeof own_.key) != 0) return;
    own_.process = getpid();
    own_.file = memfd_create(name_of(own_).c_str(), MFD_CLOEXEC);
    if (own_.file >= 0) data_ = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_SHARED, own_.file, 0);
  }

  // Opens another process's block to read, if it is within reach.
  void attach(const Address& address) {
    if (address.file < 0) return;
    const std::string path =
        "/proc/" + std::to_string(address.process) + "/fd/" + std::to_string(address.file);
    char target[64] = {};
    if (readlink(path.c_str(), target, sizeof target - 1) < 0) return;
    if (target != "/memfd:" + name_of(address) + " (deleted)") return;
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    data_ = mmap(nullptr, bytes_, PROT_READ, MAP_SHARED, file, 0);
    close(file);
  }

  // Brings the first `bytes` within reach, which may move data(). The writer must do so before any reader.
  [[nodiscard]] bool reach(Index bytes) {
    const auto wanted = static_cast<std::size_t>(bytes);
    if (wanted <= bytes_) return true;
    if (own_.file >= 0 && ftruncate(own_.file, bytes) != 0) return false;
    void* const moved = mremap(data_, bytes_, wanted, MREMAP_MAYMOVE);
    if (moved == MAP_FAILED) return false;
    data_ = moved;
    bytes_ = wanted;
    return true;
  }
#else
  void create() {}
  void attach(const Address& /*address*/) {}
  [[nodiscard]] bool reach(Index /*bytes*/) { return false; }
#endif

 private:
  static std::string name_of(const Address& address) { return "weft-" + std::to_string(address.key); }

  Address own_;
  void* data_ = MAP_FAILED;
  std::size_t bytes_ = 1;  // as a mapping cannot be empty
};

}  // namespace WEFT_NAMESPACE::detail
