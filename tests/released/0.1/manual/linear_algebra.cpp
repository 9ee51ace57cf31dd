#include <iostream>
#include <weft/weft.hpp>

int main() {
  const auto a = weft::rand(weft::Seed{1}, 100, 3);
  const auto x = weft::least_squares(a, weft::sum(a, weft::Axis{1}));  // all ones

  const std::vector<weft::Triplet<double>> entries{{0, 0, 2}, {0, 2, -1}, {1, 1, 5}};
  const weft::CsrMatrix<double> sparse("sparse", 2, 3, entries);
  const auto y = weft::zeros(2);
  weft::spmv(1, sparse, x, 0, y);
  std::cout << y << '\n';  // [1. 5.]
}
