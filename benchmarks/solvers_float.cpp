// The dense solvers in float, beside the vendor's.
#include "solver_rows.hpp"

void bench::float_solver_rows() { rows_of_other_type<float>(); }
