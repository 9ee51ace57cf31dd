// parallel_scan over a range.
#include <numeric>

#include "support/catch.hpp"
#include "support/views.hpp"

using weft::Index;
using weft::View;

namespace {

// Products of N × N integer matrices, which do not commute. They wrap around exactly.
template <int N>
struct MatrixChain {
  using value_type = weft::Array<std::uint64_t, std::size_t{N} * N>;
  View<value_type*> inclusive;

  WEFT_FUNCTION static value_type term(Index i) {
    value_type shear{};
    for (int d = 0; d < N; ++d) shear[d * N + d] = 1;
    shear[i % N * N + (i + 1) % N] = static_cast<std::uint64_t>(i % 7 + 1);
    return shear;
  }

  WEFT_FUNCTION void init(value_type& value) const {
    for (int e = 0; e < N * N; ++e) value[e] = e / N == e % N ? 1 : 0;
  }

  WEFT_FUNCTION void join(value_type& into, const value_type& from) const {
    value_type product{};
    for (int e = 0; e < N * N * N; ++e)
      product[e / N] += into[e / N / N * N + e % N] * from[e % N * N + e / N % N];
    into = product;
  }

  WEFT_FUNCTION void operator()(Index i, value_type& value, bool final) const {
    join(value, term(i));
    if (final) inclusive(i) = value;
  }
};

template <int N>
void check_chain(Index count) {
  using Chain = MatrixChain<N>;
  const Chain chain{View<typename Chain::value_type*>("inclusive", count)};
  weft::parallel_scan(count, chain);
  const auto found = test::to_host(chain.inclusive);
  typename Chain::value_type expected;
  chain.init(expected);
  Index wrong = 0;
  for (Index i = 0; i < count; ++i) {
    chain.join(expected, Chain::term(i));
    wrong += found(i) == expected ? 0 : 1;
  }
  CHECK(wrong == 0);
}

}  // namespace

TEST_CASE("exclusive and inclusive scans and their total match the serial loop") {
  const int n = GENERATE(0, 1, 15, 16, 17, 4096, 4097, 131'072, 300'001);
  const View<Index*> exclusive("exclusive", n);
  const View<Index*> inclusive("inclusive", n);
  Index total = 99;
  weft::parallel_scan(
      "sums", weft::RangePolicy(-5, n - 5),
      WEFT_LAMBDA(int i, Index& sum, bool final) {
        if (final) exclusive(i + 5) += sum;
        sum += i % 11;
        if (final) inclusive(i + 5) += sum;
      },
      total);
  std::vector<Index> terms(static_cast<std::size_t>(n));
  for (int i = 0; i < n; ++i) terms.data()[i] = (i - 5) % 11;
  std::vector<Index> expected(terms.size());
  CAPTURE(n);
  std::exclusive_scan(terms.begin(), terms.end(), expected.begin(), Index{0});
  CHECK((test::elements(exclusive) == expected));
  std::inclusive_scan(terms.begin(), terms.end(), expected.begin());
  CHECK((test::elements(inclusive) == expected));
  CHECK(total == (n == 0 ? 0 : expected.back()));
}

TEST_CASE("a scan whose operator does not commute matches the serial loop") {
  check_chain<2>(70'001);
  check_chain<4>(300'000);  // on a GPU, more than 32² tiles
}

TEST_CASE("a scan can work in place and takes its operator from a reducer") {
  const auto v = test::view_of<short>({-7, -9, 3, 1, 8, 2});
  const View<short> largest("largest");
  weft::parallel_scan(
      6,
      WEFT_LAMBDA(int i, short& most, bool final) {
        most = weft::max(most, v(i));
        if (final) v(i) = most;
      },
      weft::Max(largest));
  CHECK(test::elements(v) == std::vector<short>{-7, -7, 3, 3, 8, 8});
  CHECK(test::element(largest) == 8);
}

TEST_CASE("a scan with no total finds its value type from a lambda") {
  const View<int*> kept("kept", 4);
  weft::parallel_scan(
      12, WEFT_LAMBDA(int i, int& place, bool final) {
        if (i % 3 != 1) return;
        if (final) kept(place) = i;
        ++place;
      });
  CHECK(test::elements(kept) == std::vector{1, 4, 7, 10});
}

TEST_CASE("an exception in a host scan stops the threads that wait for it") {
  const auto body = [](Index i, double& sum, bool /*final*/) {
    if (i == 5) throw std::domain_error("at 5");
    ++sum;
  };
  CHECK_THROWS_AS(weft::parallel_scan(weft::RangePolicy<weft::DefaultHostExecutionSpace>(0, 1'000'000), body),
                  std::domain_error);
}
