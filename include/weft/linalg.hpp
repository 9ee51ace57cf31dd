// Dense factorisations, solves, eigenvalues and singular values.
#pragma once

#include "weft/linalg/batched.hpp"
#include "weft/linalg/cholesky.hpp"
#include "weft/linalg/eigh.hpp"
#include "weft/linalg/least_norm.hpp"
#include "weft/linalg/lu.hpp"
#include "weft/linalg/mistakes.hpp"
#include "weft/linalg/qr.hpp"
#include "weft/linalg/solve.hpp"
#include "weft/linalg/svd.hpp"
#include "weft/linalg/team_solvers.hpp"
