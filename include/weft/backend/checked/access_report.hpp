// Under WEFT_ACCESS_REPORT=1, samples how a kernel walks each view, and says which layouts suit it.
#pragma once

#include <optional>

#include "weft/backend/checked/report.hpp"

namespace WEFT_NAMESPACE::detail {

class AccessReport {
 public:
  explicit AccessReport(const Schedule& schedule) : schedule_(schedule) {}

  [[gnu::noinline]] void sample(const DeviceBlock& block, const unsigned char* place, std::size_t bytes,
                                Site site) {
    const Element element = block.element_at(place);
    if (block.is_scratch || element.rank == 0) return;
    Walk& walk =
        walks_.try_emplace({element.view, element.rank}, Walk{static_cast<Index>(bytes)}).first->second;
    const Sample now{reinterpret_cast<std::intptr_t>(place), schedule_.thread(), element};
    const auto [last, is_new] = walk.last_at.try_emplace(site, now);
    if (!is_new && last->second.thread == now.thread) walk.within.add(last->second, now, walk.element_bytes);
    last->second = now;
    if (walk.first_of.size() < sampled_threads ||
        (walk.first_of.size() < 2 * sampled_threads &&
         walk.first_of.contains(now.thread - schedule_.cpu_step()))) {
      walk.first_of.try_emplace(now.thread, now);
    }
  }

  void print(std::string_view kernel) const {
    for (const auto& [view, walk] : walks_) {
      const Steps across = walk.between(1);
      if (across.count() == 0) continue;
      const Steps on_cpu = walk.within.dimension() ? walk.within : walk.between(schedule_.cpu_step());
      const std::string line =
          (Message() << "weft: access report: kernel " << in_quotes(kernel) << ", ").text() + view.first +
          ": neighbouring iterations touch " + across.distance() +
          advice(view.second, across.dimension(), on_cpu.dimension()) + "\n";
      print_once(line, line);
    }
  }

 private:
  static constexpr std::size_t sampled_threads = 2048;

  struct Sample {
    std::intptr_t address;
    Index thread;
    Element element;
  };

  // Votes on what differs between two touches.
  struct Steps {
    std::map<Index, Index> of_distance;  // in elements
    std::map<int, Index> of_dimension;   // -1 for none or several

    void add(const Sample& from, const Sample& to, Index element_bytes) {
      constexpr std::size_t most_distances = 64;
      const Index distance = std::abs(to.address - from.address) / element_bytes;
      ++of_distance[of_distance.size() < most_distances || of_distance.contains(distance) ? distance : -1];
      int changed = 0;
      int which = -1;
      for (int d = 0; d < to.element.rank; ++d) {
        if (from.element.index[d] != to.element.index[d]) which = ++changed == 1 ? d : -1;
      }
      ++of_dimension[which];
    }

    Index count() const {
      Index votes = 0;
      for (const auto& vote : of_dimension) votes += vote.second;
      return votes;
    }

    template <class Key>
    std::optional<Key> majority(const std::map<Key, Index>& votes) const {
      for (const auto& [key, number] : votes) {
        if (key >= 0 && 2 * number > count()) return key;
      }
      return {};
    }

    std::optional<int> dimension() const { return majority(of_dimension); }

    std::string distance() const {
      const std::optional<Index> usual = majority(of_distance);
      if (!usual) return "scattered memory";
      if (*usual <= 1) return *usual == 0 ? "the same element" : "neighbouring memory";
      return (Message() << "memory " << *usual << " elements apart").text();
    }
  };

  struct Walk {
    Index element_bytes;
    std::map<Index, Sample> first_of{};  // each sampled thread's first touch
    std::map<Site, Sample> last_at{};    // the last touch from each place in the code
    Steps within{};                      // the steps of loops inside an iteration

    Steps between(Index apart) const {
      Steps steps;
      for (const auto& [thread, sample] : first_of) {
        if (const auto next = first_of.find(thread + apart); next != first_of.end())
          steps.add(sample, next->second, element_bytes);
      }
      return steps;
    }
  };

  static std::string advice(int rank, std::optional<int> on_gpu, std::optional<int> on_cpu) {
    const auto preference = [&](std::optional<int> dimension) -> std::string {
      if (!dimension) return "has no preference";
      if (*dimension == 0) return "prefers LayoutLeft";
      if (*dimension == rank - 1) return "prefers LayoutRight";
      return (Message() << "prefers dimension " << *dimension << " contiguous").text();
    };
    return rank == 1 ? "" : "; a GPU " + preference(on_gpu) + ", and a CPU " + preference(on_cpu);
  }

  const Schedule& schedule_;
  std::map<std::pair<std::string, int>, Walk> walks_;  // by name and rank
};

}  // namespace WEFT_NAMESPACE::detail
