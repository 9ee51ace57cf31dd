// How the lanes of a Simd are held: as one of the compiler's vectors if they fit a register, or as an array.
#pragma once

#include "weft/base/complex.hpp"
#include "weft/base/integer.hpp"
#include "weft/simd/instruction_sets.hpp"
#include "weft/simd/unrolled.hpp"

namespace WEFT_NAMESPACE {

/// What vectors, tiles and the BLAS compute with: float, double, their complex forms, or an integer type.
template <class T>
concept SimdScalar = std::is_same_v<detail::Real<T>, float> || std::is_same_v<detail::Real<T>, double> ||
                     (std::is_integral_v<T> && !std::is_same_v<T, bool> && !std::is_const_v<T>);

namespace detail {

// How many real numbers make up a T.
template <class T>
inline constexpr int reals_in = is_complex<T> ? 2 : 1;

// How many of T fill one of the set's vectors.
template <class Isa, class T>
inline constexpr int lanes_of = static_cast<int>(max(Isa::vector_bytes / Index{sizeof(T)}, 1));

template <class T, int Lanes, class Isa>
inline constexpr bool fits_register = Lanes > 1 && Lanes <= lanes_of<Isa, T>;

// An array is aligned so that a GPU can move it in one access.
template <class T, int Lanes, bool Vector>
struct LaneStorage {
  struct alignas(min(Lanes* Index{sizeof(T)}, 16)) Type {
    T elements[std::size_t{Lanes}];

    WEFT_FORCE_INLINE T& operator[](int lane) { return elements[lane]; }
    WEFT_FORCE_INLINE const T& operator[](int lane) const { return elements[lane]; }
  };
};

// A complex lane is two of the vector's. GCC drops these attributes from an alias declaration.
template <class T, int Lanes>
struct LaneStorage<T, Lanes, true> {
  typedef Real<T> Type __attribute__((vector_size(Lanes * sizeof(T))));  // NOLINT(modernize-use-using)
  typedef Real<T> Unaligned                                              // NOLINT(modernize-use-using)
      __attribute__((vector_size(Lanes * sizeof(T)), aligned(alignof(Real<T>)), may_alias));
};

template <class T, int Lanes, class Isa,
          bool InMemory = fits_register<T, Lanes, Isa> && Isa::is_chosen_at_run_time>
struct LanesOf {
  typename LaneStorage<T, Lanes, fits_register<T, Lanes, Isa>>::Type lanes_{};
};

// Where only some functions are compiled for a set, a call between the two kinds must not pass a vector in a
// register. A copy constructor that is not trivial sees to that.
template <class T, int Lanes, class Isa>
struct LanesOf<T, Lanes, Isa, true> {
  LanesOf() = default;
  // NOLINTNEXTLINE(modernize-use-equals-default)
  WEFT_FORCE_INLINE LanesOf(const LanesOf& other) noexcept : lanes_(other.lanes_) {}
  LanesOf& operator=(const LanesOf&) = default;
  ~LanesOf() = default;

  typename LaneStorage<T, Lanes, true>::Type lanes_{};
};

// The signed integer as wide as a T, or as a part of a complex one.
template <class T, std::size_t Bytes = sizeof(Real<T>)>
using IntegerLike = std::conditional_t<
    Bytes == 1, std::int8_t,
    std::conditional_t<Bytes == 2, std::int16_t, std::conditional_t<Bytes == 4, std::int32_t, std::int64_t>>>;

template <class T>
using Unsigned =
    typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>, std::type_identity<T>>::type;

// What a T is computed in, so that no integer overflows.
template <class T>
using WrappingLane = std::conditional_t<(sizeof(T) < sizeof(int)), unsigned, Unsigned<T>>;

// Unrolling more lanes gains nothing, and makes unoptimised builds huge.
inline constexpr int most_unrolled_lanes = 16;

template <int Lanes, class Step>
WEFT_FORCE_INLINE void for_each_lane(const Step& step) {
  if constexpr (Lanes <= most_unrolled_lanes) {
    unrolled<Lanes>(step);
  } else {
    for (int lane = 0; lane < Lanes; ++lane) step(lane);
  }
}

// A number that every lane can take. An integer lane would silently cut a fraction off.
template <class U, class T>
concept Broadcastable =
    (std::is_arithmetic_v<U> && !(std::is_integral_v<T> && std::is_floating_point_v<U>)) ||
    (is_complex<U> && is_complex<T>);

}  // namespace detail

template <SimdScalar T, int Lanes = detail::lanes_of<detail::NativeIsa, T>, class Isa = detail::NativeIsa>
class Simd;

namespace detail {

template <class T>
inline constexpr bool is_simd = false;
template <class T, int Lanes, class Isa>
inline constexpr bool is_simd<Simd<T, Lanes, Isa>> = true;

// A whole vector of an instruction set.
template <class Isa, class T>
using SimdOf = Simd<T, lanes_of<Isa, T>, Isa>;

struct SimdAccess {
  template <class V>
  WEFT_FORCE_INLINE static auto& lanes(V& v) {
    return v.lanes_;
  }
};

}  // namespace detail
}  // namespace WEFT_NAMESPACE
