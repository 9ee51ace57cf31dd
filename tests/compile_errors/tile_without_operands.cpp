// error: weft: add_product takes two matrices.*Operands<U>
#include <weft/tile.hpp>

struct Square {
  weft::View<weft::half**> a;

  WEFT_FUNCTION void operator()(weft::AnyTile auto& tile) const { tile.add_product(a, a); }
};

void run(const Square& kernel) { weft::parallel_for(weft::TilePolicy<float>(4, 4, 4), kernel); }
