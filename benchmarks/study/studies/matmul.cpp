// The matmul study: a float product, from the naive loop through tiles to the tuned libraries.
#include "kernels/tiled.hpp"
#include "kernels/tuned.hpp"
#include "machine/by_hand.hpp"

namespace study {

Matrices::Matrices(Index edge) : a("a", edge * edge), b("b", edge * edge), c("c", edge * edge), n(edge) {}

Action Matrices::loader() const {
  return [m = *this] {
    fill_noise(m.square(m.a), 1);
    fill_noise(m.square(m.b), 2);
  };
}

Contender Matrices::contender(const std::string& name, const Tags& tags,
                              void (*multiply)(const Matrices&, Index), Index block) const {
  const auto rows_of_c = [m = *this, multiply](Index rows) { multiply(m, rows); };
  return {name, tags, [=, rows = n] { rows_of_c(rows); }, expect_product(square(a), square(b), square(c)),
          first_rows(n, n, block, rows_of_c)};
}

namespace {

// The kernels compute offsets in 32 bits, as is usual for them.
constexpr Index largest_edge = 46'000;

template <void (*Baseline)(const float*, const float*, float*, Index, Index)>
void on_pointers(const Matrices& m, Index rows) {
  Baseline(m.a.data(), m.b.data(), m.c.data(), rows, m.n);
}

Trial naive(Index n) {
  const Matrices m(n);
  return {m.loader(),
          {m.contender("naive", {}, Naive<int>::run),
           m.contender("naive by hand", {}, on_pointers<by_hand::gemm<float>>)}};
}

template <int Block>
void add_block(Trial& trial, const Matrices& m) {
  const auto add = [&](const char* unroll, void (*multiply)(const Matrices&, Index)) {
    const std::string block = std::to_string(Block);
    trial.contenders.push_back(m.contender("block " + block + ", unrolled " + unroll,
                                           {{"block", block}, {"unroll", unroll}}, multiply, Block));
  };
  add("1", Tiled<int, Block, 1>::run);
  add("4", Tiled<int, Block, 4>::run);
  add("32", Tiled<int, Block, Block>::run);
}

Trial tiled(Index n) {
  const Matrices m(n);
  Trial trial{m.loader(), {}};
  add_block<4>(trial, m);
  add_block<8>(trial, m);
  add_block<16>(trial, m);
  add_block<32>(trial, m);
  trial.contenders.push_back(
      m.contender("block 32 by hand", {}, on_pointers<by_hand::tiled_gemm>, by_hand::block));
  return trial;
}

}  // namespace

Plan matmul_plan(const Sizes& sizes) {
  const std::pair<const char*, Trial (*)(Index)> families[] = {{"naive", naive},
                                                               {"tiled", tiled},
                                                               {"tuned", tuned_products<float>},
                                                               {"precisions", products_by_precision}};
  Plan plan;
  for (const auto& [name, prepare] : families) {
    for (const Index n : chosen_or(sizes.edges, {32, 64, 128, 256, 512, 1024, 2048, 4096, 8192})) {
      if (n > largest_edge) {
        throw weft::Error("matmul: the size " + std::to_string(n) +
                          " is beyond its 32-bit offsets; the largest is " + std::to_string(largest_edge));
      }
      plan.push_back({name,
                      {},
                      n,
                      Limit::float_flops,
                      scaled(2, n, 3),
                      scaled(prepare == products_by_precision ? 36 : 12, n, 2),
                      [n, make = prepare] { return make(n); }});
    }
  }
  return plan;
}

}  // namespace study
