#include <weft/study.hpp>

template <class Out, class In>
void twice(const Out& out, const In& in) {
  weft::parallel_for(weft::MDRangePolicy({0, 0}, {in.extent(0), in.extent(1)}),
                     WEFT_LAMBDA(weft::Index i, weft::Index j) { out(i, j) = 2 * in(i, j); });
}

int main() {
  const weft::View<double**> out("out", 200, 200), in("in", 200, 200);
  weft::deep_copy(in, 1.5);
  weft::study::rank_layouts([](const auto& a, const auto& b) { twice(a, b); }, out, in);
}
