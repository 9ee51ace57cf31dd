// Building sparse matrices beside cuSPARSE, Eigen or MKL, and the solvers beside hand-written ones.
#include "by_hand/sparse.hpp"
#include "sections.hpp"
#include "support/report.hpp"
#include "weft/sparse.hpp"

namespace bench {
namespace {

// The peers take offsets of 32 bits.
using Matrix = weft::CsrMatrix<double, weft::DefaultExecutionSpace, int, int>;
using Vector = weft::View<double*>;

struct Triplets {
  Index size;
  weft::View<int*> rows;
  weft::View<int*> columns;
  Vector values;

  Triplets(Index unknowns, Index count)
      : size(unknowns),
        rows("rows", count),
        columns("columns", count),
        values(with_noise(Vector("values", count), 1)) {}

  Matrix matrix() const { return Matrix::from_triplets("a", size, size, rows, columns, values); }
};

// The 7-point Laplacian, or the 5-point one if the depth is 1. A face on the boundary adds zero to the
// diagonal.
Matrix laplacian(Index edge, Index depth) {
  const Triplets t(edge * edge * depth, 7 * edge * edge * depth);
  weft::parallel_for(
      t.rows.size(), WEFT_LAMBDA(Index k) {
        const Index row = k / 7;
        const Index face = k % 7;
        const Index stride = face < 2 ? 1 : face < 4 ? edge : edge * edge;
        const Index place = row / stride % edge + (face % 2 == 0 ? -1 : 1);
        const bool inside = face < 6 && place >= 0 && place < (face < 4 ? edge : depth);
        t.rows(k) = static_cast<int>(row);
        t.columns(k) = static_cast<int>(!inside ? row : face % 2 == 0 ? row - stride : row + stride);
        t.values(k) = face == 6 ? (depth > 1 ? 6 : 4) : inside ? -1 : 0;
      });
  return t.matrix();
}

// Each cube of a mesh couples its eight corners.
Triplets elements(Index edge) {
  const Index nodes = edge + 1;
  const Triplets t(nodes * nodes * nodes, 64 * edge * edge * edge);
  weft::parallel_for(
      t.rows.size(), WEFT_LAMBDA(Index k) {
        const Index cube = k / 64;
        const auto node = [&](Index corner) {
          return static_cast<int>(
              ((cube / edge / edge + corner / 4) * nodes + cube / edge % edge + corner / 2 % 2) * nodes +
              cube % edge + corner % 2);
        };
        t.rows(k) = node(k / 8 % 8);
        t.columns(k) = node(k % 8);
      });
  return t;
}

// The first rows are the longest.
Triplets scattered(Index size) {
  const Triplets t(size, 8 * size);
  weft::parallel_for(
      t.rows.size(), WEFT_LAMBDA(Index k) {
        weft::Random random(2, k);
        const double u = random.uniform();
        t.rows(k) = static_cast<int>(u * u * static_cast<double>(size));
        t.columns(k) = static_cast<int>(random.below(size));
      });
  return t;
}

by_hand::SparseRows rows_of(const Matrix& a) {
  return {static_cast<int>(a.rows()), static_cast<int>(a.entries()), a.row_offsets().data(),
          a.column_indices().data(), a.values().data()};
}

void builder_row(const std::string& name, const std::function<Matrix()>& ours, const by_hand::Builder& peer) {
  if (!peer) return;
  const Matrix own = ours();
  const by_hand::SparseRows theirs = peer();
  if (theirs.entries != own.entries())
    throw std::runtime_error(name + ": the peer has another number of entries");
  require_close<weft::View<const int*>>(name, own.column_indices(),
                                        weft::View<const int*>(theirs.columns, theirs.entries), 0);
  require_close<weft::View<const double*>>(name, own.values(),
                                           weft::View<const double*>(theirs.values, theirs.entries), 1e-11);
  compare(name, {1e-6 * theirs.entries, "M/s"}, [&] { ours(); }, [&] { peer(); });
}

void operation_rows(const std::string& name, const Matrix& a) {
  const Matrix b = weft::transpose(a);
  builder_row(name + ": transpose", [&] { return weft::transpose(a); }, by_hand::transposer(rows_of(a)));
  builder_row(
      name + ": spadd", [&] { return weft::spadd(1, a, 1, b); }, by_hand::adder(rows_of(a), rows_of(b)));
  builder_row(
      name + ": spgemm", [&] { return weft::spgemm(a, a); }, by_hand::multiplier(rows_of(a), rows_of(a)));
  using Block = weft::View<double**, weft::LayoutRight>;
  const Block x = with_noise(Block("x", a.rows(), 8), 3);
  const Block y("y", x.layout());
  const Block theirs("theirs", x.layout());
  const by_hand::Product peer = by_hand::block_product(rows_of(a), 8);
  if (!peer) return;
  const auto ours = [&] { weft::spmv(1, a, x, 0, y); };
  ours();
  peer(x.data(), theirs.data());
  require_close(name, y, theirs, 1e-11);
  compare(name + ": spmv of 8 vectors", flops(16 * static_cast<double>(a.entries())), ours,
          [&] { peer(x.data(), y.data()); });
}

void cg_row(const std::string& name, const Matrix& a, int iterations, bool beside_memory) {
  const Vector b = with_noise(Vector("b", a.rows()), 1);
  const Vector x("x", a.rows());
  const Vector theirs("theirs", a.rows());
  const by_hand::Product peer = by_hand::conjugate_gradients(rows_of(a), iterations);
  const auto ours = [&] {
    weft::deep_copy(x, 0.0);
    weft::cg(a, b, x, {.tolerance = 0, .max_iterations = iterations});
  };
  ours();
  peer(b.data(), theirs.data());
  require_close(name, x, theirs, 1e-6);
  // An iteration must read the matrix once, and make ten passes over a vector.
  const Index least = iterations * (12 * a.entries() + 84 * a.rows()) / 8;
  compare(name, doubles(least), ours, [&] { peer(b.data(), theirs.data()); });
  if (!beside_memory) return;
  const Index n = least / iterations / 3;
  const Vector all = with_noise(Vector("triad", 3 * n), 2);
  compare(name + ", beside a triad", doubles(least), ours, [&] {
    for (int k = 0; k < iterations; ++k) by_hand::triad(all.data(), all.data() + n, all.data() + 2 * n, n);
  });
}

void multigrid_row(Index edge) {
  const Matrix a = laplacian(edge, edge);
  const Vector b = with_noise(Vector("b", a.rows()), 1);
  const Vector x("x", a.rows());
  weft::Amg amg(a);
  weft::SolverReport report;
  const auto solve = [&] {
    weft::deep_copy(x, 0.0);
    report = weft::cg(a, b, x, {}, amg);
    if (!report.converged) throw std::runtime_error(text("Amg: cg ", weft::describe(report.status)));
  };
  const std::vector<Timing> timings =
      measure({[&] { amg = weft::Amg(a); }, [&] { amg.update(a); }, solve}, wait);
  std::printf("%-50s %10.1f %10.1f %8.1f %10d\n", text(edge, "^3").c_str(), 1e3 * timings[0].seconds,
              1e3 * timings[1].seconds, 1e3 * timings[2].seconds, report.iterations);
}

}  // namespace

void assembly_beside_peer() {
  const Triplets lists[] = {elements(on_gpu ? 63 : 39), scattered(on_gpu ? 1 << 20 : 1 << 17)};
  const std::string names[] = {"hexahedra", "scattered"};
  start_table("Assembly from triplets, in entries", on_gpu ? "CUB" : "Eigen");
  for (int k = 0; k < 2; ++k) {
    const Triplets& t = lists[k];
    builder_row(
        names[k], [&] { return t.matrix(); },
        by_hand::assembler({static_cast<int>(t.size), static_cast<int>(t.rows.size()), t.rows.data(),
                            t.columns.data(), t.values.data()}));
  }
  start_table(on_gpu ? "Sparse operations" : "Sparse operations, if WEFT_PEERS has MKL",
              on_gpu ? "cuSPARSE" : "MKL");
  operation_rows("7-point", laplacian(on_gpu ? 128 : 64, on_gpu ? 128 : 64));
  for (int k = 0; k < 2; ++k) operation_rows(names[k], lists[k].matrix());
}

void krylov_beside_hand_written() {
  start_table("cg on a Laplacian", "by hand");
  const Index edge = on_gpu ? 200 : 128;
  cg_row("150^2, 400 iterations", laplacian(150, 1), 400, false);
  cg_row("50^3, 160 iterations", laplacian(50, 50), 160, false);
  cg_row(text(edge, "^3"), laplacian(edge, edge), on_gpu ? 200 : 40, true);
  std::printf("\n%-50s %10s %10s %8s %10s\n", "cg with Amg on a Laplacian, in ms", "set-up", "update",
              "solve", "iterations");
  for (const Index size : {32, 64, 150}) multigrid_row(size);
}

}  // namespace bench
