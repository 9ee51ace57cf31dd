// Finds plain reads of an element that other threads update atomically.
//
// An atomic operation takes its element's address through the same reference as a read. So a place in the
// code is blamed only if none of its references to that block ever reached an atomic operation.
#pragma once

#include <set>
#include <unordered_map>

#include "weft/backend/checked/report.hpp"

namespace WEFT_NAMESPACE::detail {

class AtomicRaces {
 public:
  AtomicRaces(std::string_view kernel, const Schedule& schedule) : kernel_(kernel), schedule_(schedule) {}

  // The code at `site` has taken a reference to a piece.
  void add_touch(const DeviceBlock& block, const void* piece, Site site) {
    const auto found = pieces_.find(piece);
    if (found == pieces_.end() || excused_.contains({site, &block})) return;
    Piece& known = found->second;
    const Reader now{site, schedule_.current(), schedule_.current()};
    if (schedule_.races_with(known.updater, block.is_scratch)) suspect(block, piece, now, known.updater);
    const auto same_site = std::ranges::find(known.readers, site, &Reader::site);
    if (same_site == known.readers.end()) return known.readers.push_back(now);
    if (!schedule_.races_with(same_site->stamp, block.is_scratch)) *same_site = now;
    same_site->last = now.last;
  }

  // An atomic operation has run on a piece. It is usual to look at an element first, to skip a needless
  // minimum or to start a compare-and-swap. Any operation but an addition makes up for a stale value,
  // and a kernel that works in this way, as a union-find does, may read all of the block.
  void add_atomic(const DeviceBlock& block, const void* piece, const Shadow& shadow, bool changed,
                  bool adds) {
    const auto [found, is_new] = pieces_.try_emplace(piece);
    Piece& known = found->second;
    if (is_new && shadow.reader >= schedule_.kernel())
      known.readers.push_back({shadow.reader_site, shadow.reader, shadow.reader});
    if (shadow.reader >= schedule_.kernel()) excused_.insert({shadow.last_site, &block});
    for (const Reader& reader : known.readers) {
      if (!adds && reader.site != shadow.last_site && (is_new || reader.last == schedule_.current()))
        validated_.insert(&block);
      if (changed && schedule_.races_with(reader.stamp, block.is_scratch))
        suspect(block, piece, reader, schedule_.current());
    }
    if (changed && !schedule_.races_with(known.updater, block.is_scratch))
      known.updater = schedule_.current();
  }

  // A kernel with a memory fence orders its threads by hand.
  void excuse_all() { fenced_ = true; }

  void report_all() const {
    for (const Suspect& read : suspects_) {
      const DeviceBlock* const block = read.where.second;
      if (fenced_ || excused_.contains(read.where) || validated_.contains(block) || block->allows_races)
        continue;
      report(kernel_, read.element, read.finding, read.fix);
    }
  }

 private:
  using Where = std::pair<Site, const DeviceBlock*>;

  struct Reader {
    Site site;
    Stamp stamp;  // the first that is not ordered before the running code
    Stamp last;
  };

  struct Piece {
    Stamp updater = 0;
    std::vector<Reader> readers;  // one for each site
  };

  struct Suspect {
    Where where;
    Element element;
    std::string finding;
    const char* fix;
  };

  void suspect(const DeviceBlock& block, const void* piece, const Reader& reader, Stamp updater) {
    const Where where{reader.site, &block};
    if (excused_.contains(where) || std::ranges::count(suspects_, where, &Suspect::where) > 0) return;
    const Element element = block.element_at(piece);
    const bool in_team = schedule_.has_teams() && !schedule_.is_other_team(std::min(reader.stamp, updater));
    suspects_.push_back({where, element,
                         "race on " + element.name() + ": " + schedule_.name_of(reader.stamp) +
                             " reads it, and " + schedule_.name_of(updater) + " updates it atomically",
                         in_team
                             ? "call team_barrier() between the two"
                             : "use the value that atomic_fetch_add returns, or read it in a later kernel"});
  }

  std::string_view kernel_;
  const Schedule& schedule_;
  std::unordered_map<const void*, Piece> pieces_;
  std::set<Where> excused_;
  std::set<const DeviceBlock*> validated_;
  std::vector<Suspect> suspects_;
  bool fenced_ = false;
};

}  // namespace WEFT_NAMESPACE::detail
