// Each kind of element goes through each generic operation that takes it, and keeps its value.
#include <algorithm>
#include <numeric>
#include <random>

#include "io/folder.hpp"
#include "support/views.hpp"
#include "weft/containers/dual_view.hpp"
#include "weft/io.hpp"
#include "weft/sort.hpp"

namespace {

using weft::Index;

// It has padding, and a size that is no power of two.
struct Particle {
  char kind;
  double mass;
  short charge;

  friend bool operator==(const Particle&, const Particle&) = default;
};

struct alignas(64) Line {
  float first;
  int rest[3];

  friend bool operator==(const Line&, const Line&) = default;
};

// Small whole numbers, so that sums are exact in any order.
template <class T>
T element(unsigned number) {
  const int n = static_cast<int>(number % 100) + 1;
  if constexpr (std::is_same_v<T, Particle>) {
    return {static_cast<char>(n), n * 0.5, static_cast<short>(-n)};
  } else if constexpr (std::is_same_v<T, Line>) {
    return {static_cast<float>(n), {n, -n, 7}};
  } else if constexpr (std::is_same_v<T, bool>) {
    return n % 2 == 0;
  } else if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<T>(n);
  } else {
    return T(static_cast<typename T::value_type>(n), -3);
  }
}

template <class T>
struct Adds {
  weft::View<const T*> terms;
  weft::View<T*> prefixes;
  weft::View<T> total;

  WEFT_FUNCTION void operator()(Index i, T& sum, bool final) const {
    if (final) prefixes(i) = sum;
    if (final) weft::atomic_add(&total(), terms(i));
    sum = static_cast<T>(sum + terms(i));
  }
};

template <class T>
struct Sums {
  weft::View<const T*> terms;

  WEFT_FUNCTION void operator()(Index i, T& sum) const { sum = static_cast<T>(sum + terms(i)); }
};

template <class T>
void check_sums(const weft::View<T*>& view, const std::vector<T>& values) {
  std::vector<T> prefixes;
  prefixes.reserve(values.size());
  T expected{};
  for (const T& value : values) prefixes.push_back(std::exchange(expected, static_cast<T>(expected + value)));
  const Adds<T> adds{view, weft::View<T*>("prefixes", view.size()), weft::View<T>("total")};
  weft::parallel_scan(view.size(), adds);
  T sum{};
  weft::parallel_reduce(view.size(), Sums<T>{view}, sum);
  CHECK((sum == expected && test::element(adds.total) == expected));
  CHECK((test::elements(adds.prefixes) == prefixes));
}

template <class T>
void check_element_type() {
  constexpr std::size_t count = 300;
  std::mt19937 random(sizeof(T));
  std::vector<T> values;
  const weft::DualView<T*> both("both", count);
  for (std::size_t i = 0; i < count; ++i) {
    values.push_back(element<T>(static_cast<unsigned>(random())));
    both.view_host()(i) = values.back();
  }
  both.modify_host();
  both.sync_device();
  weft::View<T*> view("view", count);
  weft::deep_copy(view, both.view_device());
  CHECK((test::elements(view) == values));

  const T fill = element<T>(1);
  weft::deep_copy(weft::subview(view, std::pair(10, 20)), fill);
  std::fill(values.begin() + 10, values.begin() + 20, fill);
  weft::resize(view, count + 5);
  values.resize(count + 5);
  T last = fill;
  weft::deep_copy(last, weft::subview(view, count));
  CHECK((test::elements(view) == values && last == T{}));

  if constexpr (weft::NpyView<weft::View<T*>>) {
    const test::Folder folder;
    weft::save_npy(folder / "view.npy", view);
    CHECK((test::elements(weft::load_npy<weft::View<T*>>(folder / "view.npy")) == values));
    if constexpr (!std::is_same_v<T, bool>) check_sums(view, values);
  }

  std::vector<int> falling(values.size());
  std::iota(falling.rbegin(), falling.rend(), 0);
  weft::sort_by_key(test::view_of(falling), view);
  CHECK((test::elements(view) == std::vector<T>(values.rbegin(), values.rend())));
}

}  // namespace

TEMPLATE_TEST_CASE("an element keeps its value through the generic operations", "", bool, std::uint8_t,
                   std::int16_t, std::uint64_t, float, weft::complex<float>, weft::complex<double>, Particle,
                   Line) {
  check_element_type<TestType>();
}
