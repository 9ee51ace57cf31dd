// A function that a kernel of another file calls.
#include <Kokkos_Macros.hpp>

KOKKOS_RELOCATABLE_FUNCTION long term(int i) { return i; }
