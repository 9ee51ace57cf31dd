// The forms in which programs use Kokkos's core.

// Programs define these first, so no header may use them as names.
#define ZERO 0.0
#define ONE 1.0
#define TWO 2.0
#define HALF 0.5
#define RESTRICT __restrict__

#include <Kokkos_Core.hpp>

#include "support/catch.hpp"
#include "support/views.hpp"

using test::elements;

namespace {

struct Interval {
  int low = 0;
  int high = 0;

  KOKKOS_INLINE_FUNCTION bool operator<(const Interval& other) const {
    return high - low < other.high - other.low;
  }
};

struct Fill {};
struct Weigh {};

struct Tagged {
  Kokkos::View<double* [2], Kokkos::LayoutRight, Kokkos::DefaultExecutionSpace::device_type> x;

  KOKKOS_FUNCTION void init(double value) const { x(0, 0) = value; }  // not a reduction's
  KOKKOS_INLINE_FUNCTION void operator()(Fill /*tag*/, int i) const { x(i, 1) = HALF * i; }
  KOKKOS_INLINE_FUNCTION void operator()(const Weigh& /*tag*/, const int& i, double& sum) const {
    sum += TWO * x.access(i, 1, 0);
  }
};

struct Overloaded {
  Kokkos::View<unsigned*> places;

  KOKKOS_FUNCTION void operator()(Fill /*tag*/, int i) const { places(i) = 2; }
  KOKKOS_FUNCTION void operator()(Weigh /*tag*/, int i, unsigned& sum, bool final) const {
    sum += places(i);
    if (final) places(i) = sum;
  }
};

struct OnHost {
  using execution_space = Kokkos::OpenMP;  // in every build

  Kokkos::View<int*, Kokkos::HostSpace> squares;

  void operator()(int i) const { squares(i) = i * i; }
};

struct ColumnProducts {
  using value_type = long[];  // NOLINT(modernize-avoid-c-arrays)

  int value_count = 2;

  KOKKOS_FUNCTION void operator()(int i, value_type products) const { products[i % 2] *= i + 1; }
  KOKKOS_FUNCTION void init(value_type products) const { products[0] = products[1] = 1; }
  KOKKOS_FUNCTION void join(volatile long* into, const volatile long* from) const {
    for (int c = 0; c < value_count; ++c) into[c] = into[c] * from[c];
  }
};

}  // namespace

namespace Kokkos {
template <>
struct reduction_identity<Interval> {
  KOKKOS_FORCEINLINE_FUNCTION static Interval min() { return {0, 1000}; }
};
}  // namespace Kokkos

static_assert(Kokkos::SpaceAccessibility<Kokkos::DefaultExecutionSpace, Kokkos::HostSpace>::accessible ==
              !test::on_gpu);
static_assert(Kokkos::SpaceAccessibility<Kokkos::HostSpace, Kokkos::SharedSpace>::accessible);
static_assert(std::is_same_v<Kokkos::ViewTraits<int**, Kokkos::LayoutLeft, void, void>::array_layout,
                             Kokkos::LayoutLeft>);
static_assert(Kokkos::reduction_identity<int>::min() == INT_MAX && KOKKOS_VERSION_GREATER_EQUAL(4, 0, 0));

TEST_CASE("a policy takes its hints and its tag in any order") {
  const Tagged functor{decltype(Tagged::x)(Kokkos::ViewAllocateWithoutInitializing("x"), 10)};
  using Dynamic = Kokkos::Schedule<Kokkos::Dynamic>;
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Dynamic, Fill, Kokkos::IndexType<int>>(0, 10, Kokkos::ChunkSize(3)), functor);
  const auto policy =
      Kokkos::RangePolicy<Kokkos::LaunchBounds<128, 1>, Kokkos::DefaultExecutionSpace, int, Weigh>(0, 10)
          .set_chunk_size(2);
  double total = ZERO;
  Kokkos::parallel_reduce(
      std::string("weigh"),
      Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight), functor,
      total);
  CHECK(total == 45 * ONE);
  Kokkos::parallel_for(1, KOKKOS_LAMBDA(int) { functor.init(HALF); });
  CHECK(elements(Kokkos::subview(functor.x, 0, Kokkos::ALL))[0] == HALF);
}

TEST_CASE("real sizes are truncated, a constructor slices, and an overloaded functor scans") {
  Overloaded functor{decltype(Overloaded::places)("places", 2.5)};
  Kokkos::resize(functor.places, 4 * 1.1);
  Kokkos::parallel_for(Kokkos::RangePolicy<Fill>(0, 4.9), functor);
  Kokkos::parallel_scan(Kokkos::RangePolicy<Weigh>(0, 4), functor);
  CHECK(elements(Kokkos::View<const unsigned*>(functor.places, std::pair(1, 4))) == std::vector{4U, 6U, 8U});
  CHECK_THROWS_WITH(Kokkos::View<int*>("huge", 1e30), ContainsSubstring(R"("huge")"));
  CHECK_THROWS_WITH(Kokkos::RangePolicy<>(0, std::nan("")), ContainsSubstring("does not fit"));
}

TEST_CASE("a count runs on the space that the functor names") {
  const OnHost functor{decltype(OnHost::squares)("squares", 4)};
  Kokkos::parallel_for(4, functor);
  CHECK(elements(functor.squares) == std::vector{0, 1, 4, 9});
}

TEST_CASE("reducers follow a reduction_identity in Kokkos's namespace") {
  Interval narrowest;
  Kokkos::MinMaxLoc<int, int>::value_type ends{};
  Kokkos::parallel_reduce(
      9,
      KOKKOS_LAMBDA(int i, Interval& least, Kokkos::MinMaxLoc<int, int>::value_type& both) {
        const int width = 3 + (i - 5) * (i - 5);
        if (const Interval own{i, i + width}; own < least) least = own;
        if (width < both.min_val) both = {width, both.max_val, i, both.max_loc};
        if (width > both.max_val) both = {both.min_val, width, both.min_loc, i};
      },
      Kokkos::Min<Interval>(narrowest), Kokkos::MinMaxLoc(ends));
  CHECK((narrowest.low == 5 && narrowest.high == 8));
  CHECK(std::vector{ends.min_val, ends.min_loc, ends.max_val, ends.max_loc} == std::vector{3, 5, 28, 0});
}

TEST_CASE("a volatile join is used") {
  long products[2] = {};
  Kokkos::parallel_reduce(6, ColumnProducts{}, products);
  CHECK((products[0] == 15 && products[1] == 48));
}

TEST_CASE("unqualified calls are not ambiguous") {
  using namespace Kokkos;  // NOLINT(google-build-using-namespace)
  View<int*> v(view_alloc(WithoutInitializing, "v", DefaultExecutionSpace::memory_space{}), 2);
  deep_copy(v, 7);
  resize(WithoutInitializing, v, 3);
  deep_copy(subview(v, 2), 0);
  parallel_for(
      TeamPolicy<>(3, AUTO()), KOKKOS_LAMBDA(const TeamPolicy<>::member_type& team) {
        single(PerTeam(team),
               [&] { v[team.league_rank()] += static_cast<int>(Kokkos::min(team.league_rank(), 1)); });
      });
  CHECK(elements(create_mirror_view_and_copy(HostSpace(), subview(v, ALL()), "copy")) ==
        std::vector{7, 8, 1});
}

TEST_CASE("a kernel rounds halves away from zero with lround, and to even with lrint") {
  const Kokkos::View<long long*> rounded("rounded", 8);
  Kokkos::parallel_for(
      2, KOKKOS_LAMBDA(int i) {
        const double x = i == 0 ? 2.5 : -6.5;
        rounded(4 * i) = Kokkos::lround(x);
        rounded(4 * i + 1) = Kokkos::llround(static_cast<float>(x));
        rounded(4 * i + 2) = Kokkos::lrint(static_cast<float>(x));
        rounded(4 * i + 3) = Kokkos::llrint(x + 1e12);
      });
  CHECK(elements(rounded) == std::vector<long long>{3, 3, 2, 1'000'000'000'002, -7, -7, -6, 999'999'999'994});
}

TEST_CASE("raw device memory keeps its contents when it grows") {
  auto* numbers = static_cast<int*>(Kokkos::kokkos_malloc("numbers", 2 * sizeof(int)));
  Kokkos::parallel_for(2, KOKKOS_LAMBDA(int i) { numbers[i] = 4 + i; });
  numbers = static_cast<int*>(Kokkos::kokkos_realloc(numbers, 1000));
  CHECK(elements(Kokkos::View<int*>(numbers, 2)) == std::vector{4, 5});
  CHECK_THROWS_WITH(Kokkos::kokkos_free(numbers + 1), ContainsSubstring("did not come from kokkos_malloc"));
  Kokkos::kokkos_free(numbers);
}

TEST_CASE("a token belongs to one iteration at a time") {
  const Kokkos::Experimental::UniqueToken<> tokens;
  const Kokkos::View<int*> counts("counts", tokens.size());
  const auto instances = Kokkos::Experimental::partition_space(Kokkos::DefaultExecutionSpace(), 1, 1);
  for (const auto& instance : instances) {
    Kokkos::parallel_for(
        Kokkos::RangePolicy(instance, 0, 5000), KOKKOS_LAMBDA(int) {
          const int token = tokens.acquire();
          ++counts(token);
          tokens.release(token);
        });
  }
  Kokkos::fence();
  int total = 0;
  for (const int count : elements(counts)) total += count;
  CHECK(total == 10'000);
}
