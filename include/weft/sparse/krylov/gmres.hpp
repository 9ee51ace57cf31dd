// Restarted GMRES, preconditioned on the right.
//
// It orthogonalises by classical Gram-Schmidt, a block of the basis in each pass over the new vector, and
// does so twice if the basis would otherwise be far from orthogonal. Kernels read the
// number of the iteration from the scalars, so iterations with as many blocks make the same launches.
#pragma once

#include "weft/sparse/krylov/cycles.hpp"

namespace WEFT_NAMESPACE::detail::krylov {

// The least-squares problem, which Givens rotations keep triangular.
template <class T>
struct Hessenberg {
  using W = Wide<T>;

  W* data;
  Index size;  // the restart length + 1

  static Index elements(Index size) { return size * (size + 4); }

  WEFT_FORCE_INLINE W* coefficients() const { return data; }  // of the basis, in the next pass
  WEFT_FORCE_INLINE W* cosines() const { return data + size; }
  WEFT_FORCE_INLINE W* sines() const { return data + 2 * size; }
  WEFT_FORCE_INLINE W* right_side() const { return data + 3 * size; }
  WEFT_FORCE_INLINE W* column(Index j) const { return data + (4 + j) * size; }

  // Ends iteration j, whose new vector has this norm after its projections are taken out.
  WEFT_FUNCTION void rotate(Scalars& scalars, double norm) const {
    const int j = scalars.iterations;
    W* const h = column(j);
    W last = h[0];
    for (int k = 0; k < j; ++k) {
      const W below = h[k + 1];
      const W c = cosines()[k];
      const double s = weft::real(sines()[k]);
      h[k] = weft::conj(c) * last + s * below;
      last = c * below - s * last;
    }
    const double length = std::sqrt(square_of(last) + norm * norm);
    if (!scalars.accepts_divisor(length)) return;
    const W side = j == 0 ? W{scalars.residual} : right_side()[j];
    h[j] = length;
    cosines()[j] = last / length;
    sines()[j] = norm / length;
    right_side()[j] = weft::conj(last / length) * side;
    right_side()[j + 1] = -(norm / length) * side;
    scalars.inverse_norm = 1 / norm;
    scalars.end_iteration(norm / length * scalars.residual);
  }
};

// A block of the basis. Beyond the newest vector it repeats that one.
template <class T>
struct BasisBlock {
  static constexpr int width = 8 / parts<T>;

  const T* basis;
  Index pitch;
  int first;
  const T* vectors[std::size_t{width}] = {};

  WEFT_FORCE_INLINE void load(int newest) {
    WEFT_UNROLL
    for (int k = 0; k < width; ++k) vectors[k] = basis + min(first + k, newest) * pitch;
  }
};

// The products of a block with w.
template <class T>
struct GmresProject : Step<8> {
  BasisBlock<T> block;
  const T* w;
  Hessenberg<T> small;
  bool again;

  WEFT_FORCE_INLINE bool is_due(const Scalars& scalars) const {
    return scalars.running && again == scalars.pending;
  }
  WEFT_FORCE_INLINE void load(const Scalars& scalars) { block.load(scalars.iterations); }

  WEFT_FORCE_INLINE void operator()(Index i, Totals& sums) const {
    WEFT_UNROLL
    for (int k = 0; k < BasisBlock<T>::width; ++k) sums.add(k * parts<T>, inner(block.vectors[k][i], w[i]));
  }

  WEFT_FUNCTION void finish(Scalars& scalars, const Totals& sums) const {
    Wide<T>* const h = small.column(scalars.iterations);
    WEFT_UNROLL
    for (int k = 0; k < BasisBlock<T>::width; ++k) {
      const int place = block.first + k;
      if (place > scalars.iterations) continue;
      const Wide<T> product = sums.template get<T>(k * parts<T>);
      small.coefficients()[place] = product;
      h[place] = again ? h[place] + product : product;
    }
  }
};

enum class GmresPass { first, again, solution };

// w −= the block times its coefficients. After the last block, this ends the pass.
template <class T>
struct GmresSubtract : Step<1> {
  static constexpr Index least_rows = 4;

  BasisBlock<T> block;
  T* w;
  Hessenberg<T> small;
  GmresPass pass;
  T factors[std::size_t{BasisBlock<T>::width}] = {};

  WEFT_FORCE_INLINE bool is_due(const Scalars& scalars) const {
    return pass == GmresPass::solution || (scalars.running && (pass == GmresPass::again) == scalars.pending);
  }

  WEFT_FORCE_INLINE void load(const Scalars& scalars) {
    const int newest = scalars.iterations - (pass == GmresPass::solution ? 1 : 0);
    block.load(newest);
    WEFT_UNROLL
    for (int k = 0; k < BasisBlock<T>::width; ++k)
      factors[k] = block.first + k <= newest ? static_cast<T>(small.coefficients()[block.first + k]) : T{0};
  }

  WEFT_FORCE_INLINE void operator()(Index i, Totals& sums) const {
    T value = w[i];
    WEFT_UNROLL
    for (int k = 0; k < BasisBlock<T>::width; ++k) value -= factors[k] * block.vectors[k][i];
    sums.add(0, square_of(value));
    w[i] = value;
  }

  WEFT_FUNCTION void finish(Scalars& scalars, const Totals& sums) const {
    if (pass == GmresPass::solution || block.first + BasisBlock<T>::width <= scalars.iterations) return;
    constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();
    double before = sums.part[0];
    for (int k = 0; k <= scalars.iterations; ++k) before += square_of(small.column(scalars.iterations)[k]);
    if (pass == GmresPass::first) {
      // What cancels in the new vector magnifies the errors of the old ones.
      const double loss = (scalars.orthogonality_loss + epsilon) * std::sqrt(before / sums.part[0]);
      scalars.pending = loss > 1e-3;
      if (scalars.pending) return;
      scalars.orthogonality_loss = loss;
    }
    scalars.pending = false;
    small.rotate(scalars, std::sqrt(sums.part[0]));
  }
};

// Stores a vector as the newest of a basis, and as the copy that an operator takes.
template <class T>
struct GmresStore : Step<0> {
  T* basis;
  Index pitch;
  const T* from;
  T* copy;  // may be `from`
  bool normalizes;
  T* to = nullptr;
  Real<T> factor = 1;

  WEFT_FORCE_INLINE void load(const Scalars& scalars) {
    to = basis + scalars.iterations * pitch;
    if (normalizes)
      factor = static_cast<Real<T>>(scalars.iterations == 0 ? 1 / scalars.residual : scalars.inverse_norm);
  }

  WEFT_FORCE_INLINE void operator()(Index i, Totals& /*sums*/) const {
    const T value = factor * from[i];
    to[i] = value;
    copy[i] = value;
  }
};

// Leaves the solution of the least-squares problem in the coefficients.
template <class T>
struct BackSubstitute {
  Hessenberg<T> small;
  int count;

  WEFT_FUNCTION void operator()(Index /*only*/) const {
    Wide<T>* const y = small.coefficients();
    for (int j = count - 1; j >= 0; --j) {
      Wide<T> rest = small.right_side()[j];
      for (int k = count - 1; k > j; --k) rest -= small.column(k)[j] * y[k];
      y[j] = rest / weft::real(small.column(j)[j]);
    }
  }
};

template <class T, class AnySteps>
class Gmres final : public Method<T> {
 public:
  static constexpr const char* name = "gmres";

  Gmres(const AnySteps& steps, const System<T>& system, const SolverOptions& options)
      : steps_(steps),
        system_(system),
        length_(
            static_cast<int>(max(1, min(min(options.restart, options.max_iterations), steps.total_size())))),
        flexible_(options.flexible && system.precondition),
        vectors_(name, steps.size(), 3 + Index{length_} * (flexible_ ? 2 : 1)),
        room_(sparse::zeroed<Wide<T>, Memory>(steps.space(), name,
                                              Hessenberg<T>::elements(Index{length_} + 1))) {}

  T* residual() const override { return w_; }
  T* spare() const override { return v_; }
  int longest_cycle() const override { return length_; }
  int kind_of(int iteration) const override { return iteration / width; }
  bool restarts_after_breakdown() const override { return false; }

  void iterate(int last_block) const override {
    steps_.run(GmresStore<T>{{}, basis_, vectors_.pitch(), w_, v_, true});
    if (system_.precondition) system_.precondition(v_, z_);
    if (flexible_) steps_.run(GmresStore<T>{{}, directions(), vectors_.pitch(), z_, z_, false});
    system_.multiply(system_.precondition ? z_ : v_, w_);
    for (const GmresPass pass : {GmresPass::first, GmresPass::again}) {
      for (int b = 0; b <= last_block; ++b)
        steps_.run(
            GmresProject<T>{{}, {basis_, vectors_.pitch(), b * width}, w_, small_, pass == GmresPass::again});
      subtract(basis_, last_block, pass);
    }
  }

  void end_cycle(const Scalars& scalars) const override {
    if (scalars.iterations == 0) return;
    steps_.on_one_thread(BackSubstitute<T>{small_, scalars.iterations});
    scaled_copy(steps_.space(), name, steps_.size(), ScaledCopy<T>{w_, w_, 0});
    subtract(directions(), kind_of(scalars.iterations - 1), GmresPass::solution);
    const bool preconditions = system_.precondition && !flexible_;
    if (preconditions) system_.precondition(w_, z_);
    correct(steps_, system_.x, preconditions ? z_ : w_, -scalars.unscale);
  }

 private:
  using Memory = typename AnySteps::Memory;
  static constexpr int width = BasisBlock<T>::width;

  T* directions() const { return flexible_ ? vectors_[3 + length_] : basis_; }

  void subtract(const T* basis, int last_block, GmresPass pass) const {
    for (int b = 0; b <= last_block; ++b)
      steps_.run(GmresSubtract<T>{{}, {basis, vectors_.pitch(), b * width}, w_, small_, pass});
  }

  const AnySteps& steps_;
  const System<T>& system_;
  int length_;
  bool flexible_;
  Vectors<T, Memory> vectors_;
  View<Wide<T>*, Memory> room_;
  Hessenberg<T> small_{room_.data(), Index{length_} + 1};
  T* w_ = vectors_[0];
  T* v_ = vectors_[1];
  T* z_ = vectors_[2];
  T* basis_ = vectors_[3];
};

}  // namespace WEFT_NAMESPACE::detail::krylov
