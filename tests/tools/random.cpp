// Random numbers: known answers and statistics. Each bound is five standard errors.
#include "weft/random.hpp"

#include "support/catch.hpp"
#include "support/views.hpp"

using weft::Index;
using weft::Random;

namespace {

constexpr Index samples = 400'000;
const double five_errors = 5 / std::sqrt(double{samples});

template <class Term>
double mean_of(const Term& term) {
  double sum = 0;
  weft::parallel_reduce(samples, WEFT_LAMBDA(Index i, double& s) { s += term(i); }, sum);
  return sum / samples;
}

template <class T>
struct Power {
  weft::View<T*> x;
  int power;

  WEFT_FUNCTION double operator()(Index i) const { return weft::pow(double{x(i)}, power); }
};

// The product of two standardised draws that differ in seed, stream, step, step's top or position.
struct Neighbours {
  int differing;

  WEFT_FUNCTION double operator()(Index i) const {
    const auto step_in = [&](int which) { return Index{differing == which}; };
    Random a(1, 2 * i, 5);
    Random b(1 + step_in(0), 2 * i + step_in(1), 5 + step_in(2) + (step_in(3) << 32));
    if (differing == 4) b.uniform();
    return 12 * (a.uniform() - 0.5) * (b.uniform() - 0.5);
  }
};

}  // namespace

// The vectors are those that the authors publish with Random123.
TEST_CASE("Philox gives the published answers in a kernel") {
  using Block = weft::detail::PhiloxBlock;
  const weft::View<Block*> out("out", 4);
  weft::parallel_for(
      1, WEFT_LAMBDA(int) {
        out(0) = weft::detail::philox({0, 0, 0, 0}, 0);
        out(1) = weft::detail::philox({~0U, ~0U, ~0U, ~0U}, ~0ULL);
        out(2) = weft::detail::philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822);
        Random random(0, 0);
        for (auto& word : out(3)) word = random.bits32();
      });
  const auto found = test::elements(out);
  CHECK(found[0] == Block{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  CHECK(found[1] == Block{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
  CHECK(found[2] == Block{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
  CHECK(found[3] == found[0]);
}

TEMPLATE_TEST_CASE("uniform and normal numbers have their moments", "", float, double) {
  const weft::View<TestType*> x("x", samples);
  const auto moment = [&](int power) { return mean_of(Power<TestType>{x, power}); };
  weft::fill_uniform(x, 1);
  const auto values = test::elements(x);
  CHECK((std::ranges::min(values) >= 0 && std::ranges::max(values) < 1));
  CHECK_THAT(moment(1), WithinAbs(0.5, five_errors * std::sqrt(1.0 / 12)));
  CHECK_THAT(moment(2), WithinAbs(1.0 / 3, five_errors * std::sqrt(4.0 / 45)));
  weft::fill_normal(x, 1);
  CHECK_THAT(moment(1), WithinAbs(0, five_errors));
  CHECK_THAT(moment(2), WithinAbs(1, five_errors * std::sqrt(2)));
  CHECK_THAT(moment(4), WithinAbs(3, five_errors * std::sqrt(96)));
}

TEST_CASE("neighbouring seeds and streams and steps and positions are uncorrelated") {
  CHECK_THAT(mean_of(Neighbours{GENERATE(0, 1, 2, 3, 4)}), WithinAbs(0, five_errors));
  CHECK(mean_of(Neighbours{-1}) > 0.99);
}

TEST_CASE("a normal number is Box and Muller's to rounding") {
  for (int stream = 0; stream < 20'000; ++stream) {
    Random uniforms(3, stream);
    const long double radius = std::sqrt(-2 * std::log(1.0L - uniforms.uniform()));
    const long double expected = radius * std::cos(2 * std::numbers::pi_v<long double> * uniforms.uniform());
    REQUIRE(std::abs(Random(3, stream).normal() - expected) <= 1e-15 * radius);
  }
}

TEST_CASE("integers below a count are equally likely") {
  Random random(9, 0);
  const Index count = Index{3} << 61;  // a plain remainder would give the lowest third 3/8 of the draws
  double low = 0;
  for (Index i = 0; i < samples; ++i) low += random.below(count) < count / 3 ? 1 : 0;
  CHECK_THAT(low / samples, WithinAbs(1.0 / 3, five_errors / 2));
  CHECK_THROWS_WITH(random.below(0), ContainsSubstring("up to 0"));
}

TEST_CASE("each stream of a fill has its own numbers, and the first is the default") {
  const weft::View<double*> view("view", 3);
  for (const int stream : {0, 1, 7}) {
    weft::fill_uniform(view, 42, stream);
    CHECK(test::elements(view)[2] == weft::Random(42, 2, -1 - stream).uniform());
    weft::fill_normal(weft::DefaultExecutionSpace{}, view, 42, stream);
    CHECK_THAT(test::elements(view)[2], WithinAbs(weft::Random(42, 2, -1 - stream).normal(), 1e-13));
  }
  weft::fill_uniform(view, 42);
  CHECK(test::elements(view)[2] == weft::Random(42, 2, -1).uniform());
}
