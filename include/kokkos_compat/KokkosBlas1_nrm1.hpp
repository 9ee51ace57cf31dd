// Part of KokkosBlas.hpp.
#pragma once

#include "KokkosBlas.hpp"
