// What indexing through a View, or through a subview made in each iteration, costs over a raw pointer.
#include "sections.hpp"
#include "support/data.hpp"
#include "support/report.hpp"

namespace bench {
namespace {

using Vector = weft::View<double*>;
using Matrix = weft::View<double**>;

// The offset of (i, j) in a Matrix, as a user would write it by hand.
WEFT_FUNCTION Index at(Index i, Index j, Index lead) { return on_gpu ? i + j * lead : i * lead + j; }
Index lead_of(const Matrix& a) { return static_cast<Index>(a.stride(on_gpu ? 1 : 0)); }

void triad(const Vector& out, const Vector& x, const Vector& y) {
  weft::parallel_for(out.size(), WEFT_LAMBDA(Index i) { out(i) = x(i) + 3 * y(i); });
}

void raw_triad(double* out, const double* x, const double* y, Index n) {
  weft::parallel_for(n, WEFT_LAMBDA(Index i) { out[i] = x[i] + 3 * y[i]; });
}

void smooth(const Matrix& out, const Matrix& in) {
  weft::parallel_for(
      weft::MDRangePolicy({1, 1}, {in.extent(0) - 1, in.extent(1) - 1}), WEFT_LAMBDA(Index i, Index j) {
        out(i, j) = in(i - 1, j) + in(i + 1, j) + in(i, j - 1) + in(i, j + 1);
      });
}

void raw_smooth(double* out, const double* in, Index n, Index lead) {
  weft::parallel_for(
      weft::MDRangePolicy({1, 1}, {n - 1, n - 1}), WEFT_LAMBDA(Index i, Index j) {
        out[at(i, j, lead)] =
            in[at(i - 1, j, lead)] + in[at(i + 1, j, lead)] + in[at(i, j - 1, lead)] + in[at(i, j + 1, lead)];
      });
}

void row_norms(const Vector& out, const Matrix& in, Index columns) {
  weft::parallel_for(
      out.size(), WEFT_LAMBDA(Index i) {
        const auto row = weft::subview(in, i, weft::ALL);
        double sum = 0;
        for (Index j = 0; j < columns; ++j) sum += row(j) * row(j);
        out(i) = sum;
      });
}

void raw_row_norms(double* out, const double* in, Index rows, Index columns, Index lead) {
  weft::parallel_for(
      rows, WEFT_LAMBDA(Index i) {
        double sum = 0;
        for (Index j = 0; j < columns; ++j) sum += in[at(i, j, lead)] * in[at(i, j, lead)];
        out[i] = sum;
      });
}

}  // namespace

// On a CPU the data fit in cache, where extra instructions would show.
void views_beside_pointers() {
  start_table("Loops through Views beside the same loops on raw pointers", "pointers");
  const Index edge = on_gpu ? 4000 : 250;
  const Index n = edge * edge;
  const auto x = with_noise(Vector("x", n), 1);
  const auto y = with_noise(Vector("y", n), 2);
  const Vector out("out", n);
  output_row(
      "triad", doubles(3 * n), out, [&] { triad(out, x, y); },
      [&](double* to) { raw_triad(to, x.data(), y.data(), n); });

  const auto grid = with_noise(Matrix("grid", edge, edge), 3);
  const Matrix smoothed("smoothed", edge, edge);
  output_row(
      "4-point stencil", doubles(2 * n), smoothed, [&] { smooth(smoothed, grid); },
      [&](double* to) { raw_smooth(to, grid.data(), edge, lead_of(grid)); });

  const auto rows = with_noise(Matrix("rows", n, 4), 4);
  const Index columns = rows.extent_int(1);
  output_row(
      "row norms, a subview in each iteration", doubles(5 * n), out, [&] { row_norms(out, rows, columns); },
      [&](double* to) { raw_row_norms(to, rows.data(), n, columns, lead_of(rows)); });
}

}  // namespace bench
