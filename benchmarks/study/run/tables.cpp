// Summarises timings, and lays results out for a terminal.
#include <algorithm>
#include <cstdio>
#include <set>

#include "run/results.hpp"

namespace study {
namespace {

template <class... Arguments>
std::string format(const char* pattern, Arguments... arguments) {
  char text[200];
  static_cast<void>(std::snprintf(text, sizeof text, pattern, arguments...));
  return text;
}

std::string size_text(Index size) {
  const bool is_large_power = size > 8192 && (size & (size - 1)) == 0;
  return is_large_power ? format("2^%d", __builtin_ctzll(size)) : std::to_string(size);
}

std::string rate_text(double rate) { return format(rate >= 99.95 ? "%9.0f" : "%#9.3g", rate); }

const double* value_in(const Row& row, const char* instrument, const char* name) {
  const auto reading = row.readings.find(instrument);
  if (reading == row.readings.end()) return nullptr;
  const auto value = reading->second.values.find(name);
  return value == reading->second.values.end() ? nullptr : &value->second;
}

std::string readings_text(const Row& row) {
  std::string text;
  const auto add = [&](const char* pattern, const char* instrument, const char* name, double scale = 1) {
    if (const double* const value = value_in(row, instrument, name)) text += format(pattern, *value * scale);
  };
  add("  %.3g instructions", "counters", "instructions");
  if (const double* const reads = value_in(row, "counters", "l1_reads"); reads != nullptr && *reads > 0)
    add(", %.0f%% L1 misses", "counters", "l1_read_misses", 100 / *reads);
  if (!text.empty() && row.readings.at("counters").simulated) text += " (simulated)";
  add(", %.0f registers", "counters", "registers");
  add(", %.3g spills", "counters", "spill_stores");
  add("  %.3g J", "energy", "joules");
  add(" at %.0f W", "energy", "mean_watts");
  add("  holds %.0f MiB", "memory", "held_bytes", 1.0 / (1 << 20));
  return text;
}

// The rate at every size, then the details at the largest. The fastest variant there comes first.
std::string table(const Results& results, const std::vector<const Row*>& rows, bool brief) {
  std::set<Index> sizes;
  for (const Row* row : rows) sizes.insert(row->size);
  const Index largest = *sizes.rbegin();
  std::vector<const Row*> lines = rows;
  std::erase_if(lines, [&](const Row* row) { return row->size != largest; });
  std::sort(lines.begin(), lines.end(), [](const Row* a, const Row* b) { return a->rate() > b->rate(); });

  std::string text = format("\n%-38s", (rows[0]->experiment + ": " + rows[0]->unit()).c_str());
  for (const Index size : sizes) text += format("%9s", size_text(size).c_str());
  text += format(" |%11s %7s %8s %10s\n", "median, ms", "spread", "of peak", "over best");
  constexpr std::size_t ends = 3;
  for (std::size_t place = 0; place < lines.size(); ++place) {
    const Row& line = *lines[place];
    if (brief && lines.size() > 3 * ends && place >= ends && place < lines.size() - ends) {
      if (place == ends) text += format("  (%zu more)\n", lines.size() - 2 * ends);
      continue;
    }
    text += format("  %-36s", line.variant.c_str());
    for (const Index size : sizes) {
      const auto cell = std::find_if(rows.begin(), rows.end(), [&](const Row* row) {
        return row->size == size && row->variant == line.variant;
      });
      text += cell == rows.end() ? format("%9s", "") : rate_text((*cell)->rate());
    }
    text += format(" |%11.4g %6.1f%% %7.1f%% %10.2f", 1e3 * line.seconds.median, 100 * line.seconds.spread,
                   100 * results.share_of_peak(line), lines[0]->rate() / line.rate());
    text += readings_text(line) + '\n';
  }
  return text;
}

}  // namespace

Timing summarise(std::vector<double> seconds, long calls_per_run) {
  std::sort(seconds.begin(), seconds.end());
  const auto quartile = [&](std::size_t which) {
    const std::size_t quarters = which * (seconds.size() - 1);
    const double below = seconds[quarters / 4];
    return below + (seconds[(quarters + 3) / 4] - below) * static_cast<double>(quarters % 4) / 4;
  };
  return {quartile(2),
          seconds.front(),
          seconds.back(),
          (quartile(3) - quartile(1)) / quartile(2),
          static_cast<int>(seconds.size()),
          calls_per_run};
}

std::string as_heading(const Results& results) {
  return results.label +
         format("\nMeasured peaks: %.0f GFLOP/s in double, %.0f in float, %.0f GB/s from memory\n",
                results.peak.at(Limit::double_flops), results.peak.at(Limit::float_flops),
                results.peak.at(Limit::bandwidth));
}

std::string as_tables(const Results& results, const Study& study, bool brief) {
  std::map<std::string, std::vector<const Row*>> series;
  std::map<std::string, int> unavailable;
  for (const Row& row : results.rows) {
    if (row.study != study.name) continue;
    series[row.experiment].push_back(&row);
    for (const auto& [instrument, reading] : row.readings) {
      if (!reading.unavailable.empty())
        ++unavailable[std::string(instrument).append(": ").append(reading.unavailable)];
    }
  }
  std::map<std::string, std::string> left_out;
  for (const LeftOut& left : results.left_out) {
    if (left.study != study.name) continue;
    left_out[std::string(left.reason).append(": ").append(left.experiment)] += " " + size_text(left.size);
  }
  std::string text = "\n==== The " + study.name + " study: " + study.summary + "\n";
  for (const auto& named : series) text += table(results, named.second, brief);
  text += '\n';
  for (const auto& [what, sizes] : left_out)
    text.append("Left out, as ").append(what).append(" at").append(sizes) += '\n';
  for (const auto& [why, count] : unavailable)
    text += format("Unavailable in %d rows: ", count).append(why) + '\n';
  return text;
}

}  // namespace study
