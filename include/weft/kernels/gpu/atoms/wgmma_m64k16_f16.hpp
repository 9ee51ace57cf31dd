// The tensor instruction of sm_90a for half and bfloat16. Four warps issue it together, it reads both
// operands from shared memory, and it runs while they go on.
#pragma once

#include "weft/backend/gpu/gpu.hpp"
#include "weft/base/half.hpp"
#include "weft/kernels/gpu/atoms/atom.hpp"

#define WEFT_DETAIL_FIRST_SUMS                                       \
  "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,"           \
  "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31," \
  "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47," \
  "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define WEFT_DETAIL_LATER_SUMS                                                   \
  "%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,"             \
  "%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95,"             \
  "%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111," \
  "%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
#define WEFT_DETAIL_4_SUMS(e) "+f"(d[e]), "+f"(d[(e) + 1]), "+f"(d[(e) + 2]), "+f"(d[(e) + 3])
#define WEFT_DETAIL_16_SUMS(e)                                                     \
  WEFT_DETAIL_4_SUMS(e), WEFT_DETAIL_4_SUMS((e) + 4), WEFT_DETAIL_4_SUMS((e) + 8), \
      WEFT_DETAIL_4_SUMS((e) + 12)
#define WEFT_DETAIL_64_SUMS(e)                                                          \
  WEFT_DETAIL_16_SUMS(e), WEFT_DETAIL_16_SUMS((e) + 16), WEFT_DETAIL_16_SUMS((e) + 32), \
      WEFT_DETAIL_16_SUMS((e) + 48)
#define WEFT_DETAIL_WGMMA(types)                                                                  \
  if constexpr (Columns == 128) {                                                                 \
    asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32." types " {" WEFT_DETAIL_FIRST_SUMS \
                 "}, %64, %65, %66, 1, 1, %67, %68;"                                              \
                 : WEFT_DETAIL_64_SUMS(0)                                                         \
                 : "l"(a), "l"(b), "n"(int{Adds}), "n"(int{ALeft}), "n"(int{BLeft}));             \
  } else {                                                                                        \
    asm volatile("wgmma.mma_async.sync.aligned.m64n256k16.f32." types " {" WEFT_DETAIL_FIRST_SUMS \
                 "," WEFT_DETAIL_LATER_SUMS "}, %128, %129, %130, 1, 1, %131, %132;"              \
                 : WEFT_DETAIL_64_SUMS(0), WEFT_DETAIL_64_SUMS(64)                                \
                 : "l"(a), "l"(b), "n"(int{Adds}), "n"(int{ALeft}), "n"(int{BLeft}));             \
  }

namespace WEFT_NAMESPACE::detail {

// Both operands are outer × depth, in the tensor copy engine's boxes, which follow each other along the outer
// index. A box's lines run along that index if the operand is Left.
template <ShortReal Operand, int Columns>
  requires(Columns == 128 || Columns == 256)
struct WgmmaM64K16F16 {
  using A = Operand;
  using B = Operand;
  using C = float;
  using D = float;
  static constexpr int rows = 64, columns = Columns, depth = 16, lanes = 128;
  static constexpr int c_count = rows * columns / lanes;

  WEFT_FUNCTION static constexpr AtomPlace c_place(int lane, int e) {
    return {lane / 32 * 16 + lane % 32 / 4 + e / 2 % 2 * 8, lane % 4 * 2 + e % 2 + e / 4 * 8};
  }

  // Starts the instructions for the whole depth of a box, as one group. Unless they Add, they replace d.
  template <bool ALeft, bool BLeft, bool Adds>
  static WEFT_DEVICE void start_boxes(D (&d)[c_count], SharedAddress a, SharedAddress b) {
    pin(d);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    start<ALeft, BLeft, Adds>(d, describe<ALeft>(a, 0), describe<BLeft>(b, 0));
    WEFT_UNROLL
    for (int p = depth; p < Gpu::TensorCopy::box_edge; p += depth)
      start<ALeft, BLeft, true>(d, describe<ALeft>(a, p), describe<BLeft>(b, p));
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  }

  // Waits for this warp's groups, but for the latest Pending. Only after the last may d be read.
  template <int Pending>
  static WEFT_DEVICE void wait(D (&d)[c_count]) {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
    pin(d);
  }

 private:
  // Keeps the compiler from moving a use of d across this point.
  static WEFT_DEVICE void pin(D (&d)[c_count]) {
    WEFT_UNROLL
    for (int e = 0; e < c_count; ++e) asm volatile("" : "+f"(d[e])::"memory");
  }

  // The fields are the address, the step between boxes and that between groups of 8 lines, all in units of 16
  // bytes, and the kind of permutation.
  template <bool Left>
  static WEFT_DEVICE std::uint64_t describe(SharedAddress box, int first_depth) {
    constexpr std::uint64_t fixed = std::uint64_t{Gpu::TensorCopy::box_bytes / 16} << 16 |
                                    std::uint64_t{1024 / 16} << 32 | std::uint64_t{1} << 62;
    return fixed | ((box & 0x3ffffU) / 16 + static_cast<unsigned>(first_depth * (Left ? 128 : 2) / 16));
  }

  template <bool ALeft, bool BLeft, bool Adds>
  static WEFT_DEVICE void start(D (&d)[c_count], std::uint64_t a, std::uint64_t b) {
    if constexpr (std::is_same_v<Operand, half>) {
      WEFT_DETAIL_WGMMA("f16.f16")
    } else {
      WEFT_DETAIL_WGMMA("bf16.bf16")
    }
  }
};

}  // namespace WEFT_NAMESPACE::detail

#undef WEFT_DETAIL_WGMMA
#undef WEFT_DETAIL_64_SUMS
#undef WEFT_DETAIL_16_SUMS
#undef WEFT_DETAIL_4_SUMS
#undef WEFT_DETAIL_LATER_SUMS
#undef WEFT_DETAIL_FIRST_SUMS
