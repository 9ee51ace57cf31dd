// error: init, join and final must be const
#include "weft/core.hpp"

struct Product {
  void operator()(int i, int& product) const { product *= i; }
  void init(int& product) { product = 1; }
};

void multiply(int& product) { weft::parallel_reduce(3, Product{}, product); }
