// Each rank assembles its rows of a 3-D Laplacian with weft, and PETSc solves the system with its multigrid.
//
//   mpirun -n 4 petsc [-cells 20] [PETSc's options, such as -pc_type hypre -ksp_monitor]
#include <petscksp.h>

#include <cstdio>
#include <string>
#include <weft/mpi.hpp>
#include <weft/sparse.hpp>

namespace {

namespace mpi = weft::mpi;
using weft::Index;
using Vector = weft::View<PetscScalar*>;

// With PETSc's own types for the indices and offsets, the arrays need no conversion.
template <class Space>
using Rows = weft::CsrMatrix<PetscScalar, Space, PetscInt, PetscInt>;

void check(PetscErrorCode code) {
  if (code != 0) throw weft::Error("PETSc failed with code " + std::to_string(code));
}

WEFT_FUNCTION double exact(Index cell) { return weft::sin(0.1 * static_cast<double>(cell)); }

// Rows count from this rank's first, and columns from the first of all. b is A times the exact solution.
Rows<weft::DefaultExecutionSpace> assemble(Index n, Index first, const Vector& b) {
  const weft::View<weft::Triplet<PetscScalar>*> triplets("triplets", 7 * b.size());
  weft::parallel_for(
      "assemble", b.size(), WEFT_LAMBDA(Index row) {
        const Index cell = first + row;
        triplets(7 * row) = {row, cell, 6};
        b(row) = 6 * exact(cell);
        for (int face = 0; face < 6; ++face) {
          const Index stride = face < 2 ? 1 : face < 4 ? n : n * n;
          const bool inside = cell / stride % n != (face % 2 == 0 ? 0 : n - 1);
          const Index other = !inside ? cell : face % 2 == 0 ? cell - stride : cell + stride;
          triplets(7 * row + 1 + face) = {row, other, inside ? -1.0 : 0.0};
          if (inside) b(row) -= exact(other);
        }
      });
  return {"laplacian", b.size(), n * n * n, triplets};
}

// PETSc copies the matrix, but works in the vectors' own memory. On a CPU their mirrors are the views
// themselves.
PetscInt solve(const Rows<weft::HostSpace>& rows, const Vector& b, const Vector& x) {
  const auto own = static_cast<PetscInt>(rows.rows());
  const auto all = static_cast<PetscInt>(rows.columns());
  const auto host_b = weft::create_mirror_view_and_copy(weft::HostSpace{}, b);
  const auto host_x = weft::create_mirror_view(x);
  Mat matrix = nullptr;
  Vec right = nullptr;
  Vec solution = nullptr;
  check(MatCreateMPIAIJWithArrays(PETSC_COMM_WORLD, own, own, all, all, rows.row_offsets().data(),
                                  rows.column_indices().data(), rows.values().data(), &matrix));
  check(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, own, all, host_b.data(), &right));
  check(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, own, all, host_x.data(), &solution));

  KSP solver = nullptr;
  PC preconditioner = nullptr;
  PetscInt iterations = 0;
  check(KSPCreate(PETSC_COMM_WORLD, &solver));
  check(KSPSetOperators(solver, matrix, matrix));
  check(KSPSetType(solver, KSPCG));
  check(KSPGetPC(solver, &preconditioner));
  check(PCSetType(preconditioner, PCGAMG));
  check(KSPSetTolerances(solver, 1e-11, PETSC_DEFAULT, PETSC_DEFAULT, 100));
  check(KSPSetFromOptions(solver));
  check(KSPSolve(solver, right, solution));
  check(KSPGetIterationNumber(solver, &iterations));

  check(KSPDestroy(&solver));
  check(VecDestroy(&solution));
  check(VecDestroy(&right));
  check(MatDestroy(&matrix));
  weft::deep_copy(x, host_x);
  return iterations;
}

double squared_error(const Vector& x, Index first) {
  double sum = 0;
  weft::parallel_reduce(
      "error", x.size(),
      WEFT_LAMBDA(Index row, double& total) {
        total += (x(row) - exact(first + row)) * (x(row) - exact(first + row));
      },
      sum);
  return sum;
}

}  // namespace

int main(int argc, char** argv) {
  const mpi::Guard guard(argc, argv);
  check(PetscInitialize(&argc, &argv, nullptr, nullptr));
  const mpi::Communicator comm(PETSC_COMM_WORLD);
  PetscInt cells = 20;
  check(PetscOptionsGetInt(nullptr, nullptr, "-cells", &cells, nullptr));
  const Index n = cells;
  const Index first = n * n * n * comm.rank() / comm.size();
  const Vector b("b", n * n * n * (comm.rank() + 1) / comm.size() - first);
  const Vector x("x", b.size());

  const PetscInt iterations = solve(Rows<weft::HostSpace>(assemble(n, first, b)), b, x);
  const double error = weft::sqrt(mpi::allreduce(comm, squared_error(x, first)));
  if (comm.rank() == 0) std::printf("%d iterations, error %.1e\n", static_cast<int>(iterations), error);
  check(PetscFinalize());
  return error < 1e-6 ? 0 : 1;
}
