// Brings in each back end's ExecutableGraph. Only programs that record need them.
#pragma once

#include "weft/backend/backend.hpp"
#include "weft/backend/host/graph.hpp"

#ifdef WEFT_DETAIL_HAS_GPU
#include "weft/backend/gpu/graph.hpp"
#endif
