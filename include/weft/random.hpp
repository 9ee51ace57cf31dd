// Random numbers that do not depend on the back end or the thread count.
#pragma once

#include "weft/random/fill.hpp"
#include "weft/random/generator.hpp"
