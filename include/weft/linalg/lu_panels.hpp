// LU with partial pivoting, in place, and solves with its factors.
#pragma once

#include "weft/linalg/panels.hpp"
#include "weft/linalg/solve_triangles.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Space, class T, bool Left>
struct LuPanels {
  static constexpr Index panel_work = 1;

  Matrix<T, Left> a;
  Index* pivots;
  PanelWidths widths;
  const FactorPanels<Space, T>& panels;
  const ExchangeMemory<Space>& exchange;

  void load(const Space& space, Interval panel) const { panels.load(space, "lu", panel); }

  void factor(const Space& space, Interval panel) const {
    halve(space, {panels[panel],
                  {0, panel.size()},
                  pivots + panel.begin,
                  panel.begin,
                  exchange.at(panel.begin),
                  widths.solves_beside});
  }

  Interval prepare(const Space& space, Interval panel) const {
    panels.store(space, "lu", panel);
    Kernels<Space>::interchange_rows(
        space, "lu", Interchanges<T>{a.template with_layout<true>(), pivots, panel, panel, false});
    solve_beside(space, a, panel, {panel.end, a.columns});
    return {panel.end, a.rows};
  }

  void update(const Space& space, Interval panel, Interval rows, Interval columns) const {
    eliminate(space, a, panel, rows, columns);
  }

  void finish(const Space& /*space*/, Interval /*panel*/) const {}

 private:
  void halve(const Space& space, const LuColumns<T>& job) const {
    LuColumns<T> first = job;
    LuColumns<T> rest = job;
    while (rest.columns.size() > widths.leaf) {
      const Index middle =
          job.solves_beside ? rest.columns.begin + widths.leaf : middle_of(rest.columns, widths.leaf);
      first.columns = {std::exchange(rest.columns.begin, middle), middle};
      halve(space, first);
      if (!job.solves_beside) solve_beside(space, job.panel, first.columns, rest.columns);
      eliminate(space, job.panel, first.columns, {middle, job.panel.rows}, rest.columns);
    }
    Kernels<Space>::lu_columns(space, "lu", rest);
  }

  template <class M>
  static void solve_beside(const Space& space, const M& m, Interval done, Interval columns) {
    run_triangular<true, false>(space, "lu", m.block(done, done).readonly(), true, true, T{1},
                                m.block(done, columns));
  }

  template <class M>
  static void eliminate(const Space& space, const M& m, Interval done, Interval rows, Interval columns) {
    multiply_matrices(space, "lu", T{-1}, m.block(rows, done).readonly(), m.block(done, columns).readonly(),
                      T{1}, m.block(rows, columns));
  }
};

// `a` may have any shape. It goes on past a pivot of zero, as LAPACK does.
template <class Space, class T, bool Left>
void factor_lu(const Space& space, const Matrix<T, Left>& a, Index* pivots) {
  PanelWidths widths = Kernels<Space>::template panel_widths<T>(Factorization::lu, a.rows, a.columns);
  if (a.row_stride == 1 && widths.solves_beside && a.columns <= Kernels<Space>::widest_single_lu_panel)
    widths.panel = max(a.columns, 1);
  const FactorPanels<Space, T> panels(space, a.template with_layout<true>(), widths.panel);
  const ExchangeMemory<Space> exchange(space);
  factor_by_panels(space, "lu", LuPanels<Space, T, Left>{a, pivots, widths, panels, exchange}, a.rows,
                   a.columns, widths.panel);
}

// b = A⁻¹ b. If `transposed`, it is b = A⁻ᵀ b, or A⁻ᴴ b with conjugated factors.
template <class Space, class T>
void solve_lu(const Space& space, const char* label, const Columns<const T>& factors, const Index* pivots,
              bool transposed, const Columns<T>& b) {
  const Interchanges<T> swaps{b, pivots, {0, b.rows}, {}, transposed};
  if (!transposed) Kernels<Space>::interchange_rows(space, label, swaps);
  with_memory_order(transposed ? transposed_columns(factors) : factors, [&](const auto& both) {
    solve_triangles(space, label, both, !transposed, both, transposed, b);
  });
  if (transposed) Kernels<Space>::interchange_rows(space, label, swaps);
}

}  // namespace WEFT_NAMESPACE::detail
