// Cholesky's factorisation of a lower triangle, in place, and solves with its factor.
#pragma once

#include "weft/linalg/lower_product.hpp"
#include "weft/linalg/panels.hpp"
#include "weft/linalg/solve_triangles.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Space, class T>
struct CholeskyPanels {
  static constexpr Index panel_work = 0;  // if its leaves take the square alone

  Columns<T> a;
  PanelWidths widths;
  const FactorPanels<Space, T>& panels;
  const ExchangeMemory<Space>& exchange;

  void load(const Space& space, Interval panel) const {
    panels.load(space, "cholesky", panel, Copied::lower);
  }

  void factor(const Space& space, Interval panel) const {
    halve(space, widths.solves_beside ? panels[panel] : panels[panel].rows_in({0, panel.size()}),
          {0, panel.size()});
  }

  Interval prepare(const Space& space, Interval panel) const {
    if (!widths.solves_beside) {  // L₂₁ᵀ = conj(L₁₁)⁻¹ A₂₁ᵀ
      const Columns<T> own = panels[panel];
      Columns<const T> square = own.rows_in({0, panel.size()}).readonly();
      square.conjugated = true;
      run_triangular<true, false>(space, "cholesky", square, true, false, T{1},
                                  own.rows_in({panel.size(), own.rows}).transposed());
    }
    return {panel.end, a.rows};
  }

  void update(const Space& space, Interval panel, Interval rows, Interval columns) const {
    eliminate(space, panels[panel], panel.begin, a, rows, columns);
  }

  void finish(const Space& space, Interval panel) const {
    panels.store(space, "cholesky", panel, Copied::lower);
  }

 private:
  void halve(const Space& space, const Columns<T>& panel, Interval part) const {
    if (part.size() <= widths.leaf) {
      return Kernels<Space>::cholesky_columns(
          space, "cholesky", CholeskyColumns<T>{panel.block({part.begin, panel.rows}, part), exchange.at(0)});
    }
    const Index middle = middle_of(part, widths.leaf);
    halve(space, panel, {part.begin, middle});
    eliminate(space, panel.columns_in({part.begin, middle}), 0, panel, {middle, panel.rows},
              {middle, part.end});
    halve(space, panel, {middle, part.end});
  }

  // The finished columns start at row `top` of m.
  static void eliminate(const Space& space, const Columns<T>& done, Index top, const Columns<T>& m,
                        Interval rows, Interval columns) {
    Columns<const T> mirror = done.rows_in({columns.begin - top, columns.end - top}).readonly();
    mirror.conjugated = true;
    subtract_lower_product(space, "cholesky", done.rows_in({rows.begin - top, rows.end - top}).readonly(),
                           mirror, m.block(rows, columns), columns.begin - rows.begin);
  }
};

// If the matrix is not positive definite, the first diagonal element that is not positive shows where.
template <class Space, class T>
void factor_cholesky(const Space& space, const Columns<T>& a) {
  PanelWidths widths = Kernels<Space>::template panel_widths<T>(Factorization::cholesky, a.rows, a.rows);
  // Panels serve only to bound the copies, and to look ahead.
  if (a.row_stride == 1 && widths.solves_beside) widths.panel = max(a.rows, 1);
  const FactorPanels<Space, T> panels(space, a, widths.panel);
  const ExchangeMemory<Space> exchange(space);
  factor_by_panels(space, "cholesky", CholeskyPanels<Space, T>{a, widths, panels, exchange}, a.rows, a.rows,
                   widths.panel);
}

template <class Space, class T>
void solve_cholesky(const Space& space, const char* label, const Columns<const T>& factor,
                    const Columns<T>& b) {
  with_memory_order(factor,
                    [&](const auto& l) { solve_triangles(space, label, l, false, l.adjoint(), false, b); });
}

}  // namespace WEFT_NAMESPACE::detail
