// Random fills have the bits of a plain loop over Random, whatever the shape and the instruction set.
#include <algorithm>
#include <random>

#include "support/instruction_sets.hpp"
#include "weft/random.hpp"

TEST_CASE("a seed keeps the numbers that it was released with") {
  const weft::View<double*> view("view", 100);
  weft::fill_uniform(view, 77);
  CHECK(test::elements(view)[99] == 0x1.f0912c3441366p-2);
  weft::fill_normal(view, 77);
  CHECK(test::elements(view)[98] == 0x1.80fd88e8fc2bep-1);
  CHECK(test::elements(view)[99] == 0x1.73c38a7cb65c6p-5);
}

TEMPLATE_TEST_CASE("a fill of any strides writes its elements and no others", "", float,
                   weft::complex<double>) {
  using T = TestType;
  using weft::Index;
  std::mt19937_64 shapes(11);
  const auto up_to = [&](unsigned most) { return static_cast<Index>(1 + shapes() % most); };
  for (int trial = 0; trial < 24; ++trial) {
    std::array extent = {up_to(4), up_to(12), up_to(trial < 4 ? 6000 : 300)};
    std::array<std::size_t, 3> order = {2, 1, 0};
    std::ranges::shuffle(extent, shapes);
    if (trial % 3 > 0) std::ranges::shuffle(order, shapes);
    std::array<Index, 3> stride{};
    Index span = up_to(2);
    for (const std::size_t d : order) {
      stride.at(d) = span;
      span *= extent.at(d) + (trial % 3 == 2 ? 1 : 0);
    }
    const bool normal = trial % 2 == 0;
    const std::uint64_t seed = shapes();
    const std::uint64_t stream = shapes();
    CAPTURE(trial);

    std::vector<T> expected(static_cast<std::size_t>(span));
    for (Index p = 0; p < extent[0] * extent[1] * extent[2]; ++p) {
      const Index at = p / extent[2] / extent[1] * stride[0] + p / extent[2] % extent[1] * stride[1] +
                       p % extent[2] * stride[2];
      weft::Random random(seed, p, ~stream);
      expected.at(static_cast<std::size_t>(at)) = normal ? random.normal<T>() : random.uniform<T>();
    }
    test::for_each_instruction_set([&] {
      const weft::View<T*> memory("memory", span);
      const weft::View<T***, weft::LayoutStride> view(
          memory.data(),
          weft::LayoutStride(extent[0], stride[0], extent[1], stride[1], extent[2], stride[2]));
      normal ? weft::fill_normal(view, seed, stream) : weft::fill_uniform(view, seed, stream);
      REQUIRE((test::elements(memory) == expected));
    });
  }
}
