// Hands a block of finished sums to a tile kernel's function, in the vectors of the instruction set in use.
#pragma once

#include "weft/kernels/cpu/common.hpp"
#include "weft/kernels/update.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Result, class Value>
struct Store {
  Matrix<Result, true> result;
  CopyIfCheap<Value> value;

  template <class T>
  [[gnu::always_inline]] void operator()(Index i, Index j, T sum) const {
    result(i, j) = static_cast<Result>(value(i, j, sum));
  }
};

// Visits as many of a block's rows as fill whole vectors, if that is any faster, and returns their number.
template <class V, class Visit, class T>
[[gnu::always_inline]] inline Index visit_vectors(const Visit& /*visit*/, Interval /*rows*/,
                                                  Interval /*columns*/, const T* /*sums*/, Index /*pitch*/) {
  return 0;
}

// All of a vector's values are computed before any is stored, so the compiler need not test for overlap.
template <class V, class Value, class T>
[[gnu::always_inline]] inline Index visit_vectors(const Store<T, Value>& store, Interval rows,
                                                  Interval columns, const T* sums, Index pitch) {
  constexpr Index lanes = V::size();
  const Index whole = rows.size() & -lanes;
  if (store.result.row_stride != 1 || whole <= 0) return 0;
  for (Index j = columns.begin; j < columns.end; ++j, sums += pitch) {
    T* const column = store.result.data + rows.begin + j * store.result.column_stride;
    for (Index r = 0; r < whole; r += lanes) {
      T values[std::size_t{lanes}];
      V::load(sums + r).store(values);
      WEFT_DETAIL_KEEP_LOOP
      for (Index l = 0; l < lanes; ++l)
        values[l] = static_cast<T>(store.value(rows.begin + r + l, j, T{values[l]}));
      V::load(values).store(column + r);
    }
  }
  return whole;
}

template <class V, std::floating_point T>
[[gnu::always_inline]] inline Index visit_vectors(const Update<T>& update, Interval rows, Interval columns,
                                                  const T* sums, Index pitch) {
  constexpr Index lanes = V::size();
  const Index whole = rows.size() & -lanes;
  // Only these factors round the same whichever product the compiler fuses.
  if (update.out.row_stride != 1 || std::abs(update.alpha) != 1 || update.beta != 1) return 0;
  const V alpha = update.alpha;
  for (Index r = 0; r < whole; r += lanes) {
    T* const to = update.out.data + rows.begin + r + columns.begin * update.out.column_stride;
    for (Index j = 0; j < columns.size(); ++j) {
      T* const own = to + j * update.out.column_stride;
      (alpha * V::load(sums + j * pitch + r) + V::load(own)).store(own);
    }
  }
  return whole;
}

template <class Isa, class T, class Visit>
[[gnu::always_inline, gnu::flatten]] inline void visit_block(const void* shared, Interval rows,
                                                             Interval columns, const T* __restrict sums,
                                                             Index pitch) {
  CopyIfCheap<Visit> visit = *static_cast<const Visit*>(shared);
  const Index done = visit_vectors<SimdOf<Isa, T>>(visit, rows, columns, sums, pitch);
  if (done == rows.size()) return;
  for (Index j = columns.begin; j < columns.end; ++j, sums += pitch) {
    for (Index r = done; r < rows.size(); ++r) visit(rows.begin + r, j, sums[r]);
  }
}

// A function of (i, j, sum) with its type forgotten, so that the loops around it are compiled once.
template <class T>
class BlockVisitor {
 public:
  BlockVisitor() = default;

  template <class Visit>
  explicit BlockVisitor(const Visit* visit)
      : call_(for_instruction_set<Real<T>, Call>([]<class Isa>(Isa) {
          return &Isa::template run<visit_block<Isa, T, Visit>, const void*, Interval, Interval, const T*,
                                    Index>;
        })),
        visit_(visit) {}

  template <class Visit>
  BlockVisitor(const Visit* visit, const Matrix<T, true>& result) : BlockVisitor(visit) {
    if (result.row_stride == 1) result_ = result;
  }

  // Starts to fetch the part of the result that a block will update. A shallow product would wait for it.
  [[gnu::always_inline]] void expect(Interval rows, Interval columns) const {
    if (result_.data == nullptr) return;
    const Address last = address_step<T>(rows.size() - 1);
    for (Index j = columns.begin; j < columns.end; ++j) {
      const Address first = result_.address(rows.begin, j);
      for (Address line = 0; line < last; line += cache_line_bytes) prefetch<3>(first + line);
      prefetch<3>(first + last);
    }
  }

  explicit operator bool() const { return call_ != nullptr; }

  // The columns of `sums` are `pitch` apart.
  void operator()(Interval rows, Interval columns, const T* sums, Index pitch) const {
    call_(visit_, rows, columns, sums, pitch);
  }

 private:
  using Call = void(const void* visit, Interval rows, Interval columns, const T* sums, Index pitch);

  Call* call_ = nullptr;
  const void* visit_ = nullptr;
  Matrix<T, true> result_;
};

}  // namespace WEFT_NAMESPACE::detail
