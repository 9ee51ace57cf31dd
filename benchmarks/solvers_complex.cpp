// The dense solvers on complex doubles, beside the vendor's.
#include "solver_rows.hpp"

void bench::complex_solver_rows() { rows_of_other_type<weft::complex<double>>(); }
