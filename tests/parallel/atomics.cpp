// Atomic operations under contention, and atomic views.
#include <algorithm>
#include <numeric>

#include "support/catch.hpp"
#include "support/views.hpp"

using weft::Index;
using weft::View;

namespace {

template <class Part, int Count, std::size_t Alignment>
struct alignas(Alignment) Parts {
  Part part[Count];

  Parts() = default;
  WEFT_FUNCTION Parts(int value) {
    for (Part& each : part) each = static_cast<Part>(value);
  }
  WEFT_FUNCTION friend Parts operator+(Parts a, const Parts& b) {
    for (int p = 0; p < Count; ++p) a.part[p] += b.part[p];
    return a;
  }
  WEFT_FUNCTION friend Parts operator-(Parts a, const Parts& b) {
    for (int p = 0; p < Count; ++p) a.part[p] -= b.part[p];
    return a;
  }
  WEFT_FUNCTION friend bool operator==(const Parts& a, const Parts& b) {
    for (int p = 0; p < Count; ++p) {
      if (a.part[p] != b.part[p]) return false;
    }
    return true;
  }
};

using OneWord = Parts<int, 2, 8>;
using Unaligned = Parts<short, 3, 2>;
using Large = Parts<double, 5, 8>;

}  // namespace

TEMPLATE_TEST_CASE("contended additions and exchanges lose nothing", "", unsigned char, short, int, Index,
                   float, double, weft::complex<float>, weft::complex<double>, OneWord, Unaligned, Large) {
  using T = TestType;
  const View<T*> v("v", 7);
  weft::parallel_for(
      7 * 600, WEFT_LAMBDA(int i) {
        T* const place = &v(i % 7);
        weft::atomic_add(place, T(3));
        weft::atomic_dec(place);
        for (T seen = weft::atomic_load(place);;) {
          const T found = weft::atomic_compare_exchange(place, seen, static_cast<T>(seen + T(1)));
          if (found == seen) break;
          seen = found;
        }
      });
  CHECK((test::elements(v) == std::vector<T>(7, static_cast<T>(1800))));
}

TEST_CASE("fetching operations hand out each value once") {
  const int n = 20'000;
  const View<int*> state("state", 2);
  const View<int*> tickets("tickets", n);
  const View<int*> swapped("swapped", n + 1);
  weft::parallel_for(
      n, WEFT_LAMBDA(int i) {
        tickets(i) = weft::atomic_fetch_add(&state(0), 1);
        swapped(i) = weft::atomic_exchange(&state(1), i + 1);
      });
  weft::deep_copy(weft::subview(swapped, n), weft::subview(state, 1));
  for (std::vector<int> values : {test::elements(tickets), test::elements(swapped)}) {
    std::vector<int> expected(values.size());
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::sort(values);
    CHECK((values == expected));
  }
}

TEMPLATE_TEST_CASE("each integer operation matches the serial loop", "", short, int, Index) {
  using T = TestType;
  const auto v = test::view_of<T>({0, 0, -1, 0, 0, 1, 4096, 5});
  weft::parallel_for(
      1001, WEFT_LAMBDA(T i) {
        weft::atomic_min(&v(0), static_cast<T>(500 - i));
        weft::atomic_max(&v(1), static_cast<T>(i - 300));
        weft::atomic_and(&v(2), static_cast<T>(~(1 << i % 5)));
        weft::atomic_or(&v(3), static_cast<T>(2 << i % 5));
        weft::atomic_xor(&v(4), i);
        weft::atomic_mul(&v(5), i % 100 == 0 ? 2 : 1);
        weft::atomic_div(&v(6), i % 100 == 0 ? 2 : 1);
        weft::atomic_sub(&v(7), 2);
      });
  CHECK(test::elements(v) == std::vector<T>{-500, 700, -32, 62, 1000, 2048, 2, -1997});
}

TEST_CASE("float extremes ignore NaN and the forms return the old or the new value") {
  const auto v = test::view_of<double>({0, 0, 10, 0, 0});
  weft::parallel_for(
      1000, WEFT_LAMBDA(int i) {
        const double value = i % 10 == 3 ? std::numeric_limits<double>::quiet_NaN() : i - 400.5;
        weft::atomic_min(&v(0), value);
        weft::atomic_max(&v(1), value);
        if (i > 0) return;
        v(3) = weft::atomic_fetch_sub(&v(2), 4);
        weft::atomic_store(&v(4), weft::atomic_mul_fetch(&v(2), 0.5));
      });
  CHECK(test::elements(v) == std::vector<double>{-400.5, 598.5, 3, 10, 3});
}

TEST_CASE("an atomic view and its subviews update atomically") {
  const View<int**> counts("counts", 2, 3);
  const View<int**, weft::MemoryTraits<weft::Atomic>> atomic = counts;
  weft::parallel_for(
      30'000, WEFT_LAMBDA(int i) {
        atomic(0, i % 3) += 2;
        atomic(0, i % 3)--;
        ++weft::subview(atomic, 1, weft::ALL)(0);
      });
  weft::parallel_for(1, WEFT_LAMBDA(int) { atomic(1, 2) = atomic(1, 1) = atomic(0, 0) + 1; });
  CHECK(test::elements(weft::subview(counts, 0, weft::ALL)) == std::vector{10'000, 10'000, 10'000});
  CHECK(test::elements(weft::subview(atomic, 1, weft::ALL)) == std::vector{30'000, 10'001, 10'001});
}
