// The checks study: what bounds checks and 64-bit indices cost. This file's kernels never check.
#undef WEFT_BOUNDS_CHECK

#include <limits>

#include "kernels/guarded.hpp"

namespace study {
namespace {

// Calls add(kernels, name, tags) for each form that can index this many elements.
template <class Add>
void each_form(Index elements, const Add& add) {
  for (const auto& forms : {kernels_of_this_file<Index, int>(), kernels_with_checks()}) {
    for (const Guarded& form : forms) {
      if (form.index_bits == 32 && elements > std::numeric_limits<int>::max()) continue;
      const std::string checks = form.checks_bounds ? "checked" : "unchecked";
      const std::string bits = std::to_string(form.index_bits);
      add(form, std::string(checks).append(", ").append(bits).append("-bit"),
          Tags{{"checks", checks}, {"index_bits", bits}});
    }
  }
}

Trial copies(Index length) {
  const Floats from("from", length);
  const Floats to("to", length);
  Trial trial{[=] { fill_noise(as_column(from), 1); }, {}};
  each_form(length, [&](const Guarded& form, const std::string& name, const Tags& tags) {
    trial.contenders.push_back(
        {name, tags, [=] { form.copy(to, from); }, expect_noise(as_column(to), {1, 1})});
  });
  return trial;
}

Trial products(Index n, bool tiled) {
  const Matrices matrices(n);
  Trial trial{matrices.loader(), {}};
  each_form(n * n, [&](const Guarded& form, const std::string& name, const Tags& tags) {
    trial.contenders.push_back(
        matrices.contender(name, tags, tiled ? form.tiled : form.naive, tiled ? guarded_block : 1));
  });
  return trial;
}

}  // namespace

Plan checks_plan(const Sizes& sizes) {
  Plan plan;
  for (const Index n : chosen_or(sizes.lengths, {1 << 10, 1 << 15, 1 << 20, 1 << 25})) {
    plan.push_back({"copy", {}, n, Limit::bandwidth, scaled(8, n), scaled(8, n), [=] { return copies(n); }});
  }
  for (const bool tiled : {false, true}) {
    for (const Index n : chosen_or(sizes.edges, {32, 128, 512, 2048})) {
      plan.push_back({tiled ? "tiled matmul" : "naive matmul",
                      {},
                      n,
                      Limit::float_flops,
                      scaled(2, n, 3),
                      scaled(12, n, 2),
                      [=] { return products(n, tiled); }});
    }
  }
  return plan;
}

}  // namespace study
