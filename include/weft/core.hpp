// Views, execution spaces and the parallel patterns.
#pragma once

#include "weft/backend/backend.hpp"
#include "weft/base/array.hpp"
#include "weft/base/complex.hpp"
#include "weft/base/maths.hpp"
#include "weft/base/timer.hpp"
#include "weft/parallel/configuration.hpp"
#include "weft/parallel/deep_copy.hpp"
#include "weft/parallel/for.hpp"
#include "weft/parallel/mirror.hpp"
#include "weft/parallel/offset_copies.hpp"
#include "weft/parallel/reduce.hpp"
#include "weft/parallel/resize.hpp"
#include "weft/parallel/scan.hpp"
#include "weft/parallel/team/launch.hpp"
#include "weft/view/subview.hpp"
#include "weft/view/view.hpp"
