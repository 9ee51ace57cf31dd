#include <cstdio>
#include <weft/tile.hpp>

struct Layer {
  weft::View<float**> weights, in, out;
  weft::View<float*> bias;

  WEFT_FUNCTION void operator()(weft::AnyTile auto& tile) const {
    tile.add_product(weights, in);
    tile.store(out, [&](weft::Index i, weft::Index, float sum) { return sum + bias(i) > 0 ? sum + bias(i) : 0; });
  }
};

int main() {
  using Matrix = weft::View<float**>;
  const Layer layer{Matrix("weights", 30, 50), Matrix("in", 50, 70), Matrix("out", 30, 70), weft::View<float*>("bias", 30)};
  weft::deep_copy(layer.weights, 0.5F);
  weft::deep_copy(layer.in, 2.0F);
  weft::parallel_for("layer", weft::TilePolicy<float>(30, 70, 50), layer);
  std::printf("%g\n", weft::create_mirror_view_and_copy(weft::HostSpace{}, layer.out)(29, 69));
}
