// The inputs of the studies, and the checks on their results.
#include "kernels/data.hpp"

#include <cmath>
#include <limits>

namespace study {
namespace {

using Vector = weft::View<double*>;
using ByRows = weft::MDRangePolicy<weft::Rank<2, weft::Iterate::Right>>;

constexpr Noise poison{0, std::numeric_limits<double>::quiet_NaN()};

// Checks compute this again for each element, so it is a short hash and not weft::Random.
template <class T>
WEFT_FUNCTION double value_of(Noise noise, Index i, Index j) {
  auto bits = static_cast<std::uint64_t>((i << 24) + j + (Index{noise.seed} << 58) + 1);
  for (int round = 0; round < 3; ++round) bits = (bits ^ (bits >> 29)) * 0xd1342543de82ef95;
  return noise.weight * static_cast<T>(static_cast<double>(static_cast<Index>(bits)) * 0x1p-63);
}

// Walks a matrix in memory order: sets each element to the sum of two noises, or counts those that differ.
template <class T>
struct Pattern {
  Strided<T> matrix;
  Noise first;
  Noise second;
  bool by_columns = matrix.extent(1) == 1 || matrix.stride(0) < matrix.stride(1);

  ByRows points() const { return {{0, 0}, {matrix.extent(by_columns), matrix.extent(!by_columns)}}; }

  WEFT_FUNCTION void operator()(Index slow, Index fast) const {
    const Index i = by_columns ? fast : slow;
    const Index j = by_columns ? slow : fast;
    matrix(i, j) = static_cast<T>(value_of<T>(first, i, j));
  }

  WEFT_FUNCTION void operator()(Index slow, Index fast, Index& wrong) const {
    const Index i = by_columns ? fast : slow;
    const Index j = by_columns ? slow : fast;
    const double error = matrix(i, j) - value_of<T>(first, i, j) - value_of<T>(second, i, j);
    wrong += weft::abs(error) <= 4 * std::numeric_limits<T>::epsilon() ? 0 : 1;
  }
};

template <class T>
void fill(const Strided<T>& matrix, Noise noise) {
  const Pattern<T> pattern{matrix, noise, {}};
  weft::parallel_for("fill", pattern.points(), pattern);
}

template <class T>
struct TimesVector {
  Strided<T> matrix;
  Vector in;
  Vector out;

  WEFT_FUNCTION void operator()(Index i) const {
    double sum = 0;
    for (std::size_t j = 0; j < in.size(); ++j) sum += matrix(i, j) * in(j);
    out(i) = sum;
  }
};

template <class T>
Vector times(const Strided<T>& matrix, const Vector& in) {
  const Vector out("product", matrix.extent(0));
  weft::parallel_for("check", out.size(), TimesVector<T>{matrix, in, out});
  return out;
}

void require_none(Index wrong, std::size_t all, const char* things) {
  if (wrong > 0)
    throw weft::Error(std::to_string(wrong) + " of " + std::to_string(all) + things + " are wrong");
}

template <class T>
void check_product(const Strided<T>& a, const Strided<T>& b, const Strided<T>& c) {
  const Vector weights("weights", c.extent(1));
  const auto on_host = weft::create_mirror_view(weights);
  for (std::size_t j = 0; j < weights.size(); ++j) {
    const double noise = value_of<double>({9, 0.5}, static_cast<Index>(j), 0);
    on_host(j) = noise + std::copysign(0.5, noise);
  }
  weft::deep_copy(weights, on_host);
  const auto found = weft::create_mirror_view_and_copy(weft::HostSpace{}, times(c, weights));
  const auto expected = weft::create_mirror_view_and_copy(weft::HostSpace{}, times(a, times(b, weights)));
  // Rounding errors add at random, and their standard deviation is under a tenth of this.
  const double tolerance = std::numeric_limits<T>::epsilon() * (a.extent_int(1) * std::sqrt(c.extent(1)) + 8);
  Index wrong = 0;
  for (std::size_t i = 0; i < found.size(); ++i)
    wrong += std::abs(found(i) - expected(i)) <= tolerance ? 0 : 1;
  require_none(wrong, found.size(), " rows");
}

}  // namespace

template <class T>
void fill_noise(const Strided<T>& matrix, int seed) {
  fill(matrix, {seed, 1});
}

template <class T>
Output expect_noise(const Strided<T>& out, Noise added, Noise start) {
  return {[=] { fill(out, start.weight == 0 ? poison : start); },
          [=] {
            const Pattern<T> pattern{out, start, added};
            Index wrong = 0;
            weft::parallel_reduce("check", pattern.points(), pattern, wrong);
            require_none(wrong, out.size(), " elements");
          }};
}

template <class T>
Output expect_product(const Strided<T>& a, const Strided<T>& b, const Strided<T>& c) {
  return {[=] { fill(c, poison); }, [=] { check_product(a, b, c); }};
}

template void fill_noise(const Strided<float>&, int);
template void fill_noise(const Strided<double>&, int);
template Output expect_noise(const Strided<float>&, Noise, Noise);
template Output expect_noise(const Strided<double>&, Noise, Noise);
template Output expect_product(const Strided<float>&, const Strided<float>&, const Strided<float>&);
template Output expect_product(const Strided<double>&, const Strided<double>&, const Strided<double>&);

}  // namespace study
