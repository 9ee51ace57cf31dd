// The dense solvers in double, beside the vendor's.
#include "sections.hpp"
#include "solver_rows.hpp"

namespace bench {
namespace {

constexpr const char* peer_name = on_gpu ? "cuSOLVER" : "LAPACK";

void square_rows(Solver solver, int largest) {
  for (const int n : {100, 512, 1000, 2048, 3001, 4096, 8192}) {
    if (n <= largest) SolverRow<double>(solver, n, n).run();
  }
}

void qr_rows() {
  square_rows(Solver::qr, on_gpu ? 8192 : 4096);
  SolverRow<double>(Solver::qr, 20'000, 500).run();
  SolverRow<double>(Solver::qr, on_gpu ? 1'000'000 : 100'000, 64).run();
}

}  // namespace

void qr_beside_vendor() {
  start_table("QR beside geqrf", peer_name);
  qr_rows();
}

void solvers_beside_vendor() {
  start_table("Dense solvers beside the vendor's", peer_name);
  square_rows(Solver::lu, on_gpu ? 8192 : 4096);
  square_rows(Solver::cholesky, on_gpu ? 8192 : 4096);
  square_rows(Solver::eigh, on_gpu ? 8192 : 2048);
  square_rows(Solver::svd, 2048);
  SolverRow<double>(Solver::svd, 20'000, 200).run();
  float_solver_rows();
  complex_solver_rows();
}

}  // namespace bench
