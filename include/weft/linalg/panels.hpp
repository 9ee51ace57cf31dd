// The outer loop of LU, Cholesky and QR: factor a panel, update the rest, and look ahead where that pays.
#pragma once

#include "weft/blas/triangular.hpp"
#include "weft/kernels/factorizations.hpp"
#include "weft/linalg/operands.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Space>
class ExchangeMemory {
 public:
  explicit ExchangeMemory(const Space& space) : workspace_(space, Kernels<Space>::exchange_bytes) {
    if (Kernels<Space>::exchange_bytes > 0) zero_bytes(space, at(0).memory, Kernels<Space>::exchange_bytes);
  }

  BlockExchange at(Index first_column) const { return {workspace_.template as<char>(), first_column}; }

 private:
  Workspace<typename Space::memory_space> workspace_;
};

// A matrix's panels, from their diagonal down, with contiguous columns. If the matrix has none, they are
// copies, of which two neighbours can be in use at once.
template <class Space, class T>
class FactorPanels {
 public:
  FactorPanels(const Space& space, const Columns<T>& a, Index width)
      : a_(a), width_(width), copies_(space, a.rows + 8, are_copies() ? min(2 * width, a.columns) : 0) {}

  bool are_copies() const { return a_.row_stride != 1; }
  Columns<T> in_matrix(Interval panel) const { return a_.block({panel.begin, a_.rows}, panel); }

  Columns<T> operator[](Interval panel) const {
    if (!are_copies()) return in_matrix(panel);
    const Index first = panel.begin % (2 * width_);
    return copies_.matrix().block({0, a_.rows - panel.begin}, {first, first + panel.size()});
  }

  void load(const Space& space, const char* label, Interval panel, Copied part = Copied::whole) const {
    if (are_copies()) copy_part(space, label, (*this)[panel], in_matrix(panel).readonly(), part);
  }

  void store(const Space& space, const char* label, Interval panel, Copied part = Copied::whole) const {
    if (are_copies()) copy_part(space, label, in_matrix(panel), (*this)[panel].readonly(), part);
  }

 private:
  Columns<T> a_;
  Index width_;
  ScratchMatrix<Space, T> copies_;
};

// Where a part of a panel is cut in two.
inline Index middle_of(Interval part, Index leaf) { return part.begin + round_up(part.size() / 2, leaf); }

// A Method has these steps, each with an instance and a panel:
//   load     copies the panel, if need be;
//   factor   works on the panel's own columns alone;
//   prepare  does what needs whole columns of the rest, and returns the rows that are left to update;
//   update   takes one block of those;
//   finish   comes when nothing reads the panel any more.
// Its `panel_work` is the operations for each element of a panel, in units of its width.
template <class Space, class Method>
void factor_by_panels(const Space& space, const char* label, const Method& method, Index rows, Index columns,
                      Index width) {
  const Index steps = min(rows, columns);
  Interval panel{0, min(width, steps)};
  const auto load_and_factor = [&](Interval own) {
    if (own.size() == 0) return;
    method.load(space, own);
    method.factor(space, own);
  };
  load_and_factor(panel);
  while (panel.size() > 0) {
    const Interval next{panel.end, min(panel.end + width, steps)};
    const Interval open_rows = method.prepare(space, panel);
    if (next.size() > 0 &&
        Kernels<Space>::looks_ahead(space, columns - next.end, Method::panel_work * width)) {
      method.update(space, panel, open_rows, next);
      method.load(space, next);
      Kernels<Space>::update_in_blocks(
          space, label, BlockUpdate{open_rows, {next.end, columns}, width},
          [&](const Space& own, Interval i, Interval j) { method.update(own, panel, i, j); },
          [&](const Space& own) { method.factor(own, next); });
    } else {
      method.update(space, panel, open_rows, {panel.end, columns});
      load_and_factor(next);
    }
    method.finish(space, panel);
    panel = next;
  }
}

}  // namespace WEFT_NAMESPACE::detail
