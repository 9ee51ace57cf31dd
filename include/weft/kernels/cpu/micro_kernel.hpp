// The innermost loop of a packed product on a CPU, and the table of its forms for each instruction set.
#pragma once

#include "weft/kernels/cpu/pack.hpp"
#include "weft/kernels/cpu/tiling.hpp"
#include "weft/kernels/register_tile.hpp"

namespace WEFT_NAMESPACE::detail {

// The steps are free, so the same micro-kernel reads packed slivers and unpacked matrices.
template <class T>
struct Slivers {
  Index depth = 0;
  const T* a = nullptr;  // whole vectors, a_step apart along the depth
  Index a_step = 0;
  const T* b = nullptr;  // `columns` columns, b_stride apart, whose elements are b_step apart
  Index b_step = 0;
  Index b_stride = 0;
  Index columns = 0;
  T* sums = nullptr;           // a whole register tile, column after column
  Address next_b = 0;          // what to fetch into the cache meanwhile
  const T* earlier = nullptr;  // any sums to add to, and their factor
  Real<T> factor = 1;
  // In the fixed order, a chain lasts for several calls. In between it lies here, and there are no `sums`.
  Real<T>* chains = nullptr;
  bool resumes = false;

  // Reads a sliver of B as pack_b lays it out.
  template <class Operand>
  void expect_packed(const CpuOperand<Operand>& layout, Index width) {
    b_step = packs_interleaved(layout) ? width : 1;
    b_stride = packs_interleaved(layout) ? 1 : packed_pitch<T>(depth);
  }
};

// A sliver of A times a sliver of B, summed in registers. A complex product is a real one of twice the rows
// and twice the columns, which gives the four sums of ComplexChains.
template <class Isa, class T, int Vectors>
[[gnu::always_inline]] inline void multiply_slivers(const Slivers<T>& job) {
  using R = Real<T>;
  using V = SimdOf<Isa, R>;
  constexpr int reals = reals_in<T>;
  constexpr int columns = CpuKernels::gemm_blocks<Isa>.columns;
  constexpr Index height = block_height<Isa, R>;
  RegisterTile<V, Vectors, columns> tile;
  const R* b[std::size_t{columns}];  // a missing column repeats the last
  unrolled<columns>([&](int j) WEFT_DETAIL_INLINED {
    const T* const first = job.b + min(j / reals, job.columns - 1) * job.b_stride;
    b[j] = reinterpret_cast<const R*>(first) + (job.depth > 0 ? j % reals : 0);
  });
  R* const chains = job.chains;
  if (has_fixed_order<T> && job.resumes) {
    tile.for_each([&](int v, int j, V& sum)
                      WEFT_DETAIL_INLINED { sum = V::load(chains + j * height + v * V::size()); });
  }

  Address a = address_of(job.a);  // its last step may leave the matrix
  const Address a_step = address_step<T>(job.a_step);
  const Index b_step = job.b_step * reals;
  Index at = 0;
  const auto add_one = [&](int /*copy*/) WEFT_DETAIL_INLINED {
    tile.add_outer_product([&](int v)
                               WEFT_DETAIL_INLINED { return V::load(pointer_to<R>(a) + v * V::size()); },
                           [&](int j) WEFT_DETAIL_INLINED { return V(b[j][at]); });
    a += a_step;
    at += b_step;
    // Hides their history, or GCC keeps a pointer for each copy and column, and spills them.
    asm("" : "+r"(a), "+r"(at));
  };

  const Address old = has_fixed_order<T> && chains != nullptr
                          ? address_of(chains, columns * height)
                          : address_of<T>(job.earlier != nullptr ? job.earlier : job.sums);
  Index done = 0;
  for (; done + 4 <= job.depth; done += 4) {
    prefetch<2>(job.next_b + address_step<char>(done * 16));
    prefetch<2>(old + address_step<char>(done * 8));
    unrolled<4>(add_one);
  }
  for (; done < job.depth; ++done) add_one(0);

  if (has_fixed_order<T> && job.sums == nullptr) {
    return tile.for_each([&](int v, int j, const V& sum)
                             WEFT_DETAIL_INLINED { sum.store(chains + j * height + v * V::size()); });
  }
  const auto for_each_sum = [&](const auto& visit) WEFT_DETAIL_INLINED {
    tile.for_each([&](int v, int j, V& sum) WEFT_DETAIL_INLINED {
      if (j % reals == 0) visit(j / reals * height + v * V::size(), sum);
    });
  };
  if constexpr (reals == 2) {
    const V signs([](int lane) WEFT_DETAIL_INLINED { return lane % 2 == 0 ? -1 : 1; });
    tile.for_each([&](int v, int j, const V& sum) WEFT_DETAIL_INLINED {
      if (j % 2 == 1) tile.sums[j / 2 * 2][v] += permuted<~0, 1>(sum) * signs;
    });
  }
  if (const R* const earlier = reinterpret_cast<const R*>(job.earlier)) {
    const V factor = job.factor;
    for_each_sum([&](Index place, V& sum)
                     WEFT_DETAIL_INLINED { add_product_to(sum, V::load(earlier + place), factor); });
  } else if constexpr (has_fixed_order<T>) {
    for_each_sum([](Index /*place*/, V& sum) WEFT_DETAIL_INLINED { sum += V(); });
  }
  R* const out = reinterpret_cast<R*>(job.sums);
  for_each_sum([&](Index place, const V& sum) WEFT_DETAIL_INLINED { sum.store(out + place); });
}

// All that depends on the instruction set, so that the loops around it are compiled once.
template <class T, class Operand>
struct MicroKernels : RegisterShape {
  GemmBlocks blocks;
  void (*pack_a)(const CpuOperand<Operand>&, T*);
  void (*pack_b)(const CpuOperand<Operand>&, T*);
  void (*multiply[4])(const Slivers<T>&);  // for 1, 2, ... vectors of rows

  template <class Isa, int... V>
  static constexpr MicroKernels of(std::integer_sequence<int, V...> /*vectors*/) {
    return {{lanes_of<Isa, T>, block_height<Isa, T>, block_width<Isa, T>},
            CpuKernels::gemm_blocks<Isa>,
            Isa::template run<detail::pack_a<Isa, T, Operand>, const CpuOperand<Operand>&, T*>,
            Isa::template run<detail::pack_b<Isa, T, Operand>, const CpuOperand<Operand>&, T*>,
            {Isa::template run<multiply_slivers<Isa, T, V + 1>, const Slivers<T>&>...}};
  }
};

template <class T, class Operand = T>
const MicroKernels<T, Operand>& micro_kernels() {
  return *for_instruction_set<Real<T>, const MicroKernels<T, Operand>>([]<class Isa>(Isa) {
    static constexpr auto kernels = MicroKernels<T, Operand>::template of<Isa>(
        std::make_integer_sequence<int, CpuKernels::gemm_blocks<Isa>.vectors>{});
    return &kernels;
  });
}

}  // namespace WEFT_NAMESPACE::detail
