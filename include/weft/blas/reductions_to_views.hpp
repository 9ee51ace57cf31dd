// The level-1 reductions that leave their result in a rank-0 view, and so need not wait for it.
#pragma once

#include "weft/blas/factor.hpp"
#include "weft/blas/reductions.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// The sums of squares at the three scales that nrm2 may try. Only the host could ask for a second pass.
struct ScaledSquares {
  double plain;
  double shrunk;
  double grown;
};

template <class X>
struct NormTerms {
  using cost = CheapTerms;
  using value_type = ScaledSquares;

  X x;
  RealIn<X>* result;
  // As members, they keep -ffast-math from moving a scale out of its square or into the root.
  double zero;
  double shrink;
  double grow;

  WEFT_FORCE_INLINE void operator()(Index i, ScaledSquares& sums) const {
    add(weft::real(x(i)), sums);
    if constexpr (is_complex<typename X::non_const_value_type>) add(x(i).imag(), sums);
  }

  // A scaled sum leaves out the parts that cannot matter when it is used. They would underflow or overflow.
  WEFT_FORCE_INLINE void add(double part, ScaledSquares& sums) const {
    sums.plain += part * part;
    if constexpr (std::is_same_v<RealIn<X>, double>) {
      const double shrunk = (weft::abs(part) > 0x1p300 ? shrink : zero) * part + zero;
      const double grown = (weft::abs(part) < 0x1p-300 ? grow : zero) * part + zero;
      sums.shrunk += shrunk * shrunk;
      sums.grown += grown * grown;
    }
  }

  WEFT_FORCE_INLINE void init(ScaledSquares& sums) const { sums = {}; }

  WEFT_FORCE_INLINE void join(ScaledSquares& into, const ScaledSquares& from) const {
    into = {into.plain + from.plain, into.shrunk + from.shrunk, into.grown + from.grown};
  }

  WEFT_FUNCTION void final(ScaledSquares& sums) const {
    const volatile double root = std::sqrt(sums.plain);  // or -ffast-math would take it after the cast
    double norm = root;
    if constexpr (std::is_same_v<RealIn<X>, double>) {
      if (norm > 0x1p511) {
        norm = std::sqrt(sums.shrunk) * grow;
      } else if (norm < 0x1p-450) {
        norm = std::sqrt(sums.grown) * shrink;
      }
    }
    *result = static_cast<RealIn<X>>(norm);
  }
};

template <class Result, class X>
void check_reduction(const char* name, const Result& result, const X& x) {
  check_readable(name, named("x", x));
  check_writable(name, named("the result", result));
}

template <bool Conjugates, class Space, class Result, class X, class Y>
void dot_to_view(const Space& space, const char* name, const Result& result, const X& x, const Y& y) {
  check_extents(name, named("x", x), 0, named("y", y), 0);
  check_readable(name, named("y", y));
  check_reduction(name, result, x);
  weft::parallel_reduce(name, RangePolicy<Space>(space, 0, x.size()),
                        DotTerms<typename Result::value_type, Conjugates, X, Y>{x, y}, result);
}

}  // namespace detail

namespace blas {

/// A rank-0 view in the memory of a reduction's input, for its result of type T.
template <class V, class X, class T = typename X::non_const_value_type>
concept ResultViewFor = WritableView<V> && ScalarViewFor<V, X, T>;

/// These are `dot`, `dotu`, `nrm2` and `asum` with a view for the result, which is written in order on
/// `space`.
template <Input<1> X, InputLike<typename X::non_const_type> Y, ResultViewFor<X> Result, SpaceFor<X> Space>
void dot(const Space& space, const Result& result, const X& x, const Y& y) {
  detail::dot_to_view<true>(space, "dot", result, x, y);
}

template <Input<1> X, InputLike<typename X::non_const_type> Y, ResultViewFor<X> Result>
void dot(const Result& result, const X& x, const Y& y) {
  blas::dot(typename X::execution_space{}, result, x, y);
}

template <Input<1> X, InputLike<typename X::non_const_type> Y, ResultViewFor<X> Result, SpaceFor<X> Space>
void dotu(const Space& space, const Result& result, const X& x, const Y& y) {
  detail::dot_to_view<false>(space, "dotu", result, x, y);
}

template <Input<1> X, InputLike<typename X::non_const_type> Y, ResultViewFor<X> Result>
void dotu(const Result& result, const X& x, const Y& y) {
  blas::dotu(typename X::execution_space{}, result, x, y);
}

template <Input<1> X, ResultViewFor<X, detail::RealIn<X>> Result, SpaceFor<X> Space>
  requires Scalar<typename X::non_const_value_type>
void nrm2(const Space& space, const Result& result, const X& x) {
  detail::check_reduction("nrm2", result, x);
  if (detail::is_recording())
    return detail::record_call(space, "nrm2",
                               [=](std::string_view /*label*/) { blas::nrm2(space, result, x); });
  const detail::Workspace room(space, sizeof(detail::ScaledSquares));
  const View<detail::ScaledSquares, typename Space::memory_space> sums(
      room.template as<detail::ScaledSquares>());
  const volatile double unseen[] = {0, 0x1p-600, 0x1p600};
  weft::parallel_reduce("nrm2", RangePolicy<Space>(space, 0, x.size()),
                        detail::NormTerms<X>{x, result.data(), unseen[0], unseen[1], unseen[2]}, sums);
}

template <Input<1> X, ResultViewFor<X, detail::RealIn<X>> Result>
  requires Scalar<typename X::non_const_value_type>
void nrm2(const Result& result, const X& x) {
  blas::nrm2(typename X::execution_space{}, result, x);
}

template <Input<1> X, ResultViewFor<X, detail::RealIn<X>> Result, SpaceFor<X> Space>
void asum(const Space& space, const Result& result, const X& x) {
  detail::check_reduction("asum", result, x);
  weft::parallel_reduce("asum", RangePolicy<Space>(space, 0, x.size()), detail::SizeTerms<X>{x}, result);
}

template <Input<1> X, ResultViewFor<X, detail::RealIn<X>> Result>
void asum(const Result& result, const X& x) {
  blas::asum(typename X::execution_space{}, result, x);
}

}  // namespace blas
}  // namespace WEFT_NAMESPACE
