// Kokkos's policies, patterns, reducers and atomics.
#pragma once

#include "spaces.hpp"
#include "unique_token.hpp"

// NOLINTBEGIN(misc-unused-using-decls)
namespace Kokkos {

using weft::AUTO, weft::AUTO_t, weft::ParallelForTag, weft::ParallelReduceTag, weft::PerTeam, weft::PerThread,
    weft::single;
using weft::ChunkSize, weft::Dynamic, weft::IndexType, weft::LaunchBounds, weft::Schedule, weft::Static;
using weft::fence, weft::parallel_for, weft::parallel_reduce, weft::parallel_scan;
using weft::Iterate, weft::MDRangePolicy, weft::RangePolicy, weft::Rank, weft::TeamPolicy;
using weft::TeamThreadRange, weft::TeamVectorRange, weft::ThreadVectorRange;

using weft::BAnd, weft::BOr, weft::LAnd, weft::LOr, weft::Max, weft::Min, weft::Prod, weft::Sum;
using weft::MaxLoc, weft::MinLoc, weft::MinMax, weft::MinMaxScalar, weft::ValLocScalar;

using weft::atomic_add, weft::atomic_add_fetch, weft::atomic_fetch_add;
using weft::atomic_and, weft::atomic_and_fetch, weft::atomic_fetch_and;
using weft::atomic_compare_exchange, weft::atomic_exchange, weft::atomic_load, weft::atomic_store;
using weft::atomic_dec, weft::atomic_inc, weft::memory_fence;
using weft::atomic_div, weft::atomic_div_fetch, weft::atomic_fetch_div;
using weft::atomic_fetch_max, weft::atomic_max, weft::atomic_max_fetch;
using weft::atomic_fetch_min, weft::atomic_min, weft::atomic_min_fetch;
using weft::atomic_fetch_mul, weft::atomic_mul, weft::atomic_mul_fetch;
using weft::atomic_fetch_or, weft::atomic_or, weft::atomic_or_fetch;
using weft::atomic_fetch_sub, weft::atomic_sub, weft::atomic_sub_fetch;
using weft::atomic_fetch_xor, weft::atomic_xor, weft::atomic_xor_fetch;

template <weft::AtomicValue T>
WEFT_FUNCTION void atomic_increment(T* place) {
  weft::atomic_inc(place);
}
template <weft::AtomicValue T>
WEFT_FUNCTION void atomic_decrement(T* place) {
  weft::atomic_dec(place);
}
template <weft::AtomicValue T>
WEFT_FUNCTION T atomic_fetch_inc(T* place) {
  return weft::atomic_fetch_add(place, T(1));
}
template <weft::AtomicValue T>
WEFT_FUNCTION T atomic_fetch_dec(T* place) {
  return weft::atomic_fetch_sub(place, T(1));
}
template <weft::AtomicValue T>
WEFT_FUNCTION void atomic_assign(T* place, const std::type_identity_t<T>& value) {
  weft::atomic_store(place, value);
}
template <weft::AtomicValue T>
WEFT_FUNCTION bool atomic_compare_exchange_strong(T* place, const std::type_identity_t<T>& expected,
                                                  const std::type_identity_t<T>& desired) {
  return weft::atomic_compare_exchange(place, expected, desired) == expected;
}

WEFT_FUNCTION inline void load_fence() { weft::memory_fence(); }
WEFT_FUNCTION inline void store_fence() { weft::memory_fence(); }

/// Users specialise this, which a using-declaration would not allow. weft's reducers then follow it.
template <class T>
struct reduction_identity {
  using is_not_specialised = void;
};

namespace weft_detail {

template <class T>
concept Number = std::is_arithmetic_v<T> || std::is_same_v<T, weft::complex<typename T::value_type>>;

template <class T>
concept HasKokkosIdentity = !Number<T> && !requires { typename reduction_identity<T>::is_not_specialised; };

}  // namespace weft_detail

template <weft_detail::Number T>
struct reduction_identity<T> : weft::reduction_identity<T> {};

template <class T, class Location>
struct MinMaxLocScalar {
  T min_val;
  T max_val;
  Location min_loc;
  Location max_loc;
};

/// MinLoc and MaxLoc at once.
template <class T, class Location, weft::AnySpace Space = HostSpace>
struct MinMaxLoc
    : weft::detail::ReducerBase<MinMaxLoc<T, Location, Space>, MinMaxLocScalar<T, Location>, Space> {
  using value_type = MinMaxLocScalar<T, Location>;
  using weft::detail::ReducerBase<MinMaxLoc, value_type, Space>::ReducerBase;

  WEFT_FUNCTION void init(value_type& value) const {
    const Location nowhere = reduction_identity<Location>::min();
    value = {reduction_identity<T>::min(), reduction_identity<T>::max(), nowhere, nowhere};
  }

  WEFT_FUNCTION void join(value_type& into, const value_type& from) const {
    ValLocScalar<T, Location> least{into.min_val, into.min_loc};
    ValLocScalar<T, Location> most{into.max_val, into.max_loc};
    MinLoc<T, Location>(least).join(least, {from.min_val, from.min_loc});
    MaxLoc<T, Location>(most).join(most, {from.max_val, from.max_loc});
    into = {least.val, most.val, least.loc, most.loc};
  }
};

template <class T, class Location>
MinMaxLoc(MinMaxLocScalar<T, Location>&) -> MinMaxLoc<T, Location>;

namespace Experimental {

/// Hints on how a launch should be made, which change no result.
struct WorkItemProperty {
  enum Hint { None, HintLightWeight, HintHeavyWeight, HintRegular, HintIrregular };
};

template <class Policy>
Policy require(const Policy& policy, WorkItemProperty::Hint /*hint*/) {
  return policy;
}

}  // namespace Experimental
}  // namespace Kokkos
// NOLINTEND(misc-unused-using-decls)

template <Kokkos::weft_detail::HasKokkosIdentity T>
struct weft::reduction_identity<T> : Kokkos::reduction_identity<T> {
  // A plain variable as a result is a sum, whatever else the user gave it.
  WEFT_FUNCTION static T sum() {
    if constexpr (requires { Kokkos::reduction_identity<T>::sum(); }) {
      return Kokkos::reduction_identity<T>::sum();
    } else {
      return T();
    }
  }
};
