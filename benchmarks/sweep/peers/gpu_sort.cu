// CUB's radix sort.
#include <cub/device/device_radix_sort.cuh>

#include "sweep/data.hpp"
#include "sweep/peers/peers.hpp"
#include "sweep/peers/plain.hpp"

namespace bench::sweep::peers {

// Like weft's side, it copies the input and sorts the copy. An odd number of passes needs one more copy.
template <class T>
std::function<void()> sorter(T* sorted_keys, int* sorted_values, const T* keys, const int* values, int n) {
  const auto copy = [n](auto* to, const auto* from) {
    if (to != from) plain::check(cudaMemcpyAsync(to, from, sizeof(*to) * n, cudaMemcpyDeviceToDevice));
  };
  const auto sort = [=, spare_keys = Data<T>::zeros(n), spare_values = Data<int>::zeros(values ? n : 0)](
                        void* temporary, std::size_t bytes) {
    cub::DoubleBuffer<T> both_keys(sorted_keys, spare_keys.data());
    cub::DoubleBuffer<int> both_values(sorted_values, spare_values.data());
    copy(sorted_keys, keys);
    if (values == nullptr) {
      plain::check(cub::DeviceRadixSort::SortKeys(temporary, bytes, both_keys, n));
    } else {
      copy(sorted_values, values);
      plain::check(cub::DeviceRadixSort::SortPairs(temporary, bytes, both_keys, both_values, n));
      copy(sorted_values, both_values.Current());
    }
    copy(sorted_keys, both_keys.Current());
    return bytes;
  };
  const std::size_t bytes = sort(nullptr, 0);
  return [=, temporary = Data<int>::zeros(static_cast<Index>(bytes / sizeof(int) + 1))] {
    sort(temporary.data(), bytes);
  };
}

template std::function<void()> sorter(float*, int*, const float*, const int*, int);
template std::function<void()> sorter(double*, int*, const double*, const int*, int);
template std::function<void()> sorter(int*, int*, const int*, const int*, int);

}  // namespace bench::sweep::peers
