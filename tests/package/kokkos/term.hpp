// A function that a kernel of another file calls.
#pragma once

#include <Kokkos_Macros.hpp>

KOKKOS_RELOCATABLE_FUNCTION long term(int i);
