// The QR factorisation by Householder reflections, in place.
#pragma once

#include "weft/linalg/householder.hpp"
#include "weft/linalg/panels.hpp"

namespace WEFT_NAMESPACE::detail {

// While a panel is in use it holds V with its ones and zeros, and its triangle of R waits in `r`.
template <class Space, class T, bool Left>
struct QrPanels {
  static constexpr Index panel_work = 2;

  Matrix<T, Left> a;
  Columns<T> gram;
  PanelWidths widths;
  Columns<T> r;  // with room for two neighbours
  Columns<T> weights;
  const FactorPanels<Space, T>& panels;
  const ExchangeMemory<Space>& exchange;

  void load(const Space& space, Interval panel) const { panels.load(space, "qr", panel); }

  void factor(const Space& space, Interval panel) const {
    halve(space, {panels[panel], {0, panel.size()}, r_of(panel), gram_of(panel), exchange.at(panel.begin)});
  }

  Interval prepare(const Space& space, Interval panel) const {
    const Interval rest{panel.end, a.columns};
    find_weights(space, "qr", panels[panel].readonly(), gram_of(panel).readonly(), true,
                 a.block({panel.begin, a.rows}, rest).readonly(), weights.block({0, panel.size()}, rest));
    return {panel.begin, a.rows};
  }

  void update(const Space& space, Interval panel, Interval rows, Interval columns) const {
    multiply_matrices(space, "qr", T{-1},
                      panels[panel].rows_in({rows.begin - panel.begin, rows.end - panel.begin}).readonly(),
                      weights.block({0, panel.size()}, columns).readonly(), T{1}, a.block(rows, columns));
  }

  void finish(const Space& space, Interval panel) const {
    copy_part(space, "qr", transposed_columns(panels[panel].rows_in({0, panel.size()})),
              transposed_columns(r_of(panel).readonly()), Copied::lower);
    panels.store(space, "qr", panel);
  }

 private:
  Columns<T> gram_of(Interval panel) const { return gram.block({0, panel.size()}, panel); }

  Columns<T> r_of(Interval panel) const {
    const Index first = panel.begin % (2 * widths.panel);
    return r.block({0, panel.size()}, {first, first + panel.size()});
  }

  void halve(const Space& space, const QrColumns<T>& job) const {
    if (job.columns.size() <= widths.leaf) return Kernels<Space>::qr_columns(space, "qr", job);
    QrColumns<T> first = job;
    QrColumns<T> second = job;
    first.columns.end = second.columns.begin = middle_of(job.columns, widths.leaf);
    halve(space, first);
    const Columns<T> lower = job.panel.rows_in({job.columns.begin, job.panel.rows});
    reflect_block(space, "qr", lower.columns_in(first.columns).readonly(),
                  job.gram.block(first.columns, first.columns).readonly(), true,
                  lower.columns_in(second.columns));
    halve(space, second);
    const Columns<const T> v = job.panel.rows_in({second.columns.begin, job.panel.rows}).readonly();
    multiply_matrices(space, "qr", T{1}, v.columns_in(second.columns).adjoint(), v.columns_in(first.columns),
                      T{0}, job.gram.block(second.columns, first.columns));
  }
};

// The rows that the Gram matrices of such a factorisation need, for each of its reflectors.
template <class T, class Space>
Index qr_gram_rows(Index rows, Index columns) {
  return max(min(Kernels<Space>::template panel_widths<T>(Factorization::qr, rows, columns).panel,
                 min(rows, columns)),
             1);
}

// Leaves R in the upper triangle, and the reflectors below it. No square of an element may overflow.
template <class Space, class T, bool Left>
void factor_qr(const Space& space, const Matrix<T, Left>& a, const Columns<T>& gram) {
  const PanelWidths widths{
      gram.rows, Kernels<Space>::template panel_widths<T>(Factorization::qr, a.rows, a.columns).leaf};
  const FactorPanels<Space, T> panels(space, a.template with_layout<true>(), widths.panel);
  const ExchangeMemory<Space> exchange(space);
  const ScratchMatrix<Space, T> r(space, widths.panel, 2 * widths.panel);
  const ScratchMatrix<Space, T> weights(space, widths.panel, a.columns);
  factor_by_panels(space, "qr",
                   QrPanels<Space, T, Left>{a, gram, widths, r.matrix(), weights.matrix(), panels, exchange},
                   a.rows, a.columns, widths.panel);
}

}  // namespace WEFT_NAMESPACE::detail
