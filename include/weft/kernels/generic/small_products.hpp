// Many products that are each too small for a tile: the portable form.
#pragma once

#include "weft/backend/backend.hpp"
#include "weft/kernels/generic/manifest.hpp"
#include "weft/kernels/matrix.hpp"
#include "weft/kernels/register_tile.hpp"

namespace WEFT_NAMESPACE::detail {

// Sums one block of a product in registers, and calls visit(i, j, sum) for it. The block's rows and columns
// are a fixed distance apart, so that neighbouring threads can take neighbouring elements.
template <class T, int Rows, int Columns, class I, class A, class B, class Visit>
WEFT_FORCE_INLINE void multiply_in_registers(const Array<I, 2>& first, const Array<I, 2>& apart,
                                             const Array<I, 2>& end, I depth, const A& a, const B& b,
                                             const Visit& visit) {
  I row[std::size_t{Rows}];
  I column[std::size_t{Columns}];
  WEFT_UNROLL
  for (int r = 0; r < Rows; ++r)
    row[r] = first[0] + r * apart[0] < end[0] ? first[0] + r * apart[0] : first[0];
  WEFT_UNROLL
  for (int c = 0; c < Columns; ++c)
    column[c] = first[1] + c * apart[1] < end[1] ? first[1] + c * apart[1] : first[1];
  const auto sum_terms = [&](I begin, I last) WEFT_DETAIL_INLINED {
    RegisterTile<Chain<T>, Rows, Columns> chains;
    WEFT_UNROLL_BY(2)
    for (I p = begin; p < last; ++p) {
      chains.template add_outer_product<Held::columns>(
          [&](int r) WEFT_DETAIL_INLINED { return a(row[r], p); },
          [&](int c) WEFT_DETAIL_INLINED { return b(p, column[c]); });
    }
    return chains;
  };
  RegisterTile<T, Rows, Columns> tile;
  if constexpr (has_fixed_order<T>) {
    for (Index p = 0; p < depth; p += product_segment) {
      sum_terms(static_cast<I>(p), static_cast<I>(min(p + product_segment, depth)))
          .for_each([&](int r, int c, const Chain<T>& chain)
                        WEFT_DETAIL_INLINED { tile.sums[c][r] += static_cast<T>(chain); });
    }
  } else {
    tile = sum_terms(0, depth);
  }
  WEFT_UNROLL
  for (int e = 0; e < Rows * Columns; ++e) {
    const int r = e / Columns;
    const int c = e % Columns;
    if (first[0] + r * apart[0] < end[0] && first[1] + c * apart[1] < end[1])
      visit(row[r], column[c], tile.sums[c][r]);
  }
}

// out = alpha a b + beta out for each batch. out is not read if beta is zero.
template <class T>
struct SmallProducts {
  using value_type = T;

  T alpha;
  Matrix<const T, true> a;
  Matrix<const T, true> b;
  T beta;
  Matrix<T, true> out;
  Batches batches;

  WEFT_FORCE_INLINE SmallProducts one(Index batch) const {
    return {alpha, a.moved_by(batch * batches.a_step),     b.moved_by(batch * batches.b_step),
            beta,  out.moved_by(batch * batches.out_step), {}};
  }

  WEFT_FORCE_INLINE SmallProducts columns_in(Interval part) const {
    return {alpha, a, b.columns_in(part), beta, out.columns_in(part), batches};
  }

  WEFT_FORCE_INLINE T updated(T chain, const T* old) const {
    const T sum = total_of(chain);
    return static_cast<T>(beta == T{0} ? alpha * sum : alpha * sum + beta * *old);
  }

  WEFT_FORCE_INLINE void finish(Index i, Index j, T sum) const { out(i, j) = updated(sum, &out(i, j)); }

  WEFT_FORCE_INLINE SmallProducts transposed() const {
    return {alpha, b.transposed().template with_layout<true>(),   a.transposed().template with_layout<true>(),
            beta,  out.transposed().template with_layout<true>(), batches.transposed()};
  }

  // The same products, transposed if that makes the results lean left.
  WEFT_FORCE_INLINE SmallProducts along_result() const { return out.leans_left() ? *this : transposed(); }

  // Whether a kernel may keep each sum in one chain.
  WEFT_FORCE_INLINE bool has_one_segment() const {
    return !has_fixed_order<T> || a.columns <= product_segment;
  }

  double work() const {
    return static_cast<double>(batches.count * a.rows * b.columns) * static_cast<double>(a.columns);
  }
};

template <class T, class A, class B, class Out>
WEFT_FORCE_INLINE SmallProducts<T> make_small_products(T alpha, const A& a, const B& b, T beta,
                                                       const Out& out, const Batches& batches = {}) {
  return SmallProducts<T>{alpha, a.template with_layout<true>(),   b.template with_layout<true>(),
                          beta,  out.template with_layout<true>(), batches}
      .along_result();
}

// Neighbouring iterations take one block of neighbouring batches, which suits a contiguous batch index. The
// other blocks of those batches follow at once, while their operands are in the cache.
template <class T>
struct RegisterProducts {
  static constexpr int together = 32;
  static constexpr int rows = 4;
  static constexpr int columns = 4;

  SmallProducts<T> all;
  Index down;
  Index across;

  WEFT_FUNCTION void operator()(Index iteration) const {
    const Index block = iteration / together % (down * across);
    const Index batch = iteration / together / (down * across) * together + iteration % together;
    if (batch >= all.batches.count) return;
    const SmallProducts<T> job = all.one(batch);
    multiply_in_registers<T, rows, columns, Index>(
        {block % down * rows, block / down * columns}, {1, 1}, {job.a.rows, job.b.columns}, job.a.columns,
        [&](Index i, Index p) { return job.a.value(i, p); },
        [&](Index p, Index j) { return job.b.value(p, j); },
        [&](Index i, Index j, T sum) { job.finish(i, j, sum); });
  }
};

template <class Space, class Job>
void GenericKernels::small_products(const Space& space, std::string_view label, const Job& job) {
  using Kernel = RegisterProducts<typename Job::value_type>;
  const Kernel kernel{job, ceil_div(job.a.rows, Kernel::rows), ceil_div(job.b.columns, Kernel::columns)};
  const Index count = round_up(job.batches.count, Kernel::together) * kernel.down * kernel.across;
  launch_range(space, label, Range{0, count, 256}, kernel);
}

}  // namespace WEFT_NAMESPACE::detail
