// Follows one kernel's touches of view elements, and finds its races.
//
// A view hands out plain references, so reads and writes look alike. The watcher notes an element's bytes
// when the reference is taken and compares them when it is taken again, and when the iteration ends: a
// change is a write, and all else a read.
//
// That would take a second store of the same flag for a read. So an iteration that touches what another has
// changed is first shown a decoy, a slightly different value. If it puts the other's value back, it only
// stored.
#pragma once

#include "weft/backend/checked/access_report.hpp"
#include "weft/backend/checked/atomic_races.hpp"
#include "weft/backend/checked/complex_parts.hpp"
#include "weft/backend/checked/touches.hpp"
#include "weft/backend/checked/unwritten.hpp"

namespace WEFT_NAMESPACE::detail {

class Watcher;

// Null unless this thread runs a kernel whose iterations are told apart.
WEFT_SHARED_SYMBOL inline constinit thread_local Watcher* watcher = nullptr;

class Watcher : DeviceScope {
 public:
  template <class... Shape>
  explicit Watcher(std::string_view label, const Shape&... shape) : schedule(shape...), label_(label) {
    if (is_switched_on("WEFT_ACCESS_REPORT")) accesses_.emplace(schedule);
  }

  ~Watcher() {
    watcher = outer_;
    explain_fault = outer_explain_;
    on_complex_part = outer_on_part_;
  }

  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;

  // The usual touch: a number in a block met before, which this kernel has not written. False for all others.
  template <class T>
  [[gnu::always_inline]] bool touch_quickly(T* address, const char* label, Site site) {
    const Shortcut& known = shortcut(label, sizeof(T));
    const auto place = reinterpret_cast<std::uintptr_t>(address);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the poison is a pattern of bits
    if (place - known.begin >= known.bytes || std::memcmp(address, &poison, sizeof poison) == 0) return false;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    Shadow& shadow = *reinterpret_cast<Shadow*>(known.shadow_of_zero + place * (sizeof(Shadow) / sizeof(T)));
    __builtin_prefetch(&shadow + 16);
    if (shadow.writer >= schedule.kernel() || touches_.is_full()) return false;
    if (shadow.reader < schedule.kernel()) {
      shadow.reader = schedule.current();
      shadow.reader_site = site;
    }
    shadow.last_site = site;
    note_change(touches_.latest());
    if (touches_.has(shadow)) {
      note_change(touches_.find(shadow));
    } else if (!std::is_const_v<T>) {
      touches_.add(shadow, address, sizeof(T));
    }
    return true;
  }

  [[gnu::noinline]] void touch(const void* address, const ElementKind& kind, DeviceBlock& block,
                               const char* label, Site site) {
    const auto* const place = static_cast<const unsigned char*>(address);
    if (accesses_) accesses_->sample(block, place, kind.bytes, site);
    if (is_unwritten(place, kind.bytes))
      unwritten_.doubt(block.shadow_of(place, kind.piece_bytes), place, kind.bytes, kind.is_integer, block,
                       site);
    if (!races_.is_watched(block) || (kind.is_const && !kind.reads_count)) return;
    note_change(touches_.latest());
    if (kind.is_complex) return complex_.touch({place, &kind, &block, site});
    for (std::size_t at = 0; at < kind.bytes; at += kind.piece_bytes) {
      const Piece piece{place + at, &kind, &block, site};
      note_read(piece, open(piece));
    }
    if (kind.reads_count && kind.bytes == kind.piece_bytes && !accesses_ && !schedule.has_teams() &&
        !revisits_iterations && block.atomic_in != schedule.kernel()) {
      const auto shadow = reinterpret_cast<std::uintptr_t>(&block.shadow_of(place, kind.bytes));
      shortcut(label, kind.bytes) = {
          block.begin, block.bytes,
          shadow - reinterpret_cast<std::uintptr_t>(place) * (sizeof(Shadow) / kind.bytes)};
    }
  }

  // Runs an atomic operation on `address`, whose change is then not held against the iteration. It may be a
  // member of the element that was touched, so its pieces may have any size.
  template <class T, class Operation>
  T atomically(const T* address, bool adds, const Operation& operation) {
    DeviceBlock* const block = DeviceBlocks::all().find(address);
    if (block == nullptr || schedule.current() == 0) return operation();
    complex_.note_reads();
    for_each_touch(*block, address, sizeof(T), [&](Touch& open) {
      check_decoy(open);
      note_change(&open);
    });
    unsigned char before[sizeof(T)];
    std::memcpy(before, address, sizeof(T));
    const T result = operation();
    for_each_touch(*block, address, sizeof(T), [&](Touch& open) {
      if (open.marks.in_struct && open.has_changed()) judge_atomic_in_struct(open, block->is_scratch);
      open.before = *open.word;
    });
    if constexpr (reads_count<T>) {
      const auto* const place = reinterpret_cast<const unsigned char*>(address);
      for (std::size_t at = 0; at < sizeof(T); at += piece_bytes<T>) {
        note_atomic(*block, place + at, piece_bytes<T>,
                    std::memcmp(before + at, place + at, piece_bytes<T>) != 0, adds);
      }
    }
    return result;
  }

  // Judges the touches so far.
  [[gnu::always_inline]] void settle() {
    complex_.forget();
    const bool marked = std::exchange(has_marks_, false);
    for (Touch& done : touches_.all()) {
      if (done.has_changed() || (marked && done.marks.wrote)) judge_write(done);
    }
    touches_.clear();
  }

  // A memory fence is the mark of a hand-made lock or queue, so later code cannot race with what came before
  // it.
  void publish() {
    atomics_.excuse_all();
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
    atomics_.report_all();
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
  friend ComplexParts<Watcher>;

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

  // Code that puts the old value back, as it does with a workspace, has written all the same.
  [[gnu::always_inline]] void note_change(Touch* open) {
    if (open != nullptr && open->has_changed() && !open->shows_decoy()) has_marks_ = open->marks.wrote = true;
  }

  // Starts to watch a piece for a change. False if it is being watched already.
  bool open(const Piece& piece) {
    Shadow& shadow = piece.shadow();
    if (Touch* const earlier = touches_.find(shadow)) {
      check_decoy(*earlier);
      note_change(earlier);
      return false;
    }
    if (piece.kind->is_const) return true;
    touches_.make_room();
    Touch& added = touches_.add(shadow, piece.place, piece.kind->piece_bytes);
    added.marks.in_nested_loop = in_nested_loop;
    added.marks.in_struct = !piece.kind->reads_count;
    if (piece.kind->reads_count && schedule.races_with(shadow.writer, piece.block->is_scratch))
      added.show_decoy(piece.kind->decoy_bits);
    return true;
  }

  // Until it turns out to be a write, a touch counts as a read.
  void note_read(const Piece& piece, bool is_first) {
    if (!piece.kind->reads_count) return;
    Shadow& shadow = piece.shadow();
    const bool scratch = piece.block->is_scratch;
    if (schedule.races_with(shadow.reader, scratch)) {
      shadow.second_reader = static_cast<std::uint32_t>(schedule.current() - shadow.reader);
    } else if (shadow.reader != schedule.current()) {
      shadow.reader = schedule.current();
      shadow.reader_site = piece.site;
      shadow.second_reader = 0;
    }
    shadow.last_site = piece.site;
    if (piece.block->atomic_in == schedule.kernel())
      atomics_.add_touch(*piece.block, piece.place, piece.site);
    if (is_first && piece.kind->is_const && schedule.races_with(shadow.writer, scratch))
      races_.add(piece.place, {shadow.writer, true, false, in_nested_loop});
  }

  template <class Use>
  void for_each_touch(DeviceBlock& block, const void* address, std::size_t bytes, const Use& use) {
    const auto* const place = static_cast<const unsigned char*>(address);
    for (std::size_t size = 1; size <= 8; size *= 2) {
      if (!block.has_shadow(size)) continue;
      for (const auto* piece = place - reinterpret_cast<std::uintptr_t>(place) % size; piece < place + bytes;
           piece += size) {
        if (Touch* const found = touches_.find(block.shadow_of(piece, size))) use(*found);
      }
    }
  }

  // From now on each touch of the block takes the slow way, which tells of it.
  [[gnu::noinline]] void note_atomic(DeviceBlock& block, const void* piece, std::size_t bytes, bool changed,
                                     bool adds) {
    if (!races_.is_watched(block) || !block.has_shadow(bytes)) return;
    if (std::exchange(block.atomic_in, schedule.kernel()) != schedule.kernel()) {
      for (auto& of_size : shortcuts_) std::ranges::fill(of_size, Shortcut{});
    }
    atomics_.add_atomic(block, piece, block.shadow_of(piece, bytes), changed, adds);
  }

  // A decoy that is still there has been read.
  bool check_decoy(Touch& touch) {
    if (!touch.withdraw_decoy()) return false;
    races_.add(touch.place(), {touch.shadow->writer, true, false, touch.marks.in_nested_loop});
    return true;
  }

  [[gnu::always_inline]] void judge_write(Touch& touch) {
    Shadow& shadow = *touch.shadow;
    if (shadow.writer >= schedule.kernel() || shadow.reader != schedule.current() || revisits_iterations ||
        touch.marks.in_struct) {
      if (check_decoy(touch)) return;
      find_race(touch);
    }
    shadow.writer = schedule.current();
  }

  [[gnu::noinline]] void find_race(const Touch& write) {
    Shadow& shadow = *write.shadow;
    const bool scratch = DeviceBlocks::all().find(write.place())->is_scratch;
    if (write.marks.in_struct) return find_race_in_struct(write, scratch);
    const Stamp second =
        revisits_iterations && shadow.reader >= schedule.kernel() ? shadow.reader + shadow.second_reader : 0;
    for (const Stamp earlier : {shadow.writer, shadow.reader, second}) {
      if (schedule.races_with(earlier, scratch))
        return races_.add(write.place(),
                          {earlier, earlier == shadow.writer, true, write.marks.in_nested_loop});
    }
  }

  // Several members may share a piece, so two writes race only if they change the same byte. Reads do not
  // count here, and `reader` is the first to have changed the piece atomically.
  void find_race_in_struct(const Touch& write, bool scratch) {
    Shadow& shadow = *write.shadow;
    const unsigned others = schedule.races_with(shadow.writer, scratch) ? shadow.changed : 0;
    const unsigned own = write.has_changed() ? write.changed_bytes() : 0xff;
    shadow.changed = (others | own) & 0xff;
    const Stamp earlier = (others & own) != 0 ? shadow.writer : shadow.reader;
    if (schedule.races_with(earlier, scratch))
      races_.add(write.place(), {earlier, true, true, write.marks.in_nested_loop});
  }

  void judge_atomic_in_struct(const Touch& update, bool scratch) {
    Shadow& shadow = *update.shadow;
    if (!schedule.races_with(shadow.reader, scratch)) shadow.reader = schedule.current();
    if (schedule.races_with(shadow.writer, scratch))
      races_.add(update.place(), {shadow.writer, true, true, update.marks.in_nested_loop});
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
  AtomicRaces atomics_{label_, schedule};
  ComplexParts<Watcher> complex_{*this, touches_};
  std::optional<AccessReport> accesses_;
  Watcher* outer_ = std::exchange(watcher, this);
  ExplainFault outer_explain_ = std::exchange(explain_fault, explain);
  OnComplexPart outer_on_part_ = std::exchange(on_complex_part, [](const void* part) {
    watcher->complex_.pick(static_cast<const unsigned char*>(part));
  });
};

}  // namespace WEFT_NAMESPACE::detail
