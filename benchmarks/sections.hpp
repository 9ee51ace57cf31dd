// The parts of the benchmark program. Each prints its own tables.
#pragma once

namespace bench {

void blas_beside_vendor();
void other_shapes_beside_vendor();
void random_shapes_beside_vendor();
void precisions_beside_vendor();
void level3_beside_vendor();
void batches_beside_vendor();
void solvers_beside_vendor();
void small_solves_beside_peer();
void batched_systems_beside_vendor();
void qr_beside_vendor();
void sparse_beside_peer();
void assembly_beside_peer();
void krylov_beside_hand_written();
void arrays_beside_hand_written();
void views_beside_pointers();
void loops_beside_hand_written();

}  // namespace bench
