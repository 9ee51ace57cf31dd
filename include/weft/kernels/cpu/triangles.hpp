// Multiplies or solves with small triangles on a CPU, mostly in the product's micro-kernel.
//
// A sliver of b's columns is transposed so that vectors run along its rows. A complex row becomes two real
// ones, and an element of a the block [re, -im; im, re].
#pragma once

#include "weft/kernels/cpu/micro_kernel.hpp"
#include "weft/kernels/generic/triangles.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T>
struct PackedTriangle {
  static constexpr Index reals = reals_in<T>;
  static constexpr Index pitch = CpuKernels::triangle_rows + 64 / sizeof(Real<T>);
  static constexpr std::size_t bytes = (CpuKernels::triangle_rows + 2) * pitch * sizeof(Real<T>);

  Real<T>* rows;

  // The diagonal, or for a solve its reciprocals, follows the rows.
  T* diagonal() const { return reinterpret_cast<T*>(rows + CpuKernels::triangle_rows * pitch); }

  void pack(const Triangles<T>& job, bool solves) const {
    for (Index first = 0; first < job.a.rows; first += 8) {  // a few columns at a time suit either layout
      for (Index i = first; i < job.a.rows; ++i) {
        for (Index p = first; p < min(first + 8, i); ++p) {
          const T element = job.a.value(i, p);
          Real<T>* const place = rows + (i * pitch + p) * reals;
          place[0] = real(element);
          if constexpr (reals == 2) {
            place[1] = -element.imag();
            place[pitch] = element.imag();
            place[pitch + 1] = element.real();
          }
        }
      }
    }
    for (Index i = 0; !job.unit && i < job.a.rows; ++i)
      diagonal()[i] = solves ? T{1} / job.a.value(i, i) : job.a.value(i, i);
  }
};

// Calls visit(element of b, its place in the transposed sliver) along b's contiguous dimension.
template <Index Width, class T, class Visit>
[[gnu::always_inline]] inline void for_each_transposed(const Matrix<T, true>& b, Real<T>* transposed,
                                                       const Visit& visit) {
  constexpr Index step = Width * reals_in<T>;
  if (b.column_stride == 1) {
    for (Index i = 0; i < b.rows; ++i) {
      prefetch<2, true>(address_of(&b(i, 0), 2 * Width));
      for (Index j = 0; j < b.columns; ++j) visit((&b(i, 0))[j], transposed + i * step + j);
    }
  } else {
    for (Index first = 0; first < b.rows; first += 32) {
      for (Index j = 0; j < b.columns; ++j) {
        for (Index i = first; i < min(first + 32, b.rows); ++i) visit(b(i, j), transposed + i * step + j);
      }
    }
  }
}

// Finishes one row of T. `sums` has its products with the rows before `first`.
template <Index Width, bool Solves, class T, class R = Real<T>>
[[gnu::always_inline]] inline void finish_triangle_row(const PackedTriangle<T>& a, bool unit, Index first,
                                                       Index row, const R* sums, R* __restrict transposed) {
  constexpr Index reals = reals_in<T>;
  R others[std::size_t{reals}][std::size_t{Width}];
  for (Index part = 0; part < reals; ++part) {
    for (Index j = 0; j < Width; ++j) others[part][j] = sums[(row - first + part) * Width + j];
    for (Index p = first; p < row; ++p) {
      const R factor = a.rows[(row + part) * a.pitch + p];
      for (Index j = 0; j < Width; ++j) add_product_to(others[part][j], factor, transposed[p * Width + j]);
    }
    for (Index j = 0; strict_fp && j < Width; ++j) others[part][j] = total_of(others[part][j]);
  }
  R* const own = transposed + row * Width;
  for (Index e = 0; Solves && e < reals * Width; ++e) own[e] -= others[e / Width][e % Width];
  if (!unit) {
    const T factor = a.diagonal()[row / reals];
    for (Index j = 0; j < Width; ++j) {
      if constexpr (reals == 2) {
        const R re = own[j];
        own[j] = factor.real() * re - factor.imag() * own[Width + j];
        own[Width + j] = factor.real() * own[Width + j] + factor.imag() * re;
      } else {
        own[j] *= factor;
      }
    }
  }
  for (Index e = 0; !Solves && e < reals * Width; ++e) own[e] += others[e / Width][e % Width];
}

// `job` is one block, with at most a register tile's height of columns.
template <class Isa, bool Solves, class T>
[[gnu::always_inline]] inline void apply_triangle(const Triangles<T>& shared, const PackedTriangle<T>& a,
                                                  Real<T>* transposed) {
  using R = Real<T>;
  constexpr Index reals = reals_in<T>;
  constexpr Index width = block_height<Isa, R>;
  const Triangles<T> job = shared;
  const Index rows = job.a.rows * reals;
  for (Index e = 0; job.b.columns < width && e < rows * width; ++e) transposed[e] = 0;
  for_each_transposed<width>(job.b, transposed,
                             [alpha = job.alpha](const T& element, R* place) WEFT_DETAIL_INLINED {
                               const T scaled = alpha * element;
                               place[0] = real(scaled);
                               if constexpr (reals == 2) place[width] = scaled.imag();
                             });

  constexpr Index group_rows = CpuKernels::gemm_blocks<Isa>.columns;
  const auto multiply = micro_kernels<R>().multiply[CpuKernels::gemm_blocks<Isa>.vectors - 1];
  alignas(cache_line_bytes) R sums[std::size_t{group_rows * width}];
  const Index groups = ceil_div(rows, group_rows);
  for (Index g = 0; g < groups; ++g) {
    const Index first = (Solves ? g : groups - 1 - g) * group_rows;
    const Index count = min(group_rows, rows - first);
    multiply({first, transposed, width, a.rows + first * a.pitch, 1, a.pitch, count, sums,
              address_of(transposed)});
    for (Index k = 0; k < count; k += reals)
      finish_triangle_row<width, Solves>(a, job.unit, first, first + (Solves ? k : count - reals - k), sums,
                                         transposed);
  }

  for_each_transposed<width>(job.b, transposed, [](T& element, const R* place) WEFT_DETAIL_INLINED {
    if constexpr (reals == 2) {
      element = {place[0], place[width]};
    } else {
      element = place[0];
    }
  });
}

template <class T>
constexpr Index CpuKernels::triangle_size(Index columns) {
  return strict_fp || columns < least_triangle_columns ? GenericKernels::triangle_size<T>(columns)
                                                       : triangle_rows / reals_in<T>;
}

template <bool Solves, class Space, class Job>
void CpuKernels::triangles(const Space& space, std::string_view label, const Job& job) {
  using T = typename Job::value_type;
  using R = Real<T>;
  if (job.b.columns < least_triangle_columns) return GenericKernels::triangles<Solves>(space, label, job);
  const auto apply =
      for_instruction_set<R, void(const Triangles<T>&, const PackedTriangle<T>&, R*)>([]<class Isa>(Isa) {
        return &Isa::template run<apply_triangle<Isa, Solves, T>, const Triangles<T>&,
                                  const PackedTriangle<T>&, R*>;
      });
  const Index size = triangle_size<T>(job.b.columns);
  const Index width = micro_kernels<R>().rows;
  const Index slivers = ceil_div(job.b.columns, width);
  const Index count = slivers * ceil_div(job.a.rows, size);
  const bool parallel =
      count > 1 && job.a.rows * min(job.a.rows, size) * job.b.columns >= CpuKernels::least_parallel_product;
  run_workers(space, label, parallel, job, [&](const Triangles<T>& own, int rank, int threads) {
    const Workspace<HostSpace> triangle(PackedTriangle<T>::bytes);
    const Workspace<HostSpace> transposed(static_cast<std::size_t>(CpuKernels::triangle_rows * width) *
                                          sizeof(R));
    const PackedTriangle<T> packed{triangle.as<R>()};
    const Interval mine = share_of(count, rank, threads);
    for (Index t = mine.begin; t < mine.end; ++t) {
      Triangles<T> part = own.block(t / slivers, size);
      if (t == mine.begin || t % slivers == 0) packed.pack(part, Solves);
      part.b = part.b.columns_in({t % slivers * width, min((t % slivers + 1) * width, part.b.columns)});
      apply(part, packed, transposed.as<R>());
    }
  });
}

}  // namespace WEFT_NAMESPACE::detail
