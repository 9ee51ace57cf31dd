// The parts of weft-study that a run on one machine cannot show to be right: its checks, meters and readers.
#include <linux/perf_event.h>
#include <sys/mman.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

#include "kernels/tuned.hpp"
#include "run/runner.hpp"
#include "support/catch.hpp"

using study::Values;

TEST_CASE("the check of a product fails on an unwritten result, and on one wrong element") {
  constexpr int n = 300;
  const study::RowMajor<double> a("a", n, n);
  const study::RowMajor<double> b("b", n, n);
  const study::RowMajor<double> c("c", n, n);
  study::fill_noise<double>(a, 1);
  study::fill_noise<double>(b, 2);
  const study::Output output = study::expect_product<double>(a, b, c);
  study::tuned_gemm({}, a, b, c);
  CHECK_NOTHROW(output.check());

  double element = 0;
  weft::deep_copy(element, weft::subview(c, 7, n - 1));
  weft::deep_copy(weft::subview(c, 7, n - 1), element + 1e-9);
  CHECK_THROWS_WITH(output.check(), "1 of 300 rows are wrong");
  output.reset();
  CHECK_THROWS_WITH(output.check(), "300 of 300 rows are wrong");
}

TEST_CASE("a contender that does nothing is refused by name, although another has left the right result") {
  const study::RowMajor<float> x("x", 5, 7);
  const study::Output output = study::expect_noise<float>(x, {3, 1});
  const study::Trial trial{
      [] {}, {{"right", {}, [=] { study::fill_noise<float>(x, 3); }, output}, {"idle", {}, [] {}, output}}};
  CHECK_THROWS_WITH(study::verify_and_time(trial, 1, 1, 1e9),
                    "the result of \"idle\" is wrong: 35 of 35 elements are wrong");
}

TEST_CASE("the spread is the interquartile range over the median") {
  const study::Timing odd = study::summarise({9, 1, 4, 2, 3}, 1);
  CHECK(std::vector{odd.median, odd.least, odd.most, odd.spread} == std::vector{3.0, 1.0, 9.0, 2.0 / 3});
  const study::Timing even = study::summarise({1, 2, 3, 8}, 1);
  CHECK(std::vector{even.median, even.spread} == std::vector{2.5, (4.25 - 1.75) / 2.5});
}

TEST_CASE("perf events count the threads that start later, or say why they cannot count") {
  const study::PerfCounters counters({{"faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS}});
  constexpr std::size_t pages = 400;
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  auto* const memory =
      static_cast<char*>(mmap(nullptr, pages * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  const auto touch = [&] {
    for (std::size_t p = 0; p < pages; ++p) memory[p * page] = 1;
  };
  const study::Reading reading = counters.count([&] { std::thread(touch).join(); }, 2);
  munmap(memory, pages * page);
  if (counters.problem().empty()) {
    CHECK_THAT(reading.values.at("faults"), WithinAbs(250, 50));  // starting a thread takes a few
  } else {
    CHECK_THAT(reading.unavailable, ContainsSubstring("no perf event counts faults"));
  }
}

TEST_CASE("RAPL adds its packages, passes over the platform, and survives a counter that wraps") {
  std::string folder = std::filesystem::temp_directory_path() / "weft-rapl-XXXXXX";
  REQUIRE(mkdtemp(folder.data()) != nullptr);
  CHECK(study::rapl_meter(folder).source == "this machine has no RAPL counters");
  const auto set = [&](int zone, const char* name, const char* microjoules) {
    const std::string path = folder + "/intel-rapl:" + std::to_string(zone);
    std::filesystem::create_directory(path);
    std::ofstream(path + "/name") << name << '\n';
    std::ofstream(path + "/max_energy_range_uj") << "9000000\n";
    std::ofstream(path + "/energy_uj") << microjoules << '\n';
  };
  set(0, "package-0", "1000000");
  set(1, "psys", "0");
  set(2, "package-1", "8000000");
  const study::EnergyMeter meter = study::rapl_meter(folder);
  set(0, "package-0", "3000000");
  set(1, "psys", "7000000");
  set(2, "package-1", "500000");
  CHECK(meter.joules() == Approx(2 + 1.5));
  std::filesystem::remove(folder + "/intel-rapl:0/energy_uj");
  CHECK(study::rapl_meter(folder).source == "this user may not read RAPL's counters");
  std::filesystem::remove_all(folder);
}

TEST_CASE("energy is unavailable from a counter that stands still") {
  const study::EnergyMeter stuck{"RAPL", [] { return 5.0; }};
  CHECK(study::measure_energy(stuck, [] {}, 1).unavailable == "RAPL's counter did not move");
}

TEST_CASE("ncu's kernels add up for each call, and its registers do not") {
  std::istringstream csv(R"csv(==PROF== Connected to process 1
"ID","Kernel Name","Block Size","Metric Name","Metric Unit","Metric Value"
"0","first","(256, 1, 1)","launch__registers_per_thread","register/thread","40"
"0","first","(256, 1, 1)","sass__inst_executed_per_opcode","","3,000 (FFMA: 2,000; LDG: 1,000)"
"0","first","(256, 1, 1)","smsp__inst_executed.sum","inst","3,000"
"1","second","(32, 1, 1)","launch__registers_per_thread","register/thread","16"
"1","second","(32, 1, 1)","sass__inst_executed_per_opcode","","5 (LDG: 5)"
"1","second","(32, 1, 1)","smsp__inst_executed.sum","inst","5"
"2","weft_study_end_of_call","(1, 1, 1)","launch__registers_per_thread","register/thread","99"
"2","weft_study_end_of_call","(1, 1, 1)","smsp__inst_executed.sum","inst","2"
"3","weft_study_end_of_call","(1, 1, 1)","smsp__inst_executed.sum","inst","2"
"4","unfinished","(1, 1, 1)","smsp__inst_executed.sum","inst","7"
)csv");
  const std::vector<study::Profile> calls = study::read_ncu(csv);
  REQUIRE(calls.size() == 2);
  CHECK(calls[0].counts == Values{{"instructions", 3005}, {"registers", 40}});
  CHECK(calls[0].opcodes == Values{{"FFMA", 2000}, {"LDG", 1005}});
  CHECK(calls[1].counts.empty());
}

TEST_CASE("a program that is missing, or fails, is named") {
  CHECK(study::run_program({"weft-no-such-tool"}).problem == "weft-no-such-tool is not installed");
  const study::Finished failed = study::run_program({"sh", "-c", "echo why >&2; exit 3"});
  CHECK(failed.problem + ": " + failed.output == "sh failed: why\n");
}
