#include "term.hpp"

KOKKOS_RELOCATABLE_FUNCTION long term(int i) { return i; }
