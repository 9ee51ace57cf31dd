// The tile interface: matrix products at the hardware's speed, inside kernels that are written once.
//
// Beside the contract of backend/backend.hpp, a back end supplies these in weft::detail:
//
//   launch_tiles<T>(space, label, Tiles, body)     body(tile); a tile has place, add_product, for_each, store
//   launch_gemv(space, label, a, x, parts, visit)  the same for a result of one column
//   gemm_split_k(space, Tiles)                 into how many parts a long sum should be cut
//   gemv_split_k(space, a)
//
// It may also override the generic kernels of tile/packet.hpp, triangles.hpp and small_products.hpp.
#pragma once

#include "weft/core.hpp"
#include "weft/tile/policy.hpp"
