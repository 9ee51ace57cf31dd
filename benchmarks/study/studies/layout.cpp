// The layout study: GEMM, GEMV and AXPY in every layout. Also the sizes study, which shares its kernels.
#include <tuple>

#include "kernels/plain.hpp"
#include "kernels/tuned.hpp"

namespace study {
namespace {

using weft::LayoutLeft;
using weft::LayoutRight;
using weft::LayoutStride;

enum class Iteration { row, element, tuned };

struct Setting {
  Space space;
  Iteration iteration;
  Index n;
};

// A square matrix in each layout. The strided one is every other element of a matrix that lies by rows.
auto matrices(const char* label, Index n) {
  return std::tuple(weft::View<double**, LayoutLeft>(label, n, n), RowMajor<double>(label, n, n),
                    Strided<double>(label, LayoutStride(n, 2 * n, n, 2)));
}

template <class Tuple, class Visit>
void each(const Tuple& views, const Visit& visit) {
  std::apply([&](const auto&... view) { (visit(view), ...); }, views);
}

template <class V>
constexpr const char* layout_of = layout_name<typename V::array_layout>;

// Kept apart from the templates, which are instantiated for every combination of layouts.
void add(Trial& trial, std::initializer_list<const char*> operands,
         std::initializer_list<const char*> layouts, const Action& run, const Output& output) {
  Contender contender{"", {}, run, output};
  const auto* layout = layouts.begin();
  for (const char* const operand : operands) {
    contender.name.append(contender.name.empty() ? "" : ", ").append(operand).append(" ").append(*layout);
    contender.tags.emplace_back(operand, *layout++);
  }
  trial.contenders.push_back(contender);
}

template <class Kernel>
void by_elements(const Setting& s, Index rows, const Kernel& kernel) {
  weft::parallel_for("per element", weft::MDRangePolicy(s.space, {0, 0}, {rows, s.n}), kernel);
}

template <class Kernel>
void by_rows(const Setting& s, Index rows, const Kernel& kernel) {
  weft::parallel_for("per row", weft::RangePolicy(s.space, 0, rows), kernel);
}

using AnyMatrix = const Strided<double>&;
using Multiply = void (*)(const Setting&, Index rows, AnyMatrix, AnyMatrix, AnyMatrix);

template <class A, class B, class C>
void plain_gemm(const Setting& s, Index rows, AnyMatrix a, AnyMatrix b, AnyMatrix c) {
  const PlainGemm<A, B, C> kernel{a, b, c, s.n};
  s.iteration == Iteration::row ? by_rows(s, rows, kernel) : by_elements(s, rows, kernel);
}

void add_gemm(Trial& trial, const Setting& s, std::initializer_list<const char*> layouts, Multiply plain,
              AnyMatrix a, AnyMatrix b, AnyMatrix c) {
  const auto multiply = [=](Index rows) {
    s.iteration == Iteration::tuned ? tuned_gemm(s.space, a, b, c) : plain(s, rows, a, b, c);
  };
  const Index rows = c.extent_int(0);
  add(trial, {"A", "B", "C"}, layouts, [=] { multiply(rows); }, expect_product(a, b, c));
  trial.contenders.back().sample = first_rows(rows, s.n, 1, multiply);
}

// Fills each view with the noise of its seed.
Action loader(const std::vector<std::pair<Strided<double>, int>>& inputs) {
  return [=] {
    for (const auto& [view, seed] : inputs) fill_noise(view, seed);
  };
}

template <class Tuple>
Action loader(const Tuple& first, const Tuple& second) {
  std::vector<std::pair<Strided<double>, int>> inputs;
  each(first, [&](const auto& view) { inputs.emplace_back(view, 1); });
  each(second, [&](const auto& view) { inputs.emplace_back(view, 2); });
  return loader(inputs);
}

Trial gemms(const Setting& s) {
  const auto as = matrices("a", s.n);
  const auto bs = matrices("b", s.n);
  const auto cs = matrices("c", s.n);
  Trial trial{loader(as, bs), {}};
  each(as, [&]<class A>(const A& a) {
    each(bs, [&]<class B>(const B& b) {
      each(cs, [&]<class C>(const C& c) {
        add_gemm(trial, s, {layout_of<A>, layout_of<B>, layout_of<C>}, plain_gemm<A, B, C>, a, b, c);
      });
    });
  });
  return trial;
}

template <class X, class Y>
void axpy(const Setting& s, const X& x, const Y& y) {
  const PlainAxpy<X, Y> kernel{x, y};
  if (s.iteration == Iteration::tuned) return tuned_axpy(s.space, x, y);
  if (s.iteration == Iteration::element) return by_elements(s, s.n, kernel);
  by_rows(s, s.n, WholeRows<PlainAxpy<X, Y>>{kernel, s.n});
}

Trial axpys(const Setting& s) {
  const auto xs = matrices("x", s.n);
  const auto ys = matrices("y", s.n);
  Trial trial{loader(xs, ys), {}};
  each(xs, [&]<class X>(const X& x) {
    each(ys, [&]<class Y>(const Y& y) {
      add(
          trial, {"X", "Y"}, {layout_of<X>, layout_of<Y>}, [=] { axpy(s, x, y); },
          expect_noise<double>(y, {1, alpha}, {2, 1}));
    });
  });
  return trial;
}

template <class A, class V>
void gemv(const Setting& s, const A& a, const V& x, const V& y) {
  const PlainGemv<A, V> kernel{a, x, y, s.n};
  if (s.iteration == Iteration::tuned) return tuned_gemv(s.space, a, x, y);
  if (s.iteration == Iteration::row) return by_rows(s, s.n, kernel);
  weft::deep_copy(s.space, y, 0.0);
  by_elements(s, s.n, kernel);
}

Trial gemvs(const Setting& s) {
  const auto as = matrices("a", s.n);
  const std::tuple xs(weft::View<double*, LayoutRight>("x", s.n),
                      weft::View<double*, LayoutStride>("x", LayoutStride(s.n, 2)));
  std::vector<std::pair<Strided<double>, int>> inputs;
  each(as, [&](const auto& a) { inputs.emplace_back(a, 1); });
  each(xs, [&](const auto& x) { inputs.emplace_back(as_column(x), 2); });
  Trial trial{loader(inputs), {}};
  each(as, [&]<class A>(const A& a) {
    each(xs, [&]<class V>(const V& x) {
      const V y("y", x.layout());
      add(
          trial, {"A", "vectors"}, {layout_of<A>, layout_of<V>}, [=] { gemv(s, a, x, y); },
          expect_product<double>(a, as_column(x), as_column(y)));
    });
  });
  return trial;
}

// The instances that this back end can offer, by name.
template <class Default = Space>
std::vector<std::pair<std::string, Default>> executions() {
  if constexpr (std::is_same_v<Default, weft::Serial>) {
    return {{"serial", {}}};
  } else if constexpr (on_gpu) {
    return {{"parallel", {}}};
  } else {
    return {{"parallel", {}}, {"serial", Default(1)}};
  }
}

// On a CPU each row of C streams through B alike, so a large product is timed on its first rows.
Index timed_rows(Index n) {
  const Index enough = std::max<Index>((Index{1} << 24) / n / n, 8) * Space().concurrency();
  return on_gpu ? n : std::min(n, enough);
}

// Adds each pair of A and B, as n × n matrices with this leading dimension.
Action add_pairs(Trial& trial, const char* shape, Index n, Index lead, double full_work) {
  const auto padded = [&](const char* label) {
    return std::tuple(weft::View<double**, LayoutLeft>(label, LayoutLeft(n, n).with_leading_dimension(lead)),
                      RowMajor<double>(label, LayoutRight(n, n).with_leading_dimension(lead)));
  };
  using C = weft::View<double**>;
  const auto as = padded("a");
  const auto bs = padded("b");
  const Index rows = timed_rows(n);
  const C c("c", rows, n);
  each(as, [&]<class A>(const A& a) {
    each(bs, [&]<class B>(const B& b) {
      add_gemm(trial, {{}, Iteration::element, n}, {layout_of<A>, layout_of<B>, layout_of<C>},
               plain_gemm<A, B, C>, weft::subview(a, std::pair(Index{0}, rows), weft::ALL), b, c);
      Contender& added = trial.contenders.back();
      added.name.append(", ").append(shape);
      added.tags.insert(added.tags.end(),
                        {{"shape", shape}, {"edge", std::to_string(n)}, {"rows", std::to_string(rows)}});
      added.work_share = scaled(scaled(2, rows), n, 2) / full_work;
    });
  });
  return loader(as, bs);
}

Trial shapes(Index n, double work) {
  const Index odd = std::max<Index>(n * 125 / 128, 1);  // 1000 for 1024
  Trial trial;
  const std::vector loads{add_pairs(trial, "whole", n, n, work), add_pairs(trial, "padded", n, n + 8, work),
                          add_pairs(trial, "smaller", odd, odd, work)};
  trial.load = [=] {
    for (const Action& load : loads) load();
  };
  return trial;
}

}  // namespace

Plan layout_plan(const Sizes& sizes) {
  struct Kernel {
    std::string name;
    Trial (*prepare)(const Setting&);
    std::vector<Index> edges;
    Limit limit;
    double work_factor;
    int work_power;
    int operands;
  };
  const std::vector<Index> streamed{256, on_gpu ? 4096 : 2048};
  const Kernel kernels[] = {{"gemm", gemms, {64, 128, 256, 512, 1024}, Limit::double_flops, 2, 3, 3},
                            {"gemv", gemvs, streamed, Limit::bandwidth, 8, 2, 1},
                            {"axpy", axpys, streamed, Limit::bandwidth, 24, 2, 2}};
  const std::pair<const char*, Iteration> iterations[] = {
      {"per element", Iteration::element}, {"per row", Iteration::row}, {"tuned", Iteration::tuned}};
  Plan plan;
  for (const Kernel& kernel : kernels) {
    for (const auto& [execution, space] : executions()) {
      for (const auto& [how, iteration] : iterations) {
        for (const Index n : chosen_or(sizes.edges, kernel.edges)) {
          const auto prepare = [make = kernel.prepare, setting = Setting{space, iteration, n}] {
            Trial trial = make(setting);
            for (Contender& each_one : trial.contenders)
              each_one.is_tuned = setting.iteration == Iteration::tuned;
            return trial;
          };
          plan.push_back({kernel.name + " " + how + ", " + execution,
                          {{"kernel", kernel.name}, {"iteration", how}, {"execution", execution}},
                          n,
                          kernel.limit,
                          scaled(kernel.work_factor, n, kernel.work_power),
                          scaled(32.0 * kernel.operands, n, 2),
                          prepare});
        }
      }
    }
  }
  return plan;
}

Plan sizes_plan(const Sizes& sizes) {
  Plan plan;
  for (const Index n : chosen_or(sizes.edges, {32, 64, 128, 256, 512, 1024, 2048})) {
    const double work = scaled(scaled(2, timed_rows(n)), n, 2);
    plan.push_back({"gemm per element",
                    {{"usual", layout_of<weft::View<double**>>}},
                    n,
                    Limit::double_flops,
                    work,
                    scaled(120, n, 2),
                    [=] { return shapes(n, work); }});
  }
  return plan;
}

}  // namespace study
