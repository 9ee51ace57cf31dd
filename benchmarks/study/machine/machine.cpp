// Describes the build, and plans the experiments that find the machine's peaks.
#include "machine/machine.hpp"

#include <cctype>

#include "kernels/tuned.hpp"
#include "machine/by_hand.hpp"

namespace study {
namespace {

Trial stream(Index length) {
  const weft::View<double*> x("x", length);
  const weft::View<double*> y("y", length);
  return {[=] { fill_noise(as_column(x), 1); },
          {{"axpy",
            {},
            [=] { by_hand::sweep(true, 0.5, y.data(), x.data(), 1, length); },
            expect_noise(as_column(y), {1, 0.5}, {2, 1})}}};
}

}  // namespace

Machine this_machine() {
  Machine machine;
  machine.is_gpu = on_gpu;
  machine.threads = Space().concurrency();
  describe_processor(machine);
  std::string backend = Space::name();
  for (char& letter : backend) letter = static_cast<char>(std::tolower(letter));
  machine.build = {{"weft", STUDY_VERSION},
                   {"backend", backend},
                   {"compiler", STUDY_COMPILER},
                   {"type", STUDY_BUILD_TYPE},
                   {"bounds_checks", weft::detail::bounds_check ? "on" : "off"},
                   {"strict_fp", weft::detail::strict_fp ? "on" : "off"}};
  return machine;
}

Plan peak_plan() {
  const Machine machine = this_machine();
  double cache = 8e6;
  for (const auto& level : machine.cache_bytes) cache = std::max(cache, level.second);
  const auto length = static_cast<Index>(std::min((on_gpu ? 16 : 4) * cache, machine.free_bytes / 8) / 8);
  Plan plan{{"bandwidth", {}, length, Limit::bandwidth, scaled(24, length), scaled(16, length), [=] {
               return stream(length);
             }}};
  for (Index n = 64; n <= 4096; n *= 2) {
    plan.push_back({"double", {}, n, Limit::double_flops, scaled(2, n, 3), scaled(24, n, 2), [=] {
                      return tuned_products<double>(n);
                    }});
    plan.push_back({"float", {}, n, Limit::float_flops, scaled(2, n, 3), scaled(12, n, 2), [=] {
                      return tuned_products<float>(n);
                    }});
  }
  return plan;
}

}  // namespace study
