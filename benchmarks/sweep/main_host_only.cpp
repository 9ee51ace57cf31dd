// weft_sweep's command line.
#include <getopt.h>

#include <charconv>
#include <iostream>
#include <random>
#include <sstream>

#include "sweep/run.hpp"

namespace {

constexpr const char* usage = R"(usage: weft_sweep [option...] [sweep] [fixed]
Checks weft's operations and times each beside its peer. The section "sweep", the default, draws its rows
from a seed, and "fixed" always has the same ones. Each writes <section>.json in the working folder.
  --seed N      a fresh one by default
  --draws N     rows of each kind in the sweep, 3 by default
  --only LIST   kinds or rows, as in gemv,sort/2
  --quick       tiny sizes, which check the results and time nothing of use
)";

template <class T>
T number(const char* option, const std::string& text, T least, T most) {
  T value{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error == std::errc{} && stop == end && value >= least && value <= most) return value;
  throw std::runtime_error(std::string(option) + " is \"" + text + "\", but must be a whole number from " +
                           std::to_string(least) + " to " + std::to_string(most));
}

}  // namespace

int main(int argc, char** argv) try {
  constexpr option known[] = {
      {"seed", required_argument, nullptr, 's'}, {"draws", required_argument, nullptr, 'd'},
      {"only", required_argument, nullptr, 'o'}, {"quick", no_argument, nullptr, 'q'},
      {"help", no_argument, nullptr, 'h'},       {}};
  bench::sweep::Options options;
  options.seed = std::random_device{}();
  for (int letter = 0; (letter = getopt_long(argc, argv, "h", known, nullptr)) != -1;) {
    switch (letter) {
      case 's': options.seed = number<std::uint64_t>("--seed", optarg, 0, UINT64_MAX); break;
      case 'd': options.draws = number("--draws", optarg, 1, 10'000); break;
      case 'o': {
        std::istringstream list(optarg + std::string(","));
        for (std::string name; std::getline(list, name, ',');) options.only.push_back(name);
        break;
      }
      case 'q': options.quick = true; break;
      case 'h': std::cout << usage; return 0;
      default: std::cerr << usage; return 2;
    }
  }
  if (optind < argc) options.sections.assign(argv + optind, argv + argc);
  return bench::sweep::run(options) == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
