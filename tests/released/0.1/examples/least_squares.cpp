// Fits a trend and a yearly cycle to noisy measurements, and shows what a redundant column does.
#include <iostream>
#include <weft/weft.hpp>

int main() {
  const weft::Index n = 5000;
  const auto years = weft::linspace(0, 20, n);
  const auto phase = 2 * weft::numbers::pi * years;
  const auto measured = weft::zeros(n);
  weft::fill_normal(measured, 1);
  weft::assign(measured, 370 + 2.1 * years + 3 * weft::sin(phase) - 0.8 * weft::cos(phase) + 0.3 * measured);

  const weft::View<double**> design("design", n, 4);
  const auto column = [&](int j) { return weft::subview(design, weft::ALL, j); };
  weft::assign(column(0), 1);
  weft::assign(column(1), years);
  weft::assign(column(2), weft::sin(phase));
  weft::assign(column(3), weft::cos(phase));

  const auto fit = weft::least_squares(design, measured);
  const auto residual = weft::eval(measured);
  weft::blas::gemv(-1, design, fit, 1, residual);
  const double noise = weft::blas::nrm2(residual) / weft::sqrt(n - 4.0);
  std::cout << "level, trend, sine and cosine: " << fit << "\nnoise: " << noise << '\n';
  const double error =
      weft::maximum(weft::abs(fit - weft::from_vector(std::vector{370.0, 2.1, 3.0, -0.8}, "truth")));

  weft::assign(column(3), 2000 + years);
  try {
    weft::least_squares(design, measured);
  } catch (const weft::Error& refusal) {
    std::cout << "with the calendar year as column 3: " << refusal.what() << '\n';
    return error < 0.05 && weft::abs(noise - 0.3) < 0.02 ? 0 : 1;
  }
  return 1;
}
