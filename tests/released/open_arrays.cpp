// Loads the .npy files that weft 0.1 saved, from the folder that is named, and checks every element.
#include <cstdio>
#include <string>
#include <weft/io.hpp>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::string folder = argv[1];
  using Complex = weft::complex<float>;
  const auto rows = weft::load_npy<weft::View<double**, weft::HostSpace>>(folder + "/c_order.npy");
  const auto columns = weft::load_npy<weft::View<Complex**, weft::HostSpace>>(folder + "/fortran_order.npy");
  if (rows.extent(0) != 3 || rows.extent(1) != 4 || columns.extent(0) != 3 || columns.extent(1) != 4) {
    std::puts("The extents are not 3 and 4.");
    return 1;
  }
  int wrong = 0;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 4; ++j) {
      wrong += rows(i, j) == 10 * i + j + 0.25 ? 0 : 1;
      wrong += columns(i, j) == Complex(static_cast<float>(i), static_cast<float>(-j)) ? 0 : 1;
    }
  }
  std::printf("%d elements are wrong\n", wrong);
  return wrong == 0 ? 0 : 1;
}
