// Runs other programs, and reads what Valgrind and ncu write.
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "meters/meters.hpp"

namespace study {
namespace {

class TemporaryFolder {
 public:
  TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "weft-study-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error(path_ + ": " + std::strerror(errno));
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::string file(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

std::vector<std::string> words_of(const std::string& line) {
  std::istringstream in(line);
  std::vector<std::string> words;
  for (std::string word; in >> word;) words.push_back(word);
  return words;
}

// ncu quotes every field.
std::vector<std::string> fields_of(const std::string& line) {
  std::istringstream in(line);
  std::vector<std::string> fields;
  for (std::string field; in >> std::quoted(field); in.ignore()) fields.push_back(field);
  return fields;
}

double number_in(std::string text) {
  std::erase(text, ',');
  return std::strtod(text.c_str(), nullptr);
}

constexpr const char* by_opcode = "sass__inst_executed_per_opcode";

// ncu counts an instruction once for a warp, and an access once for each 32-byte sector.
const std::map<std::string, std::string> ncu_metrics{
    {"smsp__inst_executed.sum", "instructions"},
    {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", "l1_reads"},
    {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_miss.sum", "l1_read_misses"},
    {"lts__t_sectors_lookup_miss.sum", "last_level_misses"},
    {"launch__registers_per_thread", "registers"},
    {"smsp__inst_executed_op_local_st.sum", "spill_stores"},
    {"smsp__inst_executed_op_local_ld.sum", "spill_loads"}};

// The value reads: 96 (IMAD: 64; FFMA: 32)
void add_opcodes(Values& opcodes, const std::string& value) {
  std::istringstream list(value.substr(value.find('(') + 1));
  std::string opcode;
  for (std::string count; std::getline(list >> std::ws, opcode, ':') && std::getline(list, count, ';');) {
    opcodes[opcode] += number_in(count);
  }
}

// The first line that holds `mark`, in brackets, or nothing.
std::string quote_line(const std::string& output, const char* mark) {
  const std::size_t at = output.find(mark);
  return at == std::string::npos ? "" : " (" + output.substr(at, output.find('\n', at) - at) + ")";
}

}  // namespace

Finished run_program(const std::vector<std::string>& command) {
  const TemporaryFolder folder;
  const std::string log = folder.file("output");
  std::vector<char*> arguments(command.size() + 1);
  std::transform(command.begin(), command.end(), arguments.begin(),
                 [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&streams, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &streams, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  const std::string name = std::filesystem::path(command[0]).filename();
  if (error != 0) return {name + (error == ENOENT ? " is not installed" : " cannot start"), ""};
  int status = 0;
  waitpid(child, &status, 0);
  std::ostringstream output;
  output << std::ifstream(log).rdbuf();
  if (WIFSIGNALED(status)) return {name + " was stopped: " + strsignal(WTERMSIG(status)), output.str()};
  return {status == 0 ? "" : name + " failed", output.str()};
}

std::string own_path() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::vector<Profile> read_ncu(std::istream& csv) {
  std::vector<Profile> calls;
  std::vector<std::string> header;
  Profile call;
  std::string last_end;
  for (std::string line; std::getline(csv, line);) {
    if (line.starts_with("\"ID\"")) header = fields_of(line);
    if (line.starts_with("\"ID\"") || !line.starts_with('"')) continue;
    const std::vector<std::string> fields = fields_of(line);
    std::map<std::string, std::string> row;
    for (std::size_t i = 0; i < std::min(header.size(), fields.size()); ++i) row[header[i]] = fields[i];
    const std::string& value = row["Metric Value"];
    const auto known = ncu_metrics.find(row["Metric Name"]);
    if (row["Kernel Name"].find("weft_study_end_of_call") != std::string::npos) {
      if (std::exchange(last_end, row["ID"]) != row["ID"]) calls.push_back(std::exchange(call, {}));
    } else if (row["Metric Name"] == by_opcode) {
      add_opcodes(call.opcodes, value);
    } else if (known != ncu_metrics.end() && value != "n/a") {
      double& total = call.counts[known->second];
      total = known->second == "registers" ? std::max(total, number_in(value)) : total + number_in(value);
    }
  }
  return calls;
}

Disassembly read_disassembly(std::istream& listing) {
  Disassembly opcodes;
  for (std::string line; std::getline(listing, line);) {
    const std::size_t colon = line.find(":\t");
    if (colon == std::string::npos) continue;
    // Padding before a loop is a nop behind prefixes.
    const std::string opcode = line.substr(colon + 2, line.find_first_of(" \t", colon + 2) - colon - 2);
    const bool pads = opcode.starts_with("nop") || line.find(" nop", colon) != std::string::npos;
    opcodes[std::strtoull(line.c_str(), nullptr, 16)] = pads ? "nop" : opcode;
  }
  return opcodes;
}

Profile read_callgrind(std::istream& dump, const std::string& program, const Disassembly& disassembly) {
  Profile profile;
  std::vector<std::string> events;
  bool in_program = false;
  for (std::string line; std::getline(dump, line);) {
    if (line.starts_with("events:")) {
      events = words_of(line);
    } else if (line.starts_with("ob=")) {
      in_program = line.substr(3) == program;
    } else if (line.starts_with("calls=")) {
      std::getline(dump, line);  // the callee's cost, which is listed again under its own name
    } else if (line.starts_with("0x") && !disassembly.empty()) {
      const std::vector<std::string> words = words_of(line);  // the address, the line, then the events
      const auto opcode = disassembly.find(std::strtoull(line.c_str(), nullptr, 16));
      if (words.size() < 3) continue;
      profile.opcodes[in_program && opcode != disassembly.end() ? opcode->second : "library"] +=
          number_in(words[2]);
    } else if (line.starts_with("totals:")) {
      const std::vector<std::string> words = words_of(line);
      Values totals;  // zeros at the end are left out
      for (std::size_t i = 1; i < std::min(words.size(), events.size()); ++i)
        totals[events[i]] = number_in(words[i]);
      profile.counts = {{"instructions", totals["Ir"]},
                        {"l1_reads", totals["Dr"]},
                        {"l1_read_misses", totals["D1mr"]},
                        {"last_level_misses", totals["DLmr"] + totals["DLmw"]}};
    }
  }
  return profile;
}

// Callgrind holds cachegrind's simulator, and unlike cachegrind it can count one function's calls one by one.
Profiles run_under_valgrind(const std::vector<std::string>& command, bool with_opcodes) {
  const TemporaryFolder folder;
  std::vector<std::string> whole = words_of(
      "valgrind --quiet --tool=callgrind --cache-sim=yes --collect-atstart=no --dump-instr=yes "
      "--compress-pos=no --compress-strings=no --toggle-collect=weft_study_counted_call "
      "--dump-after=weft_study_counted_call");
  whole.push_back("--callgrind-out-file=" + folder.file("dump"));
  whole.insert(whole.end(), command.begin(), command.end());
  // Only the calling thread is counted, so it must do all the work. This process has read the limit already.
  setenv("OMP_THREAD_LIMIT", "1", 1);
  const Finished finished = run_program(whole);
  unsetenv("OMP_THREAD_LIMIT");
  Profiles profiles{{}, finished.problem};
  if (finished.problem.find("Illegal instruction") != std::string::npos)
    profiles.problem = "Valgrind cannot run this build's instructions, such as AVX-512";
  std::istringstream listing(
      with_opcodes ? run_program({"objdump", "-d", "--no-show-raw-insn", command[0]}).output : "");
  const Disassembly disassembly = read_disassembly(listing);
  while (std::ifstream dump{folder.file("dump." + std::to_string(profiles.calls.size() + 1))}) {
    profiles.calls.push_back(read_callgrind(dump, command[0], disassembly));
  }
  return profiles;
}

Profiles run_under_ncu(const std::vector<std::string>& command, bool with_opcodes) {
  std::vector<std::string> whole = words_of(
      "ncu --csv --print-units base --print-metric-instances details --print-kernel-base function "
      "--profile-from-start off --clock-control none --cache-control none --metrics");
  std::string metrics = with_opcodes ? by_opcode : "";
  for (const auto& metric : ncu_metrics) metrics.append(metrics.empty() ? "" : ",").append(metric.first);
  whole.push_back(metrics);
  whole.insert(whole.end(), command.begin(), command.end());
  const Finished finished = run_program(whole);
  std::istringstream csv(finished.output);
  return {read_ncu(csv),
          finished.problem.empty() ? "" : finished.problem + quote_line(finished.output, "==ERROR==")};
}

}  // namespace study
