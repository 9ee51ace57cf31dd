// The CPU's innermost loop: a sliver of A times a sliver of B, summed in registers.
#pragma once

#include "weft/base/address.hpp"
#include "weft/base/integer.hpp"
#include "weft/tile/host/vector.hpp"

namespace WEFT_NAMESPACE::detail {

// The steps are free, so the same kernel reads packed slivers and, for small products, the matrices in place.
template <class Real>
struct Slivers {
  Index depth;
  const Real* a;  // whole vectors, a_step apart along the depth
  Index a_step;
  const Real* b;  // `columns` columns, b_stride apart, whose elements are b_step apart
  Index b_step;
  Index b_stride;
  Index columns;
  const Real* earlier;  // sums to add to, or null
  Real* sums;           // a whole register block, column after column
  Address next_b;       // what to fetch into the cache meanwhile
};

template <class Isa, class Real, int Vectors>
[[gnu::always_inline]] inline void multiply_slivers(const Slivers<Real>& job) {
  using S = Simd<Isa, Real>;
  using Vector = typename S::Vector;
  constexpr int columns = Isa::columns;
  Vector sums[std::size_t{columns}][std::size_t{Vectors}];
  const Real* b[std::size_t{columns}];
  unrolled<columns>([&](int j) WEFT_DETAIL_INLINED {
    b[j] = job.b + min(j, job.columns - 1) * job.b_stride;  // a missing column repeats the last
    unrolled<Vectors>([&](int v) WEFT_DETAIL_INLINED { sums[j][v] = Vector{}; });
  });

  Address a = address_of(job.a);  // its last step may leave the matrix
  const Address a_step = address_step<Real>(job.a_step);
  const Index b_step = job.b_step;
  Index at = 0;
  const auto add_one = [&](int /*turn*/) WEFT_DETAIL_INLINED {
    Vector left[std::size_t{Vectors}];
    unrolled<Vectors>([&](int v)
                          WEFT_DETAIL_INLINED { S::load(left[v], pointer_to<Real>(a) + v * S::lanes); });
    unrolled<columns>([&](int j) WEFT_DETAIL_INLINED {
      Vector right;
      S::broadcast(right, b[j][at]);
      unrolled<Vectors>([&](int v) WEFT_DETAIL_INLINED { Isa::multiply_add(sums[j][v], left[v], right); });
    });
    a += a_step;
    at += b_step;
    // Hides their history, or GCC keeps a pointer for each turn and column, and spills them.
    asm("" : "+r"(a), "+r"(at));
  };

  const Real* const old = job.earlier != nullptr ? job.earlier : job.sums;
  Index done = 0;
  for (; done + 4 <= job.depth; done += 4) {
    prefetch<2>(job.next_b + address_step<char>(done * 16));
    prefetch<2>(address_of(old) + address_step<char>(done * 8));
    unrolled<4>(add_one);
  }
  for (; done < job.depth; ++done) add_one(0);

  const Real* const earlier = job.earlier;
  Real* const out = job.sums;
  const auto for_each_sum = [&](const auto& use) WEFT_DETAIL_INLINED {
    unrolled<columns * Vectors>([&](int e) WEFT_DETAIL_INLINED {
      use(sums[e / Vectors][e % Vectors], (e / Vectors * Isa::vectors + e % Vectors) * S::lanes);
    });
  };
  if (earlier != nullptr) {
    for_each_sum([&](Vector& sum, int place) WEFT_DETAIL_INLINED {
      Vector before;
      S::load(before, earlier + place);
      sum += before;
    });
  }
  for_each_sum([&](const Vector& sum, int place) WEFT_DETAIL_INLINED { S::store(out + place, sum); });
}

}  // namespace WEFT_NAMESPACE::detail
