// Kokkos's core names, on weft. docs/kokkos.md says what is covered, and what differs.
#pragma once

// Programs count on getting these with Kokkos.
#include <cassert>
#include <cfloat>
#include <chrono>
#include <climits>
#include <complex>
#include <cstring>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <sstream>

#include "weft_kokkos/memory.hpp"
#include "weft_kokkos/patterns.hpp"
#include "weft_kokkos/runtime.hpp"
#include "weft_kokkos/values.hpp"
