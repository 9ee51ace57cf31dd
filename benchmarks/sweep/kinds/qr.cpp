// QR. Each timed call on either side starts from a copy of the matrix.
#include "weft/linalg/qr.hpp"
#include "support/vendor_solvers.hpp"
#include "sweep/data.hpp"

namespace bench::sweep {
namespace {

void qr(Trial& trial) {
  const Index columns = trial.size(trial.unless_quick(16, 2), trial.unless_quick(on_gpu ? 1500 : 500, 20));
  const Index rows = trial.size(columns, trial.unless_quick(on_gpu ? 8'000'000 : 1'000'000, 2000) / columns);
  trial.describe("double ", rows, "x", columns, " Left");
  const auto in = Data<double>::noise(rows * columns, 1);
  const auto work = Data<double>::zeros(rows * columns);
  const weft::View<double**, Left> a(in.data(), rows, columns);
  const Action factor =
      vendor_solver<double>(Solver::qr, a.extent_int(0), a.extent_int(1), work.data(), nullptr);
  const auto peer = [&] {
    weft::deep_copy(weft::DefaultExecutionSpace{}, work, in);
    factor();
  };
  peer();

  // R is unique but for the signs of its rows.
  const auto r = weft::QR(a).r();
  const auto ours = Data<double>::zeros(columns * columns);
  const auto theirs = Data<double>::zeros(columns * columns);
  weft::parallel_for(
      "sizes", columns * columns, WEFT_LAMBDA(Index e) {
        const Index i = e / columns;
        const Index j = e % columns;
        ours(e) = weft::abs(r(i, j));
        theirs(e) = i <= j ? weft::abs(work(j * rows + i)) : 0;
      });
  Data<double>::require_close(ours, theirs, 1e-9);
  trial.time([&] { static_cast<void>(weft::QR(a)); }, peer, on_gpu ? "cuSOLVER" : "LAPACK");
}

}  // namespace

void add_qr(Catalogue& catalogue) { catalogue.draw("qr", qr); }

}  // namespace bench::sweep
