// The kernels of backend/gpu/ at one warp width. Sums must have Serial's bits, which same_bits/ holds to the
// documented order.
#include "gpu_model/gpu.hpp"
// The model comes first.
#include <numeric>
#include <random>

#include "same_bits/model.hpp"
#include "support/lines.hpp"
#include "team/narrow_elements.hpp"
#include "weft/backend/concepts.hpp"
#include "weft/kernels/gpu/fold_lines.hpp"
#include "weft/kernels/gpu/radix_sort.hpp"
#include "weft/kernels/gpu/scan_lines.hpp"

namespace {

using weft::Index;
using weft::detail::Gpu;
using weft::detail::Model;

static_assert(weft::detail::GpuThreads<Gpu> && weft::detail::LaunchesLoops<Model> &&
              weft::detail::LaunchesTeams<Model>);

template <class T, class Space>
T sum_on(const Space& space, const std::vector<T>& terms) {
  T total{};
  weft::parallel_reduce(
      weft::RangePolicy(space, 0, terms.size()), [x = terms.data()](Index i, T& sum) { sum += x[i]; }, total);
  return total;
}

// The inclusive sums, and then the total.
template <class T, class Space>
std::vector<T> scan_on(const Space& space, std::vector<T> terms) {
  T total{};
  weft::parallel_scan(
      weft::RangePolicy(space, 0, terms.size()),
      [x = terms.data()](Index i, T& sum, bool final) {
        sum += x[i];
        if (final) x[i] = sum;
      },
      total);
  terms.push_back(total);
  return terms;
}

// So large that a scan's tile has only 256 of them.
struct Wide {
  float first = 0;
  float rest[16] = {};

  void operator+=(const Wide& other) { first += other.first; }
  bool operator==(const Wide& other) const { return first == other.first; }
};

struct Add {
  static void init(long* value) { *value = 0; }
  static void join(long* into, const long* from) { *into += *from; }
};

struct AddFloats {
  using Value = float;

  float identity = 0;

  float operator()(float a, float b) const { return a + b; }
};

// The lines of an array without gaps, and a place for as many results.
struct PackedFloats {
  const float* data;
  weft::detail::Point<3> steps;

  template <int Unit>
  float at(const weft::detail::Point<3>& point) const {
    return data[weft::detail::offset_at<Unit>(point, steps)];
  }
};

auto packed_floats(const float* from, float* to, Index inner, Index length, Index outer, Index results) {
  return weft::detail::Lines<AddFloats, PackedFloats, 3>{
      {}, {from, {1, inner, inner * length}}, {inner, length, outer}, inner * outer, true, true,
      to, {1, inner, inner * results}};
}

}  // namespace

TEST_CASE("a reduction has the same bits at this warp width") {
  const Index count = GENERATE(0, 1, 17, 65, 255, 256 * 70 + 3);
  const auto terms = test::ill_conditioned<float>(count, 1);
  CHECK(sum_on(Model{}, terms) == test::model_sum(terms));
}

TEST_CASE("a scan has the same bits at this warp width") {
  const auto terms = test::ill_conditioned<float>(GENERATE(0, 1, 1000, 4096 * 3 + 70), 2);
  CHECK(scan_on(Model{}, terms) == scan_on(weft::Serial{}, terms));
}

TEST_CASE("a scan over more tiles than a warp has lanes has the same bits", "[large]") {
  const auto terms = test::ill_conditioned<float>(Index{4096} * (Gpu::warp_lanes + 3) + 5, 3);
  CHECK((scan_on(Model{}, terms) == scan_on(weft::Serial{}, terms)));
}

TEST_CASE("a scan of large values has the same bits at this warp width", "[large]") {
  std::vector<Wide> terms;
  for (const float term : test::ill_conditioned<float>(300, 4)) terms.push_back({term});
  CHECK((scan_on(Model{}, terms) == scan_on(weft::Serial{}, terms)));
}

TEST_CASE("a late tile of a scan finds its prefix on every level", "[large]") {
  using namespace weft::detail;
  // Each tile's total is 1, so a node's is the number of tiles under it.
  constexpr unsigned tile = 0b1'010011'100101'110001;
  std::vector<PublishedNode<long>> nodes;
  for (long under = 1; under <= tile; under *= Gpu::warp_lanes) {
    PublishedNode<long> node{};
    node.publish(under);
    nodes.insert(nodes.end(), static_cast<std::size_t>((tile + 1) / under), node);
  }
  long prefix = 0;
  Gpu::only_block = tile;
  launch_blocks<scan_threads, 1>(
      Model{}, "look back", {tile + 1, {scan_threads}}, [&](const GpuBlock& /*block*/) {
        prefix = exchange_tiles(Add{}, ScanScratch<long>{nullptr, nodes.data(), nullptr, tile + 1}, tile, 1L);
      });
  Gpu::only_block.reset();
  CHECK(prefix == tile);
}

TEST_CASE("teams reduce, scan and broadcast at this warp width") {
  using Member = weft::TeamMember<Model>;
  const auto [size, lanes] =
      GENERATE(table<int, int>({{1, 1}, {70, 1}, {21, 4}, {5, 32}, {1, 32}, {600, 1}}));
  int wrong = 0;
  Index members = 0;
  const auto kernel = [&wrong](const Member& member, Index& count) {
    const int rank = member.team_rank();
    wrong += member.team_scan(rank) != rank * (rank - 1) / 2;
    int last = rank;
    member.team_broadcast(last, member.team_size() - 1);
    wrong += last != member.team_size() - 1;
    Index sums[3] = {};
    weft::parallel_reduce(weft::TeamThreadRange(member, 100), [](Index i, Index& sum) { sum += i; }, sums[0]);
    weft::parallel_reduce(weft::TeamVectorRange(member, 100), [](Index i, Index& sum) { sum += i; }, sums[1]);
    weft::parallel_reduce(
        weft::ThreadVectorRange(member, rank, 100 + rank), [](Index i, Index& sum) { sum += i; }, sums[2]);
    wrong += sums[0] != 4950 || sums[1] != 4950 || sums[2] != 4950 + 100 * rank;
    ++count;
  };
  weft::parallel_reduce(weft::TeamPolicy<Model>(2, size, lanes), kernel, members);
  CHECK(wrong == 0);
  CHECK(members == Index{2} * size);
}

TEST_CASE("a body that is too large for a kernel's arguments arrives whole") {
  struct alignas(512) Table {
    weft::Array<int, 1501> at;
  } table{};
  std::iota(table.at.begin(), table.at.end(), 0);
  int wrong = 0;
  Index total = 0;
  weft::parallel_reduce(
      weft::RangePolicy<Model>(0, 1501),
      [table, &wrong](Index i, Index& sum) {
        wrong += table.at[i] != i || reinterpret_cast<std::uintptr_t>(&table) % 512 != 0;
        sum += table.at[i];
      },
      total);
  CHECK((wrong == 0 && total == 1500 * 1501 / 2));
}

TEST_CASE("a body may take more than a thousand launches to arrive") {
  constexpr Index n = 300 * Gpu::most_argument_bytes;
  struct Sum {
    weft::Array<int, n> at;
    Index* total;
    void operator()(Index /*i*/) const { *total = std::accumulate(at.begin(), at.end(), Index{0}); }
  };
  Index total = 0;
  const auto sum = std::make_unique<Sum>();
  std::iota(sum->at.begin(), sum->at.end(), 1);
  sum->total = &total;
  weft::parallel_for(weft::RangePolicy<Model>(0, 1), *sum);
  CHECK(total == n * (n + 1) / 2);
}

TEST_CASE("teams that share a warp keep their own scratch and sums") {
  using Member = weft::TeamMember<Model>;
  const auto [size, lanes] =
      GENERATE(table<int, int>({{Gpu::warp_lanes, 1}, {7, 1}, {3, 4}, {1, 32}, {1, 1}}));
  constexpr int league = 61;
  std::vector<int> sums(league);
  weft::parallel_for(weft::TeamPolicy<Model>(league, size, lanes).set_scratch_size(0, weft::PerTeam(4)),
                     [&sums](const Member& member) {
                       auto* const mark = static_cast<int*>(member.team_shmem().get_shmem(4));
                       const auto team = static_cast<std::size_t>(member.league_rank());
                       weft::single(weft::PerTeam(member), [&] { *mark = static_cast<int>(team); });
                       member.team_barrier();
                       weft::parallel_reduce(
                           weft::TeamVectorRange(member, 50), [&](int, int& sum) { sum += *mark; },
                           sums[team]);
                     });
  for (int team = 0; team < league; ++team) CHECK(sums.data()[team] == 50 * team);
}

TEST_CASE("a team exchanges values of many narrow elements at this warp width") {
  const auto [size, lanes] = GENERATE(table<int, int>({{1, 1}, {3, 4}, {70, 1}}));
  std::vector<int> wrong(5);
  int checked = 0;
  weft::parallel_for(weft::TeamPolicy<Model>(1, size, lanes), [&](const weft::TeamMember<Model>& member) {
    test::check_narrow_elements(member, [&](int which, bool holds) {
      wrong.data()[which] += holds ? 0 : 1;
      ++checked;
    });
  });
  CHECK(wrong == std::vector<int>(5, 0));
  CHECK(checked >= 5 * size + test::Marks::count);
}

TEST_CASE("a box and a transposition reach each element once at this warp width") {
  constexpr Index rows = 70;
  constexpr Index columns = 37;
  std::vector<Index> from(rows * columns);
  std::vector<Index> to(from.size());
  weft::parallel_for(weft::MDRangePolicy(Model{}, {0, 0}, {rows, columns}),
                     [a = from.data()](Index i, Index j) { a[i * columns + j] += j * rows + i; });
  REQUIRE(launch_transposition(Model{}, "", to.data(), from.data(), {rows, columns, rows, columns}));
  std::vector<Index> expected(to.size());
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(to == expected);

  // The same as two planes of half the rows.
  std::fill(to.begin(), to.end(), -1);
  REQUIRE(launch_transposition(Model{}, "", to.data(), from.data(),
                               {rows / 2, columns, rows, columns, 2, rows / 2, rows / 2 * columns}));
  CHECK(to == expected);
}

TEST_CASE("two planes of a few long lines are transposed either way at this warp width") {
  const Index lines = GENERATE(2, 7, 15);
  const bool few_rows = GENERATE(true, false);
  const Index rows = few_rows ? lines : 1100;
  const Index columns = few_rows ? 1100 : lines;
  const Index plane = rows * columns;
  std::vector<int> expected(static_cast<std::size_t>(2 * plane));
  std::iota(expected.begin(), expected.end(), 0);
  std::vector<int> from(expected.size());
  for (const int e : expected) from.data()[e / plane * plane + e % rows * columns + e % plane / rows] = e;
  std::vector<int> to(from.size(), -1);
  REQUIRE(launch_transposition(Model{}, "", to.data(), from.data(),
                               {rows, columns, rows, columns, 2, plane, plane}));
  CHECK((to == expected));
}

TEST_CASE("sums and running sums along an axis have the documented order's bits at this warp width") {
  using namespace weft::detail;
  const auto shape = GENERATE(values<std::array<std::size_t, 3>>({{2, 0, 1},
                                                                  {1, 3, 300},
                                                                  {1, 60, 70},
                                                                  {70, 100, 1},
                                                                  {300, 17, 2},
                                                                  {3, 531, 3},
                                                                  {1, 8400, 2},
                                                                  {3, 4700, 1},
                                                                  {260, 260, 1}}));
  CAPTURE(shape);
  const test::LineCase model(shape);
  const auto inner = static_cast<Index>(model.inner);
  const auto length = static_cast<Index>(model.length);
  const auto outer = static_cast<Index>(model.outer);
  for (const bool singly : {false, true}) {
    test::Line values = model.terms;
    Index left = length;
    do {
      const Rounds rounds = singly ? Rounds::one : most_rounds(left);
      const Index terms = std::exchange(left, left_by(rounds, left));
      test::Line next(static_cast<std::size_t>(inner * left * outer), NAN);
      GpuKernels::fold_lines(Model{}, "",
                             packed_floats(values.data(), next.data(), inner, terms, outer, left), rounds);
      values = next;
    } while (left > 1);
    CHECK((values == model.sums));
  }
  if (length == 0) return;
  test::Line running(model.terms.size(), NAN);
  const auto job = packed_floats(model.terms.data(), running.data(), inner, length, outer, length);
  ScanSegments<float> segments(job.count, length);
  test::Line totals(static_cast<std::size_t>(job.count * segments.count));
  segments.totals = totals.data();
  GpuKernels::scan_lines(Model{}, "", job, segments);
  segments.running = std::exchange(segments.totals, nullptr);
  GpuKernels::scan_lines(
      Model{}, "", packed_floats(totals.data(), totals.data(), job.count, segments.count, 1, segments.count),
      ScanSegments<float>(job.count, segments.count));
  GpuKernels::scan_lines(Model{}, "", job, segments);
  CHECK((running == model.running));
}

TEST_CASE("the radix sort is stable", "[slow]") {
  std::mt19937 random(5);
  // The widest digit; two passes over two tiles; and two tiles in each group.
  for (const auto& [count, bits] : {std::pair{700, 9}, {3100, 10}, {25'000, 1}}) {
    std::vector<std::pair<int, int>> expected;
    std::vector<int> keys;
    std::vector<int> values;
    for (int i = 0; i < count; ++i) {
      keys.push_back(static_cast<int>(random() >> (32 - bits)));
      values.push_back(i);
      expected.emplace_back(keys.back(), i);
    }
    std::sort(expected.begin(), expected.end());
    weft::detail::radix_sort_in_place(Model{}, "", keys.data(), values.data(), count, bits);
    CAPTURE(count);
    CHECK(std::ranges::equal(keys, expected, {}, {}, &std::pair<int, int>::first));
    CHECK(std::ranges::equal(values, expected, {}, {}, &std::pair<int, int>::second));
  }
}
