// Every operation of a Simd gives in each lane what it gives for that lane's number.
#include "support/instruction_sets.hpp"
#include "support/matrices.hpp"
#include "weft/simd.hpp"

using test::Index;

namespace {

constexpr Index count = 256;

// Whole numbers from -3 to 3, so that every result is exact. Unsigned ones wrap around.
template <class T>
std::vector<T> numbers(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<T> values(count);
  for (T& value : values) {
    const int re = static_cast<int>(random() % 7) - 3;
    if constexpr (test::is_complex<T>) {
      value = test::number<T>(re, static_cast<int>(random() % 7) - 3);
    } else {
      value = static_cast<T>(re);
    }
  }
  return values;
}

// `of_vectors` runs through simd_transform, and so in every instruction set and on a GPU.
template <class T, class OfVectors, class OfNumbers>
void check_lanes(const OfVectors& of_vectors, const OfNumbers& of_numbers) {
  const std::vector<T> a = numbers<T>(1);
  const std::vector<T> b = numbers<T>(2);
  std::vector<T> expected(count);
  std::ranges::transform(a, b, expected.begin(), [&](T x, T y) { return static_cast<T>(of_numbers(x, y)); });
  test::for_each_instruction_set([&] {
    const weft::View<T*> out("out", count);
    weft::simd_transform("lanes", of_vectors, out, test::view_of(a), test::view_of(b));
    CHECK((test::elements(out) == expected));
  });
}

struct Arithmetic {
  template <weft::AnySimd V>
  WEFT_FUNCTION V operator()(V a, V b) const {
    V result = -a * b + 2 * a - weft::conj(b);
    result += weft::multiply_add(a, b, 1);
    result *= a;
    return weft::select(a == b, 7, result + a * 4 / 2);
  }
};

struct Ordered {
  template <weft::AnySimd V>
  WEFT_FUNCTION V operator()(V a, V b) const {
    const auto either = (a < b && a >= 1) || (!(a <= b) ^ (b > 1));
    return weft::select(either && a != b, weft::min(a, b), weft::max(a, 1)) + weft::abs(b);
  }
};

struct Bitwise {
  template <weft::AnySimd V>
  WEFT_FUNCTION V operator()(V a, V b) const {
    return ((a & b) ^ (~a | 5)) + ((a & 3) << 2) + (b >> 1) + a % 3;
  }
};

struct Extremes {
  template <weft::AnySimd V>
  WEFT_FUNCTION V operator()(V a, V b) const {
    const V most = std::numeric_limits<typename V::value_type>::max();
    return (most + a) * most - weft::select(most + a >= most, b, -(most + a));
  }
};

struct Maths {
  template <weft::AnySimd V>
  WEFT_FUNCTION V operator()(V a, V b) const {
    const V root = sqrt(a * a * 4);
    return fma(root, b, floor(a / 2)) + copysign(3, b) + select(isnan(sqrt(a)), V(100), V(0)) +
           select(isinf(1 / (b * b)), V(1000), V(0)) + select(isfinite(a / b), round(exp(a)), 0);
  }
};

// What a kernel does with a Simd of its own. Each check that fails sets one bit.
template <class V>
struct OwnVectors {
  using T = typename V::value_type;
  static constexpr int lanes = V::size();

  weft::View<T*> in;  // 1, 2, 3, ... up to twice the lanes
  weft::View<T*> out;

  template <class Expected>
  WEFT_FUNCTION static bool holds(const V& v, const Expected& expected) {
    bool all = true;
    for (int lane = 0; lane < lanes; ++lane)
      all = all && v[lane] == T(static_cast<test::RealOf<T>>(expected(lane)));
    return all;
  }

  WEFT_FUNCTION void operator()(Index /*once*/, int& failed) const {
    using Offsets = typename V::template rebind<int>;
    int bit = 0;
    const auto check = [&](bool passed) { failed |= (passed ? 0 : 1) << bit++; };
    const V v = V::load(in.data() + 1);
    const auto odd = Offsets::iota() % 2 == 1;
    check(holds(V(), [](int) { return 0; }) && holds(v, [](int l) { return l + 2; }));
    check(holds(V::load(in.data() + 2 * lanes - 1, 1), [](int l) { return l == 0 ? 2 * lanes : 0; }));
    check(holds(V::load(nullptr, 0), [](int) { return 0; }) && all_of(V::load(in.data() + 1, 99) == v));
    check(holds(V::load(in.data(), odd), [](int l) { return l % 2 * (l + 1); }));
    check(holds(V::gather(in.data(), Offsets::iota() * 2), [](int l) { return 2 * l + 1; }));
    check(
        holds(V::gather(in.data(), select(odd, Offsets(1), 1 << 30), odd), [](int l) { return l % 2 * 2; }));
    check(holds(V(Offsets::iota() + 5), [](int l) { return l + 5; }));
    check(reduce_sum(v) ==
          T(static_cast<test::RealOf<T>>(lanes * (lanes + 3) / 2)));  // NOLINT(*-integer-division)
    check(reduce_count(odd) == lanes / 2 && any_of(odd) == (lanes > 1) && !all_of(odd) &&
          none_of(odd && !odd));
    check(reduce_count(V::mask_type::first(3)) == (lanes < 3 ? lanes : 3) &&
          none_of(V::mask_type::first(-1)));
    if constexpr (!test::is_complex<T>) check(reduce_min(v) == 2 && reduce_max(v) == lanes + 1);

    v.store(out.data(), lanes - 1);
    check(holds(V::load(out.data()), [](int l) { return l < lanes - 1 ? l + 2 : 0; }));
    V(1).store(out.data(), odd);
    check(holds(V::load(out.data()), [](int l) { return l % 2 == 1 ? 1 : l < lanes - 1 ? l + 2 : 0; }));
    v.scatter(out.data(), lanes - 1 - Offsets::iota());
    V changed = V::load(out.data());
    changed.set(0, T(9));
    check(holds(changed, [](int l) { return l == 0 ? 9 : lanes + 1 - l; }));
  }
};

template <class V>
int failed_checks() {
  using T = typename V::value_type;
  std::vector<T> values(2 * V::size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = test::number<T>(static_cast<double>(i + 1), 0);
  int failed = -1;
  weft::parallel_reduce(1, OwnVectors<V>{test::view_of(values), weft::View<T*>("out", V::size())}, failed);
  return failed;
}

}  // namespace

TEMPLATE_TEST_CASE("arithmetic works lane by lane", "", float, weft::complex<double>, weft::complex<float>,
                   short) {
  using T = TestType;
  check_lanes<T>(Arithmetic{}, [](T a, T b) {
    return a == b ? T(7) : static_cast<T>((-a * b + T(2) * a - weft::conj(b) + a * b + T(1)) * a + a * T(2));
  });
}

TEMPLATE_TEST_CASE("comparisons select lane by lane", "", double, int, unsigned char) {
  using T = TestType;
  check_lanes<T>(Ordered{}, [](T a, T b) {
    const bool either = (a < b && a >= 1) || ((a > b) != (b > 1));
    return (either && a != b ? std::min(a, b) : std::max<T>(a, 1)) + (b > 0 ? b : -b);
  });
}

TEMPLATE_TEST_CASE("integer lanes wrap around", "", std::int8_t, std::uint16_t, int) {
  using T = TestType;
  check_lanes<T>(Extremes{}, [](T a, T b) {
    const auto wrapped = [](auto wide) { return static_cast<T>(wide); };
    const T most = std::numeric_limits<T>::max();
    const T sum = wrapped(std::int64_t{most} + a);
    return wrapped(std::int64_t{wrapped(std::int64_t{sum} * most)} -
                   (sum > most - 1 ? b : wrapped(-std::int64_t{sum})));
  });
  CHECK((weft::Simd<std::int8_t, 16>(-128) / -1)[3] == -128);
}

TEST_CASE("integer lanes have the bitwise operators") {
  check_lanes<Index>(Bitwise{},
                     [](Index a, Index b) { return ((a & b) ^ (~a | 5)) + (a & 3) * 4 + (b >> 1) + a % 3; });
}

TEMPLATE_TEST_CASE("maths functions work lane by lane", "", float, double) {
  using T = TestType;
  check_lanes<T>(Maths{}, [](T a, T b) {
    return 2 * std::abs(a) * b + std::floor(a / 2) + T(b < 0 ? -3 : 3) + T(a < 0 ? 100 : 0) +
           (b == 0 ? 1000 : std::round(std::exp(a)));
  });
}

TEMPLATE_TEST_CASE("a kernel loads, stores, gathers and reduces its own vectors", "", weft::Simd<double>,
                   weft::Simd<float>, weft::Simd<weft::complex<float>>, (weft::Simd<double, 1>),
                   (weft::Simd<short, 32>), (weft::Simd<weft::complex<double>, 4>)) {
  CHECK(failed_checks<TestType>() == 0);
}

TEST_CASE("fma rounds once, and a reduction skips NaN") {
  using V = weft::Simd<double, 2>;
  const double near_one = 1 + 0x1p-30;
  CHECK(weft::fma(V(near_one), near_one, -(1 + 0x1p-29))[1] == 0x1p-60);
  for (const int lane : {0, 1}) {
    V v = 5;
    v.set(lane, std::nan(""));
    CHECK(weft::reduce_min(v) == 5);
    CHECK(weft::reduce_max(v) == 5);
  }
  STATIC_REQUIRE(std::is_trivially_copyable_v<weft::Simd<double>>);
  STATIC_REQUIRE(!std::is_convertible_v<double, weft::Simd<int>>);
}
