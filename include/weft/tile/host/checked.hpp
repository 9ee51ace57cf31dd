// A tile on the simulated GPU: the CPU's, with each element that a kernel visits watched as an iteration.
#pragma once

#include "weft/tile/host/tile.hpp"

#ifdef WEFT_BACKEND_CHECKED
#include "weft/backend/checked/loops.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T>
class CheckedTile : public HostTile<T, Serial> {
  using Base = HostTile<T, Serial>;

 public:
  using memory_space = CheckedSpace;

  explicit CheckedTile(const Base& tile) : Base(tile) {}

  template <class Visit>
  void for_each(const Visit& visit) {
    Base::for_each([&](Index i, Index j, T sum) { visit_watched(visit, i, j, sum); });
  }

  template <bool Left, class Value>
  void store(const Matrix<T, Left>& result, const Value& value) {
    for_each(Store<T, Value>{result.template with_layout<true>(), value});
  }

 private:
  template <class Visit>
  [[gnu::noinline]] void visit_watched(const Visit& visit, Index i, Index j, T sum) const {
    as_iteration([&] { visit(i, j, sum); }, i, j, Base::place().batch);
  }
};

template <class T, class Body>
void launch_tiles(const Checked& /*space*/, std::string_view label, const Tiles& tiles, const Body& body) {
  watch<3>(label, body, {}, {tiles.rows, tiles.columns, tiles.batches}, true, [&] {
    launch_tiles<T>(Serial{}, label, tiles, [body](HostTile<T, Serial>& tile) {
      CheckedTile<T> checked(tile);
      body(checked);
    });
  });
}

}  // namespace WEFT_NAMESPACE::detail
#endif
