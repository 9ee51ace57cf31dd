// The abstraction study: views beside the same weft loops on raw pointers, and beside hand-written loops.
#include <cmath>
#include <memory>

#include "kernels/data.hpp"
#include "kernels/plain.hpp"
#include "machine/by_hand.hpp"

namespace study {
namespace {

template <int Rank>
using Array =
    weft::View<std::conditional_t<Rank == 1, double*, std::conditional_t<Rank == 2, double**, double***>>,
               weft::LayoutRight>;

template <int Rank>
using ByRows = weft::MDRangePolicy<weft::Rank<Rank, weft::Iterate::Right>>;

// A pointer with its offsets written out.
template <bool ByColumns = false>
struct Raw {
  using value_type = double;
  double* data;
  Index edge;

  WEFT_FORCE_INLINE double& operator()(Index i) const { return data[i]; }
  WEFT_FORCE_INLINE double& operator()(Index i, Index j) const {
    return data[ByColumns ? i + j * edge : i * edge + j];
  }
  WEFT_FORCE_INLINE double& operator()(Index i, Index j, Index k) const {
    return data[(i * edge + j) * edge + k];
  }
};

template <class X, class Y>
struct Twice {
  X x;
  Y y;

  template <class... I>
  WEFT_FORCE_INLINE void operator()(I... i) const {
    y(i...) = 2 * x(i...);
  }
};

template <int Rank>
Array<Rank> cube(const char* label, Index edge) {
  return {label, weft::LayoutRight(edge, edge, edge)};
}

template <int Rank, class Kernel>
void over_cube(Index edge, const Kernel& kernel) {
  if constexpr (Rank == 1) {
    weft::parallel_for("sweep", edge, kernel);
  } else {
    typename ByRows<Rank>::point_type upper{};
    for (Index& bound : upper) bound = edge;
    weft::parallel_for("sweep", ByRows<Rank>(decltype(upper){}, upper), kernel);
  }
}

Trial three_ways(const Action& load, const Output& output, const Action& views, const Action& pointers,
                 const Action& hand_written) {
  return {load,
          {{"views", {}, views, output},
           {"pointers", {}, pointers, output},
           {"by hand", {}, hand_written, output}}};
}

// A call drops the array of the call before, and makes another. `reset` spoils the one that it will drop.
Contender maker(const char* name, const Action& remake, const std::function<Strided<double>()>& current) {
  const Action spoil = [=] {
    remake();
    expect_noise(current(), {}).reset();
  };
  return {name, {}, remake, {spoil, [=] { expect_noise(current(), {}).check(); }}};
}

template <int Rank>
Trial creation(Index edge) {
  const auto length = static_cast<Index>(scaled(1, edge, Rank));
  const auto view = std::make_shared<Array<Rank>>();
  const auto raw = std::make_shared<std::shared_ptr<double>>();
  const Action new_view = [=] {
    *view = {};
    *view = cube<Rank>("made", edge);
  };
  const Action new_memory = [=] {
    raw->reset();
    raw->reset(by_hand::allocate(length), by_hand::release);
  };
  return {[] {},
          {maker("views", new_view, [=] { return as_column(*view); }),
           maker("by hand", new_memory, [=] { return as_column(Array<1>(raw->get(), length)); })}};
}

template <int Rank, bool Add>
Trial sweeps(Index edge) {
  using Views = std::conditional_t<Add, PlainAxpy<Array<Rank>, Array<Rank>>, Twice<Array<Rank>, Array<Rank>>>;
  using Pointers = std::conditional_t<Add, PlainAxpy<Raw<>, Raw<>>, Twice<Raw<>, Raw<>>>;
  const auto x = cube<Rank>("x", edge);
  const auto y = cube<Rank>("y", edge);
  return three_ways([=] { fill_noise(as_column(x), 1); },
                    expect_noise(as_column(y), {1, Add ? alpha : 2}, {2, Add ? 1 : 0}),
                    [=, kernel = Views{x, y}] { over_cube<Rank>(edge, kernel); },
                    [=] { over_cube<Rank>(edge, Pointers{{x.data(), edge}, {y.data(), edge}}); },
                    [=] { by_hand::sweep(Add, alpha, y.data(), x.data(), Rank, edge); });
}

Trial gemvs(Index n) {
  const weft::View<double**> a("a", n, n);
  const Array<1> x("x", n);
  const Array<1> y("y", n);
  const PlainGemv<weft::View<double**>, Array<1>> views{a, x, y, n};
  const PlainGemv<Raw<on_gpu>, Raw<>> pointers{{a.data(), n}, {x.data(), n}, {y.data(), n}, n};
  const Action load = [=] {
    fill_noise<double>(a, 1);
    fill_noise(as_column(x), 2);
  };
  return three_ways(
      load, expect_product<double>(a, as_column(x), as_column(y)), [=] { over_cube<1>(n, views); },
      [=] { over_cube<1>(n, pointers); }, [=] { by_hand::gemv(a.data(), x.data(), y.data(), n); });
}

Trial gemms(Index n) {
  const PlainGemm<Array<2>, Array<2>, Array<2>> m{cube<2>("a", n), cube<2>("b", n), cube<2>("c", n), n};
  const PlainGemm<Raw<>, Raw<>, Raw<>> raw{{m.a.data(), n}, {m.b.data(), n}, {m.c.data(), n}, n};
  const Action load = [=] {
    fill_noise<double>(m.a, 1);
    fill_noise<double>(m.b, 2);
  };
  return three_ways(
      load, expect_product<double>(m.a, m.b, m.c), [=] { over_cube<2>(n, m); }, [=] { over_cube<2>(n, raw); },
      [=] { by_hand::gemm(m.a.data(), m.b.data(), m.c.data(), n, n); });
}

}  // namespace

Plan abstraction_plan(const Sizes& sizes) {
  struct Sweep {
    std::string name;
    double bytes_moved;  // for each element
    Trial (*of_rank[3])(Index);
  };
  const Sweep kernels[] = {{"creation", 8, {creation<1>, creation<2>, creation<3>}},
                           {"access", 16, {sweeps<1, false>, sweeps<2, false>, sweeps<3, false>}},
                           {"axpy", 24, {sweeps<1, true>, sweeps<2, true>, sweeps<3, true>}}};
  Plan plan;
  for (const Sweep& kernel : kernels) {
    for (int rank = 1; rank <= 3; ++rank) {
      for (const Index length : chosen_or(sizes.lengths, {1 << 12, 1 << 18, 1 << 24})) {
        const Index edge = std::llround(std::pow(length, 1.0 / rank));
        plan.push_back({kernel.name + ", rank " + std::to_string(rank),
                        {},
                        length,
                        Limit::bandwidth,
                        scaled(kernel.bytes_moved, edge, rank),
                        scaled(16, edge, rank),
                        [edge, prepare = kernel.of_rank[rank - 1]] { return prepare(edge); }});
      }
    }
  }
  for (const Index n : chosen_or(sizes.edges, {128, 512, 4096})) {
    plan.push_back(
        {"gemv", {}, n, Limit::bandwidth, scaled(8, n, 2), scaled(8, n, 2), [=] { return gemvs(n); }});
  }
  for (const Index n : chosen_or(sizes.edges, {50, 200, 1000})) {
    plan.push_back(
        {"gemm", {}, n, Limit::double_flops, scaled(2, n, 3), scaled(24, n, 2), [=] { return gemms(n); }});
  }
  return plan;
}

}  // namespace study
