// Runs the sections named as arguments, or the main ones, and writes results.json in the working folder.
#include <algorithm>
#include <iostream>
#include <sstream>
#include <string_view>
#include <vector>

#include "sections.hpp"
#include "support/data.hpp"
#include "support/results.hpp"
#include "support/vendor.hpp"
#include "weft/simd/instruction_sets.hpp"

namespace {

struct Section {
  std::string_view name;
  void (*run)();
  bool is_main;
};

constexpr Section sections[] = {
    {"blas", bench::blas_beside_vendor, true},
    {"views", bench::views_beside_pointers, true},
#ifndef MAIN_SECTIONS_ONLY
    {"shapes", bench::other_shapes_beside_vendor, false},
    {"random", bench::random_shapes_beside_vendor, false},
    {"precisions", bench::precisions_beside_vendor, false},
    {"level3", bench::level3_beside_vendor, false},
    {"batched", bench::batches_beside_vendor, false},
    {"solvers", bench::solvers_beside_vendor, false},
    {"small", bench::small_solves_beside_peer, false},
    {"systems", bench::batched_systems_beside_vendor, false},
    {"qr", bench::qr_beside_vendor, false},
    {"sparse", bench::sparse_beside_peer, false},
    {"assembly", bench::assembly_beside_peer, false},
    {"krylov", bench::krylov_beside_hand_written, false},
    {"arrays", bench::arrays_beside_hand_written, false},
    {"loops", bench::loops_beside_hand_written, false},
#endif
};

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string_view> wanted(argv + 1, argv + argc);
  for (const std::string_view name : wanted) {
    if (name == "all" || std::ranges::count(sections, name, &Section::name) > 0) continue;
    std::cerr << "There is no section \"" << name << "\". The sections are:";
    for (const Section& section : sections) std::cerr << ' ' << section.name;
    std::cerr << " all\n";
    return 2;
  }
  std::ostringstream configuration;
  weft::print_configuration(configuration);
  if (!bench::on_gpu) configuration << "Tile kernels: " << name_of(weft::detail::instruction_set()) << '\n';
  configuration << "Vendor: " << bench::start_vendor() << '\n';
  std::cout << configuration.str() << "A ratio is the peer's time over weft's: above 1, weft is faster.\n";
  for (const Section& section : sections) {
    const auto names_it = [&](std::string_view name) { return name == section.name || name == "all"; };
    if (wanted.empty() ? section.is_main : std::ranges::any_of(wanted, names_it)) section.run();
  }
  bench::write_results("results.json", configuration.str(), bench::recorded_rows());
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
