// Maths functions, in a user's loop and in array expressions.
#include "sweep/data.hpp"
#include "sweep/peers/peers.hpp"
#include "weft/array/assign.hpp"
#include "weft/array/operators.hpp"

namespace bench::sweep {
namespace {

using peers::Formula;

template <Formula F, class T>
struct Evaluate {
  Buffer<T> out, x;

  WEFT_FUNCTION void operator()(Index i) const {
    const T v = x(i);
    if constexpr (F == Formula::exp_sin) out(i) = weft::exp(v) * weft::sin(v);
    if constexpr (F == Formula::log_cos) out(i) = weft::log(v + 2) * weft::cos(v);
    if constexpr (F == Formula::pow) out(i) = weft::pow(v + 2, v);
    if constexpr (F == Formula::tanh_erf) out(i) = weft::tanh(v) + weft::erf(v);
  }

  void as_expression() const {
    if constexpr (F == Formula::exp_sin) weft::assign(out, weft::exp(x) * weft::sin(x));
    if constexpr (F == Formula::log_cos) weft::assign(out, weft::log(x + 2) * weft::cos(x));
    if constexpr (F == Formula::pow) weft::assign(out, weft::pow(x + 2, x));
    if constexpr (F == Formula::tanh_erf) weft::assign(out, weft::tanh(x) + weft::erf(x));
  }
};

template <Formula F, class T>
void maths(Trial& trial, Index n, bool in_loop) {
  constexpr const char* names[] = {"exp(x) sin(x)", "log(x + 2) cos(x)", "pow(x + 2, x)", "tanh(x) + erf(x)"};
  trial.describe(type_name<T>, " ", n, ", ", names[static_cast<int>(F)],
                 in_loop ? " in a loop" : " as an expression");
  const Evaluate<F, T> body{Data<T>::zeros(n), Data<T>::noise(n, 1)};
  const auto ours = [&] { in_loop ? weft::parallel_for("maths", n, body) : body.as_expression(); };
  const auto peer = [&](T* to) { peers::evaluate(F, to, body.x.data(), static_cast<int>(n)); };
  // The results are below 3, and each of the peer's functions may be 4 ulp off.
  Data<T>::compare(trial, body.out, ours, peer, on_gpu ? "CUDA's maths" : "glibc's vector maths",
                   roundings<T>(32));
}

template <bool InLoop>
void drawn(Trial& trial) {
  using enum Formula;
  const auto run = trial.one_of(maths<exp_sin, float>, maths<exp_sin, double>, maths<log_cos, float>,
                                maths<log_cos, double>, maths<pow, float>, maths<pow, double>,
                                maths<tanh_erf, float>, maths<tanh_erf, double>);
  run(trial, trial.elements(4 * sizeof(double)), InLoop);
}

}  // namespace

void add_maths(Catalogue& catalogue) {
  catalogue.draw("maths_loop", drawn<true>);
  catalogue.draw("maths_array", drawn<false>);
  for (const bool in_loop : {true, false}) {
    catalogue.fix(in_loop ? "maths_loop" : "maths_array", [in_loop](Trial& t) {
      maths<Formula::exp_sin, double>(t, t.unless_quick(on_gpu ? 1 << 25 : 1 << 22, 1000), in_loop);
    });
  }
}

}  // namespace bench::sweep
