// Collects the rows of a run, for a JSON file.
#include <iomanip>
#include <sstream>
#include <vector>

#include "support/results.hpp"

namespace bench {
namespace {

std::vector<Row> rows;

std::string json_string(const std::string& text) {
  std::ostringstream out;
  out << '"' << std::hex << std::setfill('0');
  for (const char c : text) {
    if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ') {
      out << "\\u" << std::setw(4) << int{c};
    } else {
      out << c;
    }
  }
  out << '"';
  return out.str();
}

}  // namespace

void record(const Row& row) { rows.push_back(row); }

std::string results_as_json(const std::string& configuration) {
  std::ostringstream out;
  out << R"({"version": 1, "configuration": )" << json_string(configuration) << ", \"rows\": [";
  for (const Row& row : rows) {
    out << (&row == rows.data() ? "" : ",") << "\n  {\"name\": " << json_string(row.name)
        << ", \"seconds\": " << row.seconds << ", \"peer_seconds\": " << row.peer_seconds
        << ", \"ratio\": " << row.ratio << ", \"peer\": " << json_string(row.peer) << "}";
  }
  out << "\n]}\n";
  return out.str();
}

}  // namespace bench
