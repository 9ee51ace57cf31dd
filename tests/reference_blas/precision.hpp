// The types and the names of one precision, which WEFT_PRECISION names: 1 to 4 for s, d, c and z.
#pragma once

#include "arguments.hpp"

// NAME has the precision's letter, and PICK chooses among names that are irregular.
#if WEFT_PRECISION == 1
#define NAME(routine) s##routine##_
#define PICK(s, d, c, z) s
#elif WEFT_PRECISION == 2
#define NAME(routine) d##routine##_
#define PICK(s, d, c, z) d
#elif WEFT_PRECISION == 3
#define NAME(routine) c##routine##_
#define PICK(s, d, c, z) c
#else
#define NAME(routine) z##routine##_
#define PICK(s, d, c, z) z
#endif
#define REAL_OR_COMPLEX(real, complex) PICK(NAME(real), NAME(real), NAME(complex), NAME(complex))
// Arguments, with a comma after them, that only the complex routines have.
#if WEFT_PRECISION > 2
#define ONLY_COMPLEX(...) __VA_ARGS__,
#else
#define ONLY_COMPLEX(...)
#endif

namespace shim {

using R = PICK(float, double, float, double);
using T = PICK(R, R, weft::complex<R>, weft::complex<R>);
using Int = const int&;
using Flag = const char*;

}  // namespace shim
