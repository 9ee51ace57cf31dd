// Expressions and copies whose operands lie in other orders than their target, or are broadcast.
#include <algorithm>
#include <array>
#include <random>

#include "support/catch.hpp"
#include "support/views.hpp"
#include "weft/array/assign.hpp"

namespace {

// An array of rank 3 whose dimensions lie in a random order, sometimes with padding.
template <class T>
struct Permuted {
  std::array<std::size_t, 3> extent;
  std::array<std::size_t, 3> stride{};
  std::vector<T> values;
  weft::View<T*> memory;

  Permuted(const std::array<std::size_t, 3>& extents, std::mt19937& random) : extent(extents) {
    std::array<std::size_t, 3> order{0, 1, 2};
    std::shuffle(order.begin(), order.end(), random);
    std::size_t span = 1;
    for (const std::size_t d : order) {
      stride[d] = span;
      span *= extent[d] + (random() % 4 == 0 ? 3 : 0);
    }
    values.resize(span);
    for (T& value : values) value = static_cast<T>(random() % 1000);
    memory = test::view_of<T>(values);
  }

  weft::View<T***, weft::LayoutStride> view() const {
    return {memory.data(),
            weft::LayoutStride(extent[0], stride[0], extent[1], stride[1], extent[2], stride[2])};
  }

  // Element e of the whole shape, in row-major order.
  T& at(const std::array<std::size_t, 3>& whole, std::size_t e) {
    std::size_t offset = 0;
    for (std::size_t d = 3; d-- > 0; e /= whole[d]) offset += e % whole[d] % extent[d] * stride[d];
    return values[offset];
  }
};

}  // namespace

TEST_CASE("an expression and a copy reach each element, and no other, however their operands lie") {
  std::mt19937 random(8);
  for (int round = 0; round < 150; ++round) {
    const std::size_t first = 1 + random() % (round % 2 == 0 ? 12 : 1200);
    const std::size_t second =
        1 + random() % std::min<std::size_t>(30'000 / first, round % 3 == 0 ? 3000 : 70);
    const std::array<std::size_t, 3> whole{first, second,
                                           1 + random() % std::min<std::size_t>(30'000 / first / second, 20)};
    auto narrow = whole;
    for (std::size_t& extent : narrow) extent = random() % 2 == 0 ? 1 : extent;
    Permuted<double> target(whole, random);
    Permuted<double> a(whole, random);
    Permuted<float> b(whole, random);
    Permuted<float> copy(whole, random);
    Permuted<float> broadcast(narrow, random);
    weft::assign(target.view(), target.view() + 2 * a.view() - b.view() * broadcast.view());
    weft::deep_copy(copy.view(), b.view());
    for (std::size_t e = 0; e < whole[0] * whole[1] * whole[2]; ++e) {
      target.at(whole, e) +=
          2 * a.at(whole, e) - static_cast<double>(b.at(whole, e) * broadcast.at(whole, e));
      copy.at(whole, e) = b.at(whole, e);
    }
    CAPTURE(round, whole, narrow);
    CHECK((test::elements(target.memory) == target.values));
    CHECK((test::elements(copy.memory) == copy.values));
  }
}
