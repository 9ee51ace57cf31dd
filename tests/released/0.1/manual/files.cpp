#include <iostream>
#include <weft/weft.hpp>

int main() {
  const auto field = weft::rand(weft::Seed{1}, 4, 3);
  weft::save_npy("field.npy", field);  // in Python: numpy.load("field.npy")
  const auto again = weft::load_npy<weft::View<double**, weft::LayoutLeft>>("field.npy");
  std::cout << again << '\n';
  return weft::all(weft::equal(field, again)) ? 0 : 1;
}
