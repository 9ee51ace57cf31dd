// QR of complex matrices, in single precision.
#include "linalg/qr_cases.hpp"

TEST_CASE("complex QR and least squares meet LAPACK's ratios") { test::check_qr<weft::complex<float>>(); }
