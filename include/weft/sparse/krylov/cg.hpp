// Conjugate gradients. The update of x waits for the pass that next reads the direction anyway.
#pragma once

#include "weft/sparse/krylov/cycles.hpp"

namespace WEFT_NAMESPACE::detail::krylov {

// A matrix or preconditioner may be negative definite too, but these products must keep their sign.
WEFT_FUNCTION inline bool accepts_product(Scalars& scalars, double product, double last) {
  if (scalars.accepts_divisor(product) && last != 0 && (product < 0) != (last < 0))
    scalars.stop(SolverStatus::breakdown);
  return scalars.running;
}

WEFT_FUNCTION inline void take_rho(Scalars& scalars, double rho) {
  const double last = scalars.rho.real();
  if (!accepts_product(scalars, rho, last)) return;
  scalars.beta = last == 0 ? 0 : rho / last;
  scalars.rho = rho;
}

// Takes rᴴ z, or else pᴴ A p.
template <class T>
struct CgProduct : Step<1> {
  const T* x;
  const T* y;
  bool is_rho;

  WEFT_FORCE_INLINE void operator()(Index i, Totals& sums) const {
    sums.add(0, weft::real(inner(x[i], y[i])));
  }

  WEFT_FUNCTION void finish(Scalars& scalars, const Totals& sums) const {
    if (is_rho) return take_rho(scalars, sums.part[0]);
    scalars.pending = accepts_product(scalars, sums.part[0], scalars.curvature);
    scalars.curvature = sums.part[0];
    if (scalars.pending) scalars.alpha = scalars.rho.real() / sums.part[0];
  }
};

// x += alpha p, from the iteration before; then p = z + beta p. If `Scales`, z is that times the diagonal.
template <class T, bool Scales>
struct CgDirection : Step<0> {
  T* x;
  T* p;
  const T* z;
  const T* diagonal;
  Real<T> length = 0;
  Real<T> beta = 0;

  WEFT_FORCE_INLINE void load(const Scalars& scalars) {
    length = static_cast<Real<T>>(scalars.alpha.real() * scalars.unscale);
    beta = static_cast<Real<T>>(scalars.beta.real());
  }

  WEFT_FORCE_INLINE void operator()(Index i, Totals& /*sums*/) const {
    const T old = p[i];
    const T next = (Scales ? diagonal[i] * z[i] : z[i]) + beta * old;
    x[i] += length * old;
    p[i] = next;
  }
};

// r −= alpha q. Unless there is a preconditioner to call, this also takes the next rᴴ z.
template <class T, bool Scales>
struct CgResidual : Step<Scales ? 2 : 1> {
  using Totals = Sums<Scales ? 2 : 1>;

  T* r;
  const T* q;
  const T* diagonal;
  bool takes_rho;
  Real<T> alpha = 0;

  WEFT_FORCE_INLINE void load(const Scalars& scalars) { alpha = static_cast<Real<T>>(scalars.alpha.real()); }

  WEFT_FORCE_INLINE void operator()(Index i, Totals& sums) const {
    const T value = r[i] - alpha * q[i];
    sums.add(0, square_of(value));
    if constexpr (Scales) sums.add(1, weft::real(inner(value, diagonal[i] * value)));
    r[i] = value;
  }

  WEFT_FUNCTION void finish(Scalars& scalars, const Totals& sums) const {
    scalars.end_iteration(std::sqrt(sums.part[0]));
    if (takes_rho && scalars.running) take_rho(scalars, sums.part[Scales ? 1 : 0]);
  }
};

template <class T, class AnySteps>
class Cg final : public Method<T> {
 public:
  static constexpr const char* name = "cg";

  Cg(const AnySteps& steps, const System<T>& system, const SolverOptions& /*options*/)
      : steps_(steps), system_(system), vectors_(name, steps.size(), 3) {}

  T* residual() const override { return r_; }
  bool restarts_after_breakdown() const override { return false; }

  void begin_cycle() const override {
    scaled_copy(steps_.space(), name, steps_.size(), ScaledCopy<T>{p_, p_, 0});
    if (!calls_preconditioner()) precondition();
  }

  void iterate(int /*kind*/) const override {
    const T* const diagonal = system_.inverse_diagonal;
    if (diagonal != nullptr) {
      steps_.run(CgDirection<T, true>{{}, system_.x, p_, r_, diagonal});
    } else {
      steps_.run(
          CgDirection<T, false>{{}, system_.x, p_, calls_preconditioner() ? precondition() : r_, nullptr});
    }
    system_.multiply(p_, q_);
    steps_.run(CgProduct<T>{{}, p_, q_, false});
    if (diagonal != nullptr) {
      steps_.run(CgResidual<T, true>{{}, r_, q_, diagonal, true});
    } else {
      steps_.run(CgResidual<T, false>{{}, r_, q_, nullptr, !calls_preconditioner()});
    }
  }

  void end_cycle(const Scalars& scalars) const override {
    if (scalars.pending) correct(steps_, system_.x, p_, scalars.alpha.real() * scalars.unscale);
  }

 private:
  bool calls_preconditioner() const { return system_.precondition && system_.inverse_diagonal == nullptr; }

  // Takes rᴴ z, and returns z.
  const T* precondition() const {
    if (system_.precondition) system_.precondition(r_, q_);
    const T* const z = system_.precondition ? q_ : r_;
    steps_.run(CgProduct<T>{{}, r_, z, true});
    return z;
  }

  const AnySteps& steps_;
  const System<T>& system_;
  Vectors<T, typename AnySteps::Memory> vectors_;
  T* r_ = vectors_[0];
  T* p_ = vectors_[1];
  T* q_ = vectors_[2];
};

}  // namespace WEFT_NAMESPACE::detail::krylov
