// The parts of the benchmark program. Each prints its own tables.
#pragma once

namespace bench {

void blas_beside_vendor();
void other_shapes_beside_vendor();
void views_beside_pointers();
void loops_beside_hand_written();

}  // namespace bench
