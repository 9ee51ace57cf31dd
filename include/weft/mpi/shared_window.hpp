// MPI's shared-memory windows, made so that each rank can let go of one by itself.
#pragma once

#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>

#include "weft/base/integer.hpp"
#include "weft/mpi/communicator.hpp"

namespace WEFT_NAMESPACE::detail {

// MPI_Win_free waits for all the window's ranks, so a destructor must not call it: ranks destroy objects in
// any order, and one may be unwinding. A destructor only marks its window as unused. The ranks free it when
// they next make a window together, or else in MPI_Finalize.
class SharedWindow {
 public:
  static constexpr Index alignment = 256;

  SharedWindow() = default;
  SharedWindow(const SharedWindow&) = delete;
  SharedWindow& operator=(const SharedWindow&) = delete;
  ~SharedWindow() {
    if (entry_ != nullptr) entry_->unused = true;
  }

  // This process's fair share of the file system in which MPI libraries keep windows on Linux. They do not
  // survive its running full, nor a limit on the size of files.
  static Index allowance() {
    struct statvfs room{};
    rlimit limit{};
    if (statvfs("/dev/shm", &room) != 0 || getrlimit(RLIMIT_FSIZE, &limit) != 0) return 0;
    if (limit.rlim_cur != RLIM_INFINITY) return 0;
    const double bytes =
        std::min(static_cast<double>(room.f_bavail) * static_cast<double>(room.f_frsize), 0x1p42);
    return static_cast<Index>(bytes) / 2 / max(sysconf(_SC_NPROCESSORS_ONLN), 1) - registry().bytes;
  }

  // Frees the windows that all ranks of `node` have let go of. Like `open`, they call it together.
  static void free_unused(const MpiCall& call, MPI_Comm node) {
    const std::unique_lock lock(registry().mutex, std::try_to_lock);
    if (!holds_on_all(call, node, lock.owns_lock())) return;
    const MpiRanks ranks(node);
    std::list<Entry>& entries = registry().entries;
    for (auto next = entries.begin(); next != entries.end();) {
      const auto entry = next++;
      if (entry->ranks != ranks || !holds_on_all(call, node, entry->unused)) continue;
      call.check(MPI_Comm_delete_attr(MPI_COMM_SELF, entry->key));
      MPI_Comm_free_keyval(&entry->key);
      entries.erase(entry);
    }
  }

  // Gives this rank `bytes` that all of `node` can read. It succeeds on all of them or on none.
  void open(const MpiCall& call, MPI_Comm node, Index bytes) {
    // Threads that waited for each other here could take the lock in another order on another rank.
    const std::unique_lock lock(registry().mutex, std::try_to_lock);
    if (!holds_on_all(call, node, lock.owns_lock() && registry().entries.size() < most_windows)) return;
    MPI_Info info = MPI_INFO_NULL;
    MPI_Info_create(&info);
    MPI_Info_set(info, "alloc_shared_noncontig", "true");  // each rank's pages lie near its own cores
    void* own = nullptr;
    MPI_Win window = MPI_WIN_NULL;
    const int status =
        MPI_Win_allocate_shared(bytes + alignment, 1, info, node, static_cast<void*>(&own), &window);
    MPI_Info_free(&info);
    if (!holds_on_all(call, node, status == MPI_SUCCESS)) return;
    MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
    call.check(MPI_Win_lock_all(MPI_MODE_NOCHECK, window));  // the epoch that MPI_Win_sync needs

    // MPI_Finalize first deletes the attributes of MPI_COMM_SELF, the newest first, so all ranks free their
    // windows in one order.
    Entry& entry = registry().entries.emplace_back(node, window, bytes);
    registry().bytes += bytes;
    call.check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_window, &entry.key, nullptr));
    call.check(MPI_Comm_set_attr(MPI_COMM_SELF, entry.key, &entry));

    // MPI defines plain loads and stores on a window only in its unified memory model.
    int* model = nullptr;
    int found = 0;
    call.check(MPI_Win_get_attr(window, MPI_WIN_MODEL, static_cast<void*>(&model), &found));
    entry.unused = !holds_on_all(call, node, found != 0 && *model == MPI_WIN_UNIFIED);
    if (!entry.unused) entry_ = &entry;
  }

  bool is_open() const { return entry_ != nullptr && entry_->window != MPI_WIN_NULL; }

  // Every process maps whole pages, so all round up to the same byte.
  char* memory_of(const MpiCall& call, int node_rank) const {
    MPI_Aint bytes = 0;
    int unit = 0;
    char* base = nullptr;
    call.check(MPI_Win_shared_query(entry_->window, node_rank, &bytes, &unit, static_cast<void*>(&base)));
    return base + (0 - reinterpret_cast<std::uintptr_t>(base)) % std::uintptr_t{alignment};
  }

  // One rank's accesses precede another's if the first calls this and then sends a message, and the second
  // receives it and then calls this.
  void sync(const MpiCall& call) const {
    if (is_open()) call.check(MPI_Win_sync(entry_->window));
  }

 private:
  // Each takes a communicator, of which MPICH has 2,048.
  static constexpr std::size_t most_windows = 64;

  struct Entry {
    Entry(MPI_Comm node, MPI_Win made, Index size) : ranks(node), window(made), bytes(size) {}

    MpiRanks ranks;
    MPI_Win window;
    Index bytes;
    int key = MPI_KEYVAL_INVALID;
    std::atomic<bool> unused = false;
  };

  struct Registry {
    std::mutex mutex;
    std::list<Entry> entries;  // the oldest first
    std::atomic<Index> bytes = 0;
  };

  // Never destroyed, as a static object may own a window or call MPI_Finalize.
  WEFT_SHARED_SYMBOL static Registry& registry() {
    static auto* const all = new Registry;
    return *all;
  }

  static int free_window(MPI_Comm /*self*/, int /*key*/, void* attribute, void* /*state*/) {
    Entry& entry = *static_cast<Entry*>(attribute);
    registry().bytes -= entry.bytes;
    MPI_Win_unlock_all(entry.window);
    return MPI_Win_free(&entry.window);
  }

  static bool holds_on_all(const MpiCall& call, MPI_Comm node, bool holds) {
    int all = holds ? 1 : 0;
    call.check(MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_MIN, node));
    return all != 0;
  }

  Entry* entry_ = nullptr;
};

}  // namespace WEFT_NAMESPACE::detail
