// Loops that call glibc's vector maths. This file alone is compiled with -ffast-math.
#include <cmath>

#include "sweep/peers/peers.hpp"

namespace bench::sweep::peers {
namespace {

template <class T, class F>
void transform(T* out, const T* x, int n, F f) {
#pragma omp parallel for simd
  for (int i = 0; i < n; ++i) out[i] = f(x[i]);
}

}  // namespace

template <class T>
void evaluate(Formula formula, T* out, const T* x, int n) {
  switch (formula) {
    case Formula::exp_sin: return transform(out, x, n, [](T v) { return std::exp(v) * std::sin(v); });
    case Formula::log_cos: return transform(out, x, n, [](T v) { return std::log(v + 2) * std::cos(v); });
    case Formula::pow: return transform(out, x, n, [](T v) { return std::pow(v + 2, v); });
    case Formula::tanh_erf: return transform(out, x, n, [](T v) { return std::tanh(v) + std::erf(v); });
  }
}

template void evaluate(Formula, float*, const float*, int);
template void evaluate(Formula, double*, const double*, int);

}  // namespace bench::sweep::peers
