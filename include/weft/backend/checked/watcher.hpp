// Follows one kernel's touches of view elements, and finds its races.
//
// A view hands out plain references, so reads and writes look alike. The watcher notes an element's bytes
// when the reference is taken and compares them when the iteration ends: a change is a write, and all else a
// read.
//
// That would take a second store of the same flag for a read. So an iteration that touches what another has
// changed is first shown a decoy, a slightly different value. If it puts the other's value back, it only
// stored.
#pragma once

#include "weft/backend/checked/access_report.hpp"
#include "weft/backend/checked/touches.hpp"
#include "weft/backend/checked/unwritten.hpp"
#include "weft/base/complex.hpp"

namespace WEFT_NAMESPACE::detail {

class Watcher;

// Null unless this thread runs a kernel whose iterations are told apart.
WEFT_SHARED_SYMBOL inline constinit thread_local Watcher* watcher = nullptr;

// Which member of a struct was read cannot be seen, so only writes to one count. Pointers go with them,
// because a decoy pointer would be followed.
template <class T>
inline constexpr bool reads_count = std::is_arithmetic_v<T> || std::is_enum_v<T> || is_complex<T>;

template <class T>
inline constexpr std::size_t piece_bytes = std::min<std::size_t>(alignof(T), reads_count<T> ? 8 : 4);

// What the watcher needs of an element's type.
struct ElementKind {
  std::size_t bytes;
  std::size_t piece_bytes;
  bool reads_count;
  bool is_const;
  bool is_integer;
  unsigned char decoy_bits;  // far enough from one that no counter puts the value back by counting
};

template <class T, class Plain = std::remove_cv_t<T>>
inline constexpr ElementKind kind_of{
    sizeof(T),          piece_bytes<Plain>,    reads_count<Plain>,
    std::is_const_v<T>, std::is_integral_v<T>, std::is_same_v<Plain, bool> ? 0x01 : 0x54};

class Watcher : DeviceScope {
 public:
  template <class... Shape>
  explicit Watcher(std::string_view label, const Shape&... shape) : schedule(shape...), label_(label) {
    if (is_switched_on("WEFT_ACCESS_REPORT")) accesses_.emplace(schedule);
  }

  ~Watcher() {
    watcher = outer_;
    explain_fault = outer_explain_;
  }

  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;

  // The usual touch: a number in a block met before, which this kernel has not written. False for all others.
  template <class T>
  [[gnu::always_inline]] bool touch_quickly(T* address, const char* label) {
    const Shortcut& known = shortcut(label, sizeof(T));
    const auto place = reinterpret_cast<std::uintptr_t>(address);
    if (place - known.begin >= known.bytes || std::memcmp(address, &poison, sizeof poison) == 0) return false;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    Shadow& shadow = *reinterpret_cast<Shadow*>(known.shadow_of_zero + place * (sizeof(Shadow) / sizeof(T)));
    __builtin_prefetch(&shadow + 16);
    if (shadow.writer >= schedule.kernel() || touches_.is_full()) return false;
    if (shadow.reader < schedule.kernel()) shadow.reader = schedule.current();
    if (!std::is_const_v<T> && !touches_.has(shadow)) touches_.add(shadow, address, sizeof(T));
    return true;
  }

  [[gnu::noinline]] void touch(const void* address, const ElementKind& kind, DeviceBlock& block,
                               const char* label, const void* site) {
    const auto* const place = static_cast<const unsigned char*>(address);
    if (accesses_) accesses_->sample(block, place, kind.bytes, site);
    if (is_unwritten(place, kind.bytes))
      unwritten_.doubt(block.shadow_of(place, kind.piece_bytes), place, kind.bytes, kind.is_integer, block,
                       site);
    if (!races_.is_watched(block) || (kind.is_const && !kind.reads_count)) return;
    for (std::size_t at = 0; at < kind.bytes; at += kind.piece_bytes) touch_piece(place + at, kind, block);
    if (kind.reads_count && kind.bytes == kind.piece_bytes && !accesses_ && !schedule.has_teams() &&
        !revisits_iterations) {
      const auto shadow = reinterpret_cast<std::uintptr_t>(&block.shadow_of(place, kind.bytes));
      shortcut(label, kind.bytes) = {
          block.begin, block.bytes,
          shadow - reinterpret_cast<std::uintptr_t>(place) * (sizeof(Shadow) / kind.bytes)};
    }
  }

  // Runs an atomic operation on `address`, whose change is then not held against the iteration.
  template <class T, class Operation>
  T atomically(const T* address, const Operation& operation) {
    DeviceBlock* const block = DeviceBlocks::all().find(address);
    const auto for_each_touch = [&](const auto& use) {
      for (std::size_t at = 0; block != nullptr && at < sizeof(T); at += piece_bytes<T>) {
        const auto* const piece = reinterpret_cast<const unsigned char*>(address) + at;
        if (Touch* const open = touches_.find(block->shadow_of(piece, piece_bytes<T>))) use(*open);
      }
    };
    for_each_touch([&](Touch& open) {
      check_decoy(open);
      if (open.has_changed()) has_marks_ = open.marks.wrote = true;
    });
    const T result = operation();
    for_each_touch([](Touch& open) { open.before = *open.word; });
    return result;
  }

  // Judges the touches so far.
  [[gnu::always_inline]] void settle() {
    const bool marked = std::exchange(has_marks_, false);
    for (Touch& done : touches_.all()) {
      if (done.has_changed() || (marked && done.marks.wrote)) judge_write(done);
    }
    touches_.clear();
  }

  // A memory fence is the mark of a hand-made lock or queue, so later code cannot race with what came before
  // it.
  void publish() {
    const auto published = touches_.all();
    settle();
    for (const Touch& done : published) {
      for (Stamp* stamp : {&done.shadow->writer, &done.shadow->reader})
        *stamp = *stamp == schedule.current() ? 0 : *stamp;
    }
  }

  // Ends an iteration, or a team.
  [[gnu::always_inline]] void leave() {
    settle();
    unwritten_.settle();
    schedule.leave();
  }

  void finish() {
    races_.flush();
    unwritten_.report_all();
    if (accesses_) accesses_->print(label_);
  }

  // A decoy or poison may be what led to a fault, so those come first.
  [[noreturn, gnu::cold]] void fail(const std::string& finding, const char* fix) {
    settle();
    races_.flush();
    if (fix == static_cast<const char*>(index_fix)) unwritten_.report_last_integer();
    abort_with_report(label_, finding, fix);
  }

  Schedule schedule;
  bool in_nested_loop = false;
  bool revisits_iterations = false;

 private:
  struct alignas(32) Shortcut {
    std::uintptr_t begin;
    std::size_t bytes;
    std::uintptr_t shadow_of_zero;  // where the shadow of address 0 would lie
  };

  // Views with one label share a block.
  [[gnu::always_inline]] Shortcut& shortcut(const char* label, std::size_t element_bytes) {
    const auto key = reinterpret_cast<std::uintptr_t>(label);
    return shortcuts_[std::countr_zero(element_bytes)][(key >> 6 ^ key >> 12) % 64];
  }

  // Until it turns out to be a write, a touch counts as a read.
  void touch_piece(const unsigned char* place, const ElementKind& kind, DeviceBlock& block) {
    Shadow& shadow = block.shadow_of(place, kind.piece_bytes);
    if (Touch* const open = touches_.find(shadow)) return void(check_decoy(*open));
    const bool was_written = kind.reads_count && schedule.races_with(shadow.writer, block.is_scratch);
    if (kind.reads_count && schedule.races_with(shadow.reader, block.is_scratch)) {
      shadow.second_reader = static_cast<std::uint32_t>(schedule.current() - shadow.reader);
    } else if (kind.reads_count && shadow.reader != schedule.current()) {
      shadow.reader = schedule.current();
      shadow.second_reader = 0;
    }
    if (kind.is_const) {
      if (was_written) races_.add(place, {shadow.writer, true, false, in_nested_loop});
      return;
    }
    touches_.make_room();
    Touch& added = touches_.add(shadow, place, kind.piece_bytes);
    added.marks.in_nested_loop = in_nested_loop;
    if (was_written) added.show_decoy(kind.decoy_bits);
  }

  // A decoy that is still there has been read.
  bool check_decoy(Touch& touch) {
    if (!touch.withdraw_decoy()) return false;
    races_.add(touch.place(), {touch.shadow->writer, true, false, touch.marks.in_nested_loop});
    return true;
  }

  [[gnu::always_inline]] void judge_write(Touch& touch) {
    Shadow& shadow = *touch.shadow;
    if (shadow.writer >= schedule.kernel() || shadow.reader != schedule.current() || revisits_iterations) {
      if (check_decoy(touch)) return;
      find_race(touch);
    }
    shadow.writer = schedule.current();
  }

  [[gnu::noinline]] void find_race(const Touch& write) {
    const Shadow& shadow = *write.shadow;
    const bool scratch = DeviceBlocks::all().find(write.place())->is_scratch;
    const Stamp second =
        revisits_iterations && shadow.reader >= schedule.kernel() ? shadow.reader + shadow.second_reader : 0;
    for (const Stamp earlier : {shadow.writer, shadow.reader, second}) {
      if (schedule.races_with(earlier, scratch))
        return races_.add(write.place(),
                          {earlier, earlier == shadow.writer, true, write.marks.in_nested_loop});
    }
  }

  static void explain(const char* message, const char* fix) {
    const Schedule& running = watcher->schedule;
    watcher->fail(running.current() == 0 ? message : running.name_of(running.current()) + ": " + message,
                  fix);
  }

  std::string_view label_;
  Touches touches_;
  bool has_marks_ = false;
  Shortcut shortcuts_[piece_sizes][64] = {};
  RaceReports races_{label_, schedule};
  UnwrittenReads unwritten_{label_, schedule};
  std::optional<AccessReport> accesses_;
  Watcher* outer_ = std::exchange(watcher, this);
  ExplainFault outer_explain_ = std::exchange(explain_fault, explain);
};

}  // namespace WEFT_NAMESPACE::detail
