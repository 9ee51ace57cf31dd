// Level 1 of the BLAS.
#include "by_hand/by_hand.hpp"
#include "sweep/data.hpp"
#include "sweep/peers/blas.hpp"
#include "weft/blas/axpy.hpp"
#include "weft/blas/reductions.hpp"
#include "weft/blas/vectors.hpp"

namespace bench::sweep {
namespace {

namespace blas = weft::blas;

enum class Routine { axpy, scal, dot, nrm2, asum, iamax };

template <class T, class Layout>
void level1(Trial& trial, Routine routine, const Shape& shape) {
  using Vendor = peers::Level1<T>;
  trial.describe(type_name<T>, " ", shape);
  const auto n = static_cast<int>(shape.size());
  const auto step = static_cast<int>(shape.step);
  const bool has_two = routine == Routine::axpy || routine == Routine::dot;
  const auto first =
      routine == Routine::iamax ? Data<T>::noise(shape.span(), 1) : Data<T>::whole_numbers(shape.span(), 1);
  const auto second = has_two ? Data<T>::whole_numbers(shape.span(), 2) : first;
  const auto x = view_of<1, Layout>(first.data(), shape);
  const auto y = view_of<1, Layout>(second.data(), shape);
  const std::string vendor = peers::vendor_name();
  const auto compare = [&](const std::function<double()>& ours, const std::function<double()>& peer,
                           double fraction) {
    require_same(ours(), peer(), fraction);
    trial.time(ours, peer, vendor);
  };
  const auto mixed = [](T z) { return weft::real(z) + weft::imag(z) / 1024.0; };
  // Sums of sizes outgrow a float's digits.
  const double fraction = roundings<T>(std::sqrt(n));
  switch (routine) {
    case Routine::axpy:
      return Data<T>::compare(
          trial, second, [&] { blas::axpy(T(3), x, y); },
          [&](T* to) { Vendor::axpy(n, 3, x.data(), to, step); }, vendor);
    case Routine::scal:
      return Data<T>::compare(
          trial, first, [&] { blas::scal(T(-1), x); }, [&](T* to) { Vendor::scal(n, -1, to, step); }, vendor);
    case Routine::dot:
      return compare([&] { return mixed(blas::dot(x, y)); },
                     [&] { return mixed(Vendor::dot(n, x.data(), y.data(), step)); }, 0);
    case Routine::nrm2:
      return compare([&] { return blas::nrm2(x); }, [&] { return Vendor::nrm2(n, x.data(), step); },
                     fraction);
    case Routine::asum:
      return compare([&] { return blas::asum(x); }, [&] { return Vendor::asum(n, x.data(), step); },
                     fraction);
    case Routine::iamax:
      return compare([&] { return static_cast<double>(blas::iamax(x)); },
                     [&] { return Vendor::iamax(n, x.data(), step); }, 0);
  }
}

template <class T, class Layout>
void drawn(Trial& trial, Routine routine) {
  level1<T, Layout>(trial, routine, shape_for<Layout>(trial, {trial.elements(2 * sizeof(T))}));
}

template <Routine R>
void any_vector(Trial& trial) {
  trial.one_of(drawn<float, Right>, drawn<double, Right>, drawn<Complex, Right>, drawn<double, Strided>)(
      trial, R);
}

template <Routine R>
void long_vector(Trial& trial) {
  level1<double, Right>(trial, R, Shape({trial.unless_quick(on_gpu ? 1 << 25 : 1 << 23, 1000)}, false));
}

void short_dot(Trial& trial) {
  const Index n = trial.unless_quick(50'000, 500);
  trial.describe("double ", n);
  const auto x = Data<double>::whole_numbers(n, 1);
  const auto y = Data<double>::whole_numbers(n, 2);
  const auto ours = [&] { return blas::dot(x, y); };
  const auto peer = [&] { return by_hand::dot(x.data(), y.data(), n); };
  require_same(ours(), peer());
  trial.time(ours, peer, on_gpu ? "cuBLAS" : "an OpenMP SIMD reduction");
}

}  // namespace

void add_blas1(Catalogue& catalogue) {
  catalogue.draw("axpy", any_vector<Routine::axpy>);
  catalogue.draw("scal", any_vector<Routine::scal>);
  catalogue.draw("dot", any_vector<Routine::dot>);
  catalogue.draw("nrm2", any_vector<Routine::nrm2>);
  catalogue.draw("asum", any_vector<Routine::asum>);
  catalogue.draw("iamax", any_vector<Routine::iamax>);
  catalogue.fix("dot", short_dot);
  catalogue.fix("asum", long_vector<Routine::asum>);
  catalogue.fix("iamax", long_vector<Routine::iamax>);
}

}  // namespace bench::sweep
