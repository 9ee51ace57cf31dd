// weft-study's command line.
#include <CLI/CLI.hpp>
#include <cmath>
#include <ctime>
#include <iostream>

#include "run/runner.hpp"

namespace study {
namespace {

constexpr int usage_status = 2;
constexpr int interrupted_status = 130;
constexpr double quick_seconds = 40;

const std::vector<Study> studies{
    {.name = "layout", .summary = "GEMM, GEMV and AXPY in every layout", .plan = layout_plan, .weight = 3},
    {.name = "sizes", .summary = "cache capacity and cache conflicts", .plan = sizes_plan},
    {.name = "abstraction",
     .summary = "views beside pointers and hand-written loops",
     .plan = abstraction_plan},
    {.name = "matmul",
     .summary = "float GEMM: naive, tiled, blas::gemm and the vendor's",
     .plan = matmul_plan,
     .warm_ups = 2,
     .runs = 20,
     .weight = 2,
     .wants_memory = true},
    {.name = "checks",
     .summary = "the cost of bounds checks and of 64-bit indices",
     .plan = checks_plan,
     .wants_energy = true,
     .wants_opcodes = true},
    {.name = "pi", .summary = "three ways to share out Monte Carlo samples", .plan = pi_plan}};

// Rewrites 2^k as digits, and refuses what is not a count.
std::string read_count(std::string& text) {
  const bool is_power = text.starts_with("2^");
  const std::string digits = text.substr(is_power ? 2 : 0);
  const bool is_number = !digits.empty() && digits.find_first_not_of("0123456789") == std::string::npos;
  const double number = is_number ? std::strtod(digits.c_str(), nullptr) : -1;
  const double count = is_power ? std::exp2(number) : number;
  if (count < 1 || count > 0x1p50) return "\"" + text + "\" is not a whole number from 1 to 2^50";
  text = std::to_string(static_cast<Index>(count));
  return {};
}

std::string check_seconds(const std::string& text) {
  char* end = nullptr;
  const double seconds = std::strtod(text.c_str(), &end);
  return seconds > 0 && *end == '\0' ? "" : "\"" + text + "\" is not a positive number of seconds";
}

// Adds the options that say which experiments to run. An empty `study` stands for all.
void add_choices(CLI::App& command, const std::string& study, Options& options) {
  const auto add_list = [&](const char* name, std::vector<Index>& list, const char* help) {
    command.add_option(name, list, help)
        ->delimiter(',')
        ->transform(CLI::Validator(read_count, ""))
        ->type_name("N");
  };
  if (study != "pi") add_list("--sizes", options.sizes.edges, "Edges of the matrices, such as 500,2^10");
  if (study.empty() || study == "abstraction" || study == "checks")
    add_list("--lengths", options.sizes.lengths, "Elements of the arrays that are made, copied or swept");
  if (study.empty() || study == "pi") add_list("--samples", options.sizes.samples, "Monte Carlo samples");
  command.add_option("--only", options.only, "Run the experiments whose names hold this text");
  command
      .add_option(
          "--budget", options.budget,
          "Leave out the sizes that would pass this time. Default: 60 for each study, 40 for quick, and no "
          "limit if you choose sizes")
      ->check(check_seconds)
      ->type_name("SECONDS");
}

void add_run_command(CLI::App& app, const std::string& name, const std::string& summary, bool one_study,
                     Options& options) {
  CLI::App& command = *app.add_subcommand(name, summary);
  add_choices(command, one_study ? name : "", options);
  command.add_option("--runs", options.runs, "Timed runs of each row. Default: 20 in matmul, and else 5")
      ->check(CLI::Range(1, 10'000));
  command.add_flag("--profile,!--no-profile", options.profile,
                   "Count under Valgrind or ncu what perf events cannot. Default: on, but off for quick");
  command.add_flag("--energy", options.energy, "Measure energy in every study, and not in checks alone");
  command.add_option("--label", options.label, "This run's name in reports. Default: the processor");
  command
      .add_option("-o,--output", options.stem,
                  "Write STEM.json, .csv and .html. Default: a new name with the time")
      ->type_name("STEM");
}

// Python draws the charts. Its package lies beside this program.
bool write_report(const std::vector<std::string>& files, const std::string& page, const std::string& charts) {
  std::vector<std::string> command{STUDY_PYTHON, "-B", own_path() + "-report", "--output=" + page};
  if (!charts.empty()) command.push_back("--charts=" + charts);
  command.emplace_back("--");
  command.insert(command.end(), files.begin(), files.end());
  const Finished finished = run_program(command);
  if (finished.problem.empty()) {
    std::cout << "The report is " << page << ".\n";
  } else {
    std::cerr << (finished.output.empty() ? finished.problem + ".\n" : finished.output);
  }
  return finished.problem.empty();
}

int run(const std::string& name, Options options, bool chose_profile) {
  std::vector<Study> chosen = studies;
  std::erase_if(chosen, [&](const Study& study) { return study.name != name; });
  if (name == "quick") {
    options.brief = true;
    options.profile = options.profile && chose_profile;
    options.budget = options.budget.value_or(quick_seconds);
  }
  if (options.stem.empty()) {
    const std::time_t now = std::time(nullptr);
    char stamp[32];
    options.stem = "weft-study-" + name;
    options.stem.append(stamp, std::strftime(stamp, sizeof stamp, "-%Y%m%d-%H%M%S", std::localtime(&now)));
  }
  if (!run_studies(chosen.empty() ? studies : chosen, options)) return interrupted_status;
  std::cout << '\n'
            << (interrupted != 0 ? "Interrupted. The finished rows" : "The rows") << " are in "
            << options.stem << ".json and " << options.stem << ".csv.\n";
  const bool reported = write_report({options.stem + ".json"}, options.stem + ".html", "");
  return interrupted != 0 ? interrupted_status : reported ? 0 : 1;
}

// The first signal stops the run in good order. A second ends it at once, and the saved rows still stand.
void catch_signals() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { interrupted = 1; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

int dispatch(int argc, char** argv) {
  CLI::App app("Studies how layout, caches, abstraction and checks affect speed on this machine.",
               "weft-study");
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", STUDY_VERSION);
  Options options;
  for (const Study& study : studies) add_run_command(app, study.name, study.summary, true, options);
  add_run_command(app, "all", "every study", false, options);
  add_run_command(app, "quick", "every study, briefly, and with no profiler", false, options);

  std::vector<std::string> files;
  std::string page = "weft-study-report.html";
  std::string charts;
  CLI::App& report = *app.add_subcommand("report", "merge result files into one HTML report");
  report.add_option("files", files, "The JSON files of one or more runs")->required();
  report.add_option("-o,--output", page, "The page to write")->capture_default_str();
  report.add_option("--charts", charts, "Also save each chart in this folder, as SVG");

  // The program calls itself with this hidden command.
  std::string probed;
  std::vector<std::size_t> experiments;
  CLI::App& probe = *app.add_subcommand("probe")->group("");
  probe.add_option("study", probed)->required();
  probe.add_option("--experiments", experiments);
  probe.add_flag("--memory");
  add_choices(probe, "", options);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : usage_status;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return usage_status;
  }
  if (report) return write_report(files, page, charts) ? 0 : 1;
  for (auto* list : {&options.sizes.edges, &options.sizes.lengths, &options.sizes.samples}) {
    const std::set<Index> rising(list->begin(), list->end());
    list->assign(rising.begin(), rising.end());
  }
  catch_signals();
  const CLI::App& command = *app.get_subcommands().front();
  if (!probe) return run(command.get_name(), options, command.count("--profile") > 0);
  for (const Study& study : studies) {
    if (study.name != probed) continue;
    const Plan plan = plan_of(study, options);
    probe.count("--memory") > 0 ? print_memory(plan, experiments)
                                : profile_calls(plan, experiments, options.budget.value_or(0));
  }
  return 0;
}

}  // namespace
}  // namespace study

int main(int argc, char** argv) try {
  return study::dispatch(argc, argv);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
