// KokkosSparse_IOUtils.hpp has the files and generators of sparse matrices.
#pragma once

#include "KokkosKernels_Utils.hpp"
