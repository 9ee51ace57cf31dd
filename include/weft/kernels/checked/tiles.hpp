// A tile on the simulated GPU: the CPU's, with each element that a kernel visits watched as an iteration.
#pragma once

#include <vector>

#include "weft/kernels/checked/manifest.hpp"
#include "weft/kernels/cpu/tiles.hpp"
#include "weft/view/overlap.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T, class Operand>
class CheckedTile {
 public:
  using memory_space = CheckedSpace;
  static constexpr bool runs_on_cpu = true;

  explicit CheckedTile(CpuTile<T, Operand, Serial>& tile) : tile_(tile) {}

  const TilePlace& place() const { return tile_.place(); }

  template <class A, class B>
  void add_product(const A& a, const B& b) {
    operands_.insert(operands_.end(), {footprint_of(a), footprint_of(b)});
    tile_.add_product(a, b);
  }

  void scale(T factor) { tile_.scale(factor); }

  template <class Visit>
  void for_each(const Visit& visit) {
    tile_.for_each([&](Index i, Index j, T sum) { visit_watched(visit, i, j, sum); });
  }

  template <class Result, class Value>
  void store(const Matrix<Result, true>& result, const Value& value) {
    check_apart(result);
    for_each(Store<Result, Value>{result, value});
  }

  template <class Result>
  void store(const Update<T, Result>& update) {
    check_apart(update.out);
    for_each(update);
  }

 private:
  template <class M>
  static Footprint footprint_of(const M& m) {
    return {m.data, sizeof *m.data, Geometry<2>{{m.rows, m.columns}, {m.row_stride, m.column_stride}}};
  }

  template <class M>
  void check_apart(const M& result) const {
    for (const Footprint& operand : operands_) {
      if (overlap(operand, footprint_of(result)))
        fail(Message() << "a tile stores to a matrix that its product reads",
             "store to another view, and copy that back");
    }
  }

  template <class Visit>
  [[gnu::noinline]] void visit_watched(const Visit& visit, Index i, Index j, T sum) const {
    as_iteration([&] { visit(i, j, sum); }, i, j, place().batch);
  }

  CpuTile<T, Operand, Serial>& tile_;
  std::vector<Footprint> operands_;
};

template <class T, class Operand, class Space, class Body>
void CheckedKernels::tiles(const Space& /*space*/, std::string_view label, const Tiles& shape,
                           const Body& body) {
  watch<3>(label, body, {}, {shape.rows, shape.columns, shape.batches}, true, [&] {
    CpuKernels::tiles<T, Operand>(Serial{}, label, shape, [&body](CpuTile<T, Operand, Serial>& tile) {
      CheckedTile<T, Operand> checked(tile);
      body(checked);
    });
  });
}

}  // namespace WEFT_NAMESPACE::detail
