// Tells reads of elements that were never written from their first writes.
//
// Both take a reference to poison. A write replaces it, while a read leaves it, and an update leaves it or a
// nearby integer. A stored value may look like that by chance, so a place in the code is blamed only if it
// never stored anything else in that block.
#pragma once

#include "weft/backend/checked/report.hpp"

namespace WEFT_NAMESPACE::detail {

class UnwrittenReads {
 public:
  UnwrittenReads(std::string_view kernel, const Schedule& schedule) : kernel_(kernel), schedule_(schedule) {}

  // The code at `site` has taken a reference to poison.
  [[gnu::noinline]] void doubt(Shadow& shadow, const unsigned char* place, std::size_t bytes, bool integer,
                               const DeviceBlock& block, Site site) {
    if (shadow.doubt < open_.size() && open_[shadow.doubt].place == place) {
      // Whoever came first has had time to write, and did not.
      Doubt& first = open_[shadow.doubt];
      if (schedule_.follows(first.stamp)) first.was_read = true;
      return;
    }
    shadow.doubt = static_cast<std::uint32_t>(open_.size());
    open_.push_back({place, bytes, integer, false, schedule_.current(), schedule_.thread(), site, &block});
  }

  // Judges the doubts of an iteration or a team that has ended. A team may hold a reference across barriers.
  void settle() {
    if (!open_.empty()) judge_open_doubts();
  }

  void report_all() {
    settle();
    for (const Origin& site : sites_) {
      if (site.stores || site.reader.empty()) continue;
      report_unwritten(kernel_, *site.block, site.place, site.reader);
    }
    sites_.clear();
  }

  // For a kernel that stops at a fault. An unwritten integer that was just read makes a wild index.
  void report_last_integer() {
    if (open_.empty() || !open_.back().integer || !is_unwritten(open_.back().place, open_.back().bytes))
      return;
    report_unwritten(kernel_, *open_.back().block, open_.back().place, reader_of(open_.back()));
  }

 private:
  struct Doubt {
    const unsigned char* place;
    std::size_t bytes;
    bool integer;
    bool was_read;
    Stamp stamp;
    Index thread;
    Site site;
    const DeviceBlock* block;
  };

  struct Origin {
    Site code;
    const DeviceBlock* block;
    const void* place = nullptr;  // the first that it seems to have read
    std::string reader{};
    bool stores = false;
  };

  std::string reader_of(const Doubt& doubt) const {
    return schedule_.has_teams() ? schedule_.name_of_thread(doubt.thread) : schedule_.name_of(doubt.stamp);
  }

  static bool looks_read(const Doubt& doubt) {
    if (doubt.was_read || is_unwritten(doubt.place, doubt.bytes)) return true;
    if (!doubt.integer || doubt.bytes < sizeof poison) return false;
    constexpr std::uint64_t reach = 1 << 17;
    std::uint64_t value = 0;
    std::uint64_t unwritten = 0;
    std::memcpy(&value, doubt.place, std::min(doubt.bytes, sizeof value));
    mark_unwritten(&unwritten, std::min(doubt.bytes, sizeof value));
    return value - unwritten + reach < 2 * reach;
  }

  [[gnu::noinline]] void judge_open_doubts() {
    for (const Doubt& doubt : open_) {
      auto site = std::find_if(sites_.begin(), sites_.end(), [&](const Origin& known) {
        return known.code == doubt.site && known.block == doubt.block;
      });
      if (site == sites_.end()) site = sites_.insert(site, {doubt.site, doubt.block});
      if (!looks_read(doubt)) {
        site->stores = true;
      } else if (site->reader.empty()) {
        site->place = doubt.place;
        site->reader = reader_of(doubt);
      }
    }
    open_.clear();
  }

  std::string_view kernel_;
  const Schedule& schedule_;
  std::vector<Doubt> open_;
  std::vector<Origin> sites_;  // in the order in which they were met
};

}  // namespace WEFT_NAMESPACE::detail
