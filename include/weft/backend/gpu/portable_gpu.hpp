// The members of `Gpu` that need no instruction of their own. A vendor's `Gpu` derives from this, and hides
// those for which it has one. cuda/gpu.hpp says what each does.
#pragma once

#include <cmath>

#include "weft/base/address.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Vendor>
struct PortableGpu {
  static WEFT_DEVICE void* team_scratch() { return Vendor::dynamic_shared_memory(); }

  template <std::size_t Bytes>
  static constexpr bool copies_async = false;

  template <std::size_t Bytes>
  static WEFT_DEVICE void start_copy(void* to, Address from, bool present) = delete;
  template <class T>
  static WEFT_DEVICE void start_partial_copy(T* to, Address from, int count) = delete;
  static WEFT_DEVICE void commit_copies() {}
  template <int Pending>
  static WEFT_DEVICE void wait_for_copies() {}

  static WEFT_DEVICE void await_earlier_kernels() {}
  static WEFT_DEVICE void prefetch(Address /*line*/) {}

  static WEFT_DEVICE unsigned warp_maximum(unsigned word) {
    for (int half = Vendor::warp_lanes / 2; half > 0; half /= 2) {
      const unsigned other = Vendor::shuffle_down(word, half, Vendor::whole_warp);
      word = other > word ? other : word;
    }
    return Vendor::shuffle(word, 0, Vendor::whole_warp);
  }

  static WEFT_DEVICE bool any_lane(bool condition) { return Vendor::lanes_where(condition) != 0; }

  template <class Real>
  static WEFT_DEVICE Real reciprocal(Real x) {
    return 1 / x;
  }
  template <class Real>
  static WEFT_DEVICE Real reciprocal_root(Real x) {
    return 1 / std::sqrt(x);
  }

  static WEFT_DEVICE int lowest_bit(unsigned word) { return __builtin_ctz(word); }
  static WEFT_DEVICE int highest_bit(unsigned word) { return 31 - __builtin_clz(word); }

  template <class Unit, bool Global>
  static WEFT_DEVICE Unit load_16_bytes(const void* from) {
    Unit unit;
    __builtin_memcpy(&unit, __builtin_assume_aligned(from, 16), 16);
    return unit;
  }

  template <bool Global, class Unit>
  static WEFT_DEVICE void store_16_bytes(void* to, const Unit& unit) {
    __builtin_memcpy(__builtin_assume_aligned(to, 16), &unit, 16);
  }

  template <class Unit>
  static WEFT_DEVICE Unit load_16_bytes_once(const void* from) {
    return load_16_bytes<Unit, true>(from);
  }

  template <class Pair>
  static WEFT_DEVICE Pair load_constant_pair(const double* first) {
    return load_16_bytes<Pair, true>(first);
  }
};

}  // namespace WEFT_NAMESPACE::detail
