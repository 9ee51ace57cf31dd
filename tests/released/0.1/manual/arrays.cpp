#include <iostream>
#include <weft/array.hpp>

int main() {
  const std::vector<double> roots = weft::to_vector(weft::map(5, WEFT_LAMBDA(weft::Index i) { return weft::sqrt(i); }));

  const auto x = weft::linspace(0, 1, 5);
  const auto table = weft::eval(weft::expand_dims(x, weft::Axis{1}) * x);  // an outer product
  table += 1;
  weft::assign(x, weft::where(x > 0.5, weft::sin(x), 0) + weft::from_vector(roots));  // one kernel
  std::cout << table << '\n' << weft::sum(table, weft::Axis{0}) << '\n' << weft::maximum(x * x) << '\n';
}
