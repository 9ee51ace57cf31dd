// Collects the rows of a run, for a JSON file.
#include <fstream>
#include <iomanip>
#include <sstream>
#include <stdexcept>
#include <vector>

#include "support/results.hpp"

namespace bench {
namespace {

std::vector<Row> recorded;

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

void record(const Row& row) { recorded.push_back(row); }

const std::vector<Row>& recorded_rows() { return recorded; }

void write_results(const std::string& path, const std::string& configuration, const std::vector<Row>& rows) {
  std::ofstream out(path);
  out << R"({"version": 1, "configuration": )" << json_string(configuration) << ", \"rows\": [";
  for (const Row& row : rows) {
    out << (&row == rows.data() ? "" : ",") << "\n  {\"name\": " << json_string(row.name)
        << ", \"seconds\": " << row.seconds << ", \"peer_seconds\": " << row.peer_seconds
        << ", \"ratio\": " << row.ratio << ", \"peer\": " << json_string(row.peer);
    if (!row.kind.empty())
      out << ", \"kind\": " << json_string(row.kind) << ", \"exempt\": " << (row.exempt ? "true" : "false");
    out << "}";
  }
  if (!(out << "\n]}\n" << std::flush)) throw std::runtime_error(path + " could not be written");
}

}  // namespace bench
