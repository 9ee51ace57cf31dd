// QR factorisation and least squares.
#pragma once

#include "weft/linalg/qr.hpp"
