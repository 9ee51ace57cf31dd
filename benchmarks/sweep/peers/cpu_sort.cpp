// libstdc++'s parallel sorts, or without OpenMP its serial ones.
#include <algorithm>
#include <vector>

#include "sweep/peers/peers.hpp"

#ifdef _OPENMP
#include <parallel/algorithm>
namespace sorts = __gnu_parallel;
#else
namespace sorts = std;
#endif

namespace bench::sweep::peers {

template <class T>
std::function<void()> sorter(T* sorted_keys, int* sorted_values, const T* keys, const int* values, int n) {
  if (values == nullptr) {
    return [=] {
#pragma omp parallel for
      for (int i = 0; i < n; ++i) sorted_keys[i] = keys[i];
      sorts::sort(sorted_keys, sorted_keys + n);
    };
  }
  struct Pair {
    T key;
    int value;

    bool operator<(const Pair& other) const { return key < other.key; }
  };
  return [=, storage = std::vector<Pair>(static_cast<std::size_t>(n))]() mutable {
    Pair* const pairs = storage.data();
#pragma omp parallel for
    for (int i = 0; i < n; ++i) pairs[i] = {keys[i], values[i]};
    sorts::stable_sort(pairs, pairs + n);
#pragma omp parallel for
    for (int i = 0; i < n; ++i) {
      sorted_keys[i] = pairs[i].key;
      sorted_values[i] = pairs[i].value;
    }
  };
}

template std::function<void()> sorter(float*, int*, const float*, const int*, int);
template std::function<void()> sorter(double*, int*, const double*, const int*, int);
template std::function<void()> sorter(int*, int*, const int*, const int*, int);

}  // namespace bench::sweep::peers
