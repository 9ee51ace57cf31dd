// Containers on top of views.
#pragma once

#include "weft/containers/dual_view.hpp"
#include "weft/containers/hash_map.hpp"
#include "weft/containers/scatter_view.hpp"
