// Runs the sections named as arguments, or the main ones.
#include <algorithm>
#include <cstdio>
#include <iostream>
#include <string_view>
#include <vector>

#include "sections.hpp"
#include "support/data.hpp"
#include "support/vendor.hpp"
#include "weft/tile/host/instruction_sets.hpp"

namespace {

struct Section {
  std::string_view name;
  void (*run)();
  bool is_main;
};

constexpr Section sections[] = {{"layout", bench::layout_study, true},
                                {"blas", bench::blas_beside_vendor, true},
                                {"views", bench::views_beside_pointers, true},
                                {"shapes", bench::other_shapes_beside_vendor, false}};

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string_view> wanted(argv + 1, argv + argc);
  for (const std::string_view name : wanted) {
    if (std::ranges::count(sections, name, &Section::name) > 0) continue;
    std::cerr << "There is no section \"" << name << "\". The sections are:";
    for (const Section& section : sections) std::cerr << ' ' << section.name;
    std::cerr << '\n';
    return 2;
  }
  weft::print_configuration(std::cout);
  if (!bench::on_gpu) std::cout << "Tile kernels: " << name_of(weft::detail::instruction_set()) << '\n';
  std::cout << "Vendor: " << bench::start_vendor()
            << "\nA ratio is the peer's time over weft's: above 1, weft is faster.\n";
  for (const Section& section : sections) {
    if (wanted.empty() ? section.is_main : std::ranges::count(wanted, section.name) > 0) section.run();
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
