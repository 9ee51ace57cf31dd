// Writes results as JSON and CSV. docs/reference/study.md gives both formats.
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <nlohmann/json.hpp>
#include <sstream>

#include "run/results.hpp"

namespace study {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

// Six digits are more than any measurement has, and keep the file short.
double rounded(double value) {
  char text[32];
  static_cast<void>(std::snprintf(text, sizeof text, "%.6g", value));
  return std::strtod(text, nullptr);
}

Json object_of(const Tags& tags) {
  Json object = Json::object();
  for (const auto& [name, value] : tags) object[name] = value;
  return object;
}

Json object_of(const Values& values, bool round = true) {
  Json object = Json::object();
  for (const auto& [name, value] : values) object[name] = round ? rounded(value) : value;
  return object;
}

Json object_of(const Results& results, const Row& row) {
  const Timing& t = row.seconds;
  Json object{{"study", row.study},
              {"experiment", row.experiment},
              {"variant", row.variant},
              {"size", row.size},
              {"tags", object_of(row.tags)},
              {"runs", t.runs},
              {"calls_per_run", t.calls_per_run},
              {"seconds", object_of(Values{{"median", t.median}, {"least", t.least}, {"most", t.most}})},
              {"spread", rounded(t.spread)},
              {"rate", rounded(row.rate())},
              {"unit", row.unit()},
              {"share_of_peak", rounded(results.share_of_peak(row))}};
  for (const auto& [name, reading] : row.readings) {
    Json& entry = object[name];
    if (reading.unavailable.empty()) {
      entry = {{"source", reading.source},
               {"simulated", reading.simulated},
               {"values", object_of(reading.values)}};
    } else {
      entry["unavailable"] = reading.unavailable;
    }
  }
  return object;
}

// A label need not be valid UTF-8, and JSON must be.
std::string text_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

// A spreadsheet would run a cell that starts like a formula.
std::string csv_text(const std::string& text) {
  std::ostringstream out;
  out << std::quoted((text.find_first_of("=+-@\t\r") == 0 ? "'" : "") + text, '"', '"');
  return out.str();
}

[[noreturn]] void fail_to_write(const std::string& path) {
  throw std::runtime_error("Cannot write " + path + ": " + std::strerror(errno) + ".");
}

void replace(const std::string& path, const std::string& text) {
  const std::string draft = path + ".part";
  if (!(std::ofstream(draft) << text << std::flush) || std::rename(draft.c_str(), path.c_str()) != 0)
    fail_to_write(path);
}

}  // namespace

std::string as_json(const Results& results) {
  const Machine& machine = results.machine;
  const Values peaks{{"double_gflops", results.peak.at(Limit::double_flops)},
                     {"float_gflops", results.peak.at(Limit::float_flops)},
                     {"gigabytes_per_second", results.peak.at(Limit::bandwidth)}};
  const Json head{{"format", "weft-study"},
                  {"version", format_version},
                  {"label", results.label},
                  {"started", results.started},
                  {"complete", results.complete},
                  {"machine",
                   {{"processor", machine.processor},
                    {"is_gpu", machine.is_gpu},
                    {"threads", machine.threads},
                    {"memory_bytes", machine.memory_bytes},
                    {"cache_bytes", object_of(machine.cache_bytes, false)},
                    {"peak", object_of(peaks)}}},
                  {"build", object_of(machine.build)}};
  std::string text = text_of(head);
  text.back() = ',';  // the lists follow, with one entry to a line
  const auto add_list = [&](const char* name, const auto& entries, const auto& to_json) {
    text.append("\n\"").append(name).append("\":[");
    for (const auto& entry : entries)
      text.append(&entry == entries.data() ? "\n" : ",\n").append(text_of(to_json(entry)));
  };
  add_list("rows", results.rows, [&](const Row& row) { return object_of(results, row); });
  text += "],";
  add_list("left_out", results.left_out, [](const LeftOut& left) {
    return Json{
        {"study", left.study}, {"experiment", left.experiment}, {"size", left.size}, {"reason", left.reason}};
  });
  return text + "]}\n";
}

std::string as_csv(const Results& results) {
  const std::pair<const char*, std::vector<const char*>> instruments[] = {
      {"counters",
       {"instructions", "l1_reads", "l1_read_misses", "last_level_misses", "registers", "spill_stores",
        "spill_loads"}},
      {"energy", {"joules", "mean_watts", "least_watts", "peak_watts"}},
      {"memory", {"held_bytes"}},
      {"error", {"relative_error"}}};
  std::ostringstream out;
  out << "version,label,study,experiment,variant,size,runs,median_seconds,least_seconds,most_seconds,spread,"
         "rate,"
         "unit,share_of_peak";
  for (const auto& [instrument, columns] : instruments) {
    out << ',' << instrument;
    for (const char* const column : columns) out << ',' << column;
  }
  for (const Row& row : results.rows) {
    const Timing& t = row.seconds;
    out << '\n' << format_version;
    for (const std::string& text : {results.label, row.study, row.experiment, row.variant})
      out << ',' << csv_text(text);
    out << ',' << row.size << ',' << t.runs << ',' << t.median << ',' << t.least << ',' << t.most << ','
        << t.spread << ',' << row.rate() << ',' << row.unit() << ',' << results.share_of_peak(row);
    for (const auto& [instrument, columns] : instruments) {
      const auto found = row.readings.find(instrument);
      const Reading reading = found == row.readings.end() ? Reading{"not asked for"} : found->second;
      out << ','
          << csv_text(reading.unavailable.empty() ? (reading.simulated ? "simulated: " : "") + reading.source
                                                  : "unavailable: " + reading.unavailable);
      for (const char* const column : columns) {
        out << ',';
        if (reading.values.contains(column)) out << reading.values.at(column);
      }
    }
  }
  return out.str() + '\n';
}

void require_writable(const std::string& stem) {
  const std::string draft = stem + ".json.part";
  if (!std::ofstream(draft) || std::remove(draft.c_str()) != 0) fail_to_write(stem + ".json");
}

void save(const Results& results, const std::string& stem) {
  replace(stem + ".json", as_json(results));
  replace(stem + ".csv", as_csv(results));
}

}  // namespace study
