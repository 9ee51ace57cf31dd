// A tile on the simulated GPU: the CPU's, with each element that a kernel visits watched as an iteration.
#pragma once

#include "weft/kernels/checked/manifest.hpp"
#include "weft/kernels/cpu/tiles.hpp"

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
    tile_.add_product(a, b);
  }

  template <class Visit>
  void for_each(const Visit& visit) {
    tile_.for_each([&](Index i, Index j, T sum) { visit_watched(visit, i, j, sum); });
  }

  template <class Result, class Value>
  void store(const Matrix<Result, true>& result, const Value& value) {
    for_each(Store<Result, Value>{result, value});
  }

  void store(const Update<T>& update) { for_each(update); }

 private:
  template <class Visit>
  [[gnu::noinline]] void visit_watched(const Visit& visit, Index i, Index j, T sum) const {
    as_iteration([&] { visit(i, j, sum); }, i, j, place().batch);
  }

  CpuTile<T, Operand, Serial>& tile_;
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
