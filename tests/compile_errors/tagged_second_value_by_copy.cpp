// error: must take its value by reference
#include "weft/core.hpp"

struct Tag {};

struct Both {
  void operator()(int i) const;
  void operator()(Tag tag, int i, int j, double& sum, int count) const;
};

void add(double& total, int& count) {
  weft::parallel_reduce(weft::MDRangePolicy<weft::Rank<2>, Tag>({0, 0}, {2, 2}), Both{}, total, count);
}
