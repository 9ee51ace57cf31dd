// A tour of weft/array.hpp: whole programs with no hand-written kernel, on any back end.
#include <iostream>
#include <weft/array.hpp>

int main() {
  using weft::Axis;
  using weft::Index;

  // One line computes on the GPU, if there is one, and brings the result home.
  const std::vector<Index> squares = weft::to_vector(weft::map(6, WEFT_LAMBDA(Index i) { return i * i; }));

  // Expressions are lazy. The trapezoid rule is one kernel, with no temporary array.
  const Index n = 10'001;
  const auto x = weft::linspace(-6, 6, n);
  const auto gaussian = weft::exp(-x * x);
  const double integral = weft::sum(gaussian) * 12 / (n - 1);
  std::cout << "x = " << x << "\nthe integral of exp(-x²), squared, is " << integral * integral << '\n';

  // Shapes broadcast: a column times a row is an outer product.
  const auto counts = weft::linspace(1, 4, 4);
  const auto table = weft::eval(weft::expand_dims(counts, Axis{1}) * counts);
  table += 1;
  std::cout << table << "\nrow sums " << weft::sum(table, Axis{1}) << ", running sum " << weft::cumsum(counts)
            << '\n';

  // Standardise each column of some samples, in place, and clip the outliers.
  const auto samples = weft::rand(weft::Seed{1}, 1000, 3);
  samples -= weft::mean(samples, Axis{0});
  samples /= weft::sqrt(weft::mean(samples * samples, Axis{0}));
  const double variance = weft::mean(samples * samples);
  const Index outliers = weft::sum(weft::abs(samples) > 1.5);
  weft::assign(samples, weft::where(weft::abs(samples) > 1.5, weft::copysign(1.5, samples), samples));
  std::cout << "clipped " << outliers << " of\n" << samples << '\n';

  const bool right = squares[5] == 25 && weft::abs(integral * integral - weft::numbers::pi) < 1e-12 &&
                     weft::sum(table) == 116 && weft::abs(variance - 1) < 1e-12 &&
                     weft::maximum(samples) == 1.5;
  return right ? 0 : 1;
}
