// Kokkos's generator pools, on weft's counter-based Random. The numbers are not Kokkos's.
#pragma once

#include "Kokkos_Core.hpp"
#include "weft/random.hpp"

namespace Kokkos {

/// Each function draws from [0, its MAX_), [0, end) or [begin, end); the real ones from [0, 1) by default.
template <class Space = DefaultExecutionSpace>
class Random_XorShift64 {
 public:
  using device_type = Space;

  static constexpr std::uint32_t MAX_URAND = UINT32_MAX;
  static constexpr std::uint64_t MAX_URAND64 = UINT64_MAX;
  static constexpr std::int32_t MAX_RAND = INT32_MAX;
  static constexpr std::int64_t MAX_RAND64 = INT64_MAX;

  WEFT_FUNCTION explicit Random_XorShift64(std::uint64_t seed, std::uint64_t stream = 0,
                                           std::uint64_t step = 0)
      : random_(seed, stream, step) {}

  WEFT_FUNCTION std::uint32_t urand(std::uint32_t end = MAX_URAND) { return between<std::uint32_t>(0, end); }
  WEFT_FUNCTION std::uint64_t urand64(std::uint64_t end = MAX_URAND64) {
    return between<std::uint64_t>(0, end);
  }
  WEFT_FUNCTION int rand(int end = MAX_RAND) { return between(0, end); }
  WEFT_FUNCTION std::int64_t rand64(std::int64_t end = MAX_RAND64) { return between<std::int64_t>(0, end); }
  WEFT_FUNCTION float frand(float end = 1) { return between(0.0F, end); }
  WEFT_FUNCTION double drand(double end = 1) { return between(0.0, end); }

  WEFT_FUNCTION std::uint32_t urand(std::uint32_t begin, std::uint32_t end) { return between(begin, end); }
  WEFT_FUNCTION std::uint64_t urand64(std::uint64_t begin, std::uint64_t end) { return between(begin, end); }
  WEFT_FUNCTION int rand(int begin, int end) { return between(begin, end); }
  WEFT_FUNCTION std::int64_t rand64(std::int64_t begin, std::int64_t end) { return between(begin, end); }
  WEFT_FUNCTION float frand(float begin, float end) { return between(begin, end); }
  WEFT_FUNCTION double drand(double begin, double end) { return between(begin, end); }

  WEFT_FUNCTION double normal(double mean = 0, double deviation = 1) {
    return mean + deviation * random_.normal();
  }

  template <weft_detail::Number T>
  WEFT_FUNCTION T between(T begin, T end) {
    if constexpr (std::is_integral_v<T>) {
      if (end <= begin) weft::abort("Kokkos random numbers: the range is empty");
      const std::uint64_t count = static_cast<std::uint64_t>(end) - static_cast<std::uint64_t>(begin);
      std::uint64_t bits = random_.bits64();
      while (bits < (0 - count) % count) bits = random_.bits64();  // these would favour the low remainders
      return static_cast<T>(static_cast<std::uint64_t>(begin) + bits % count);
    } else if constexpr (std::is_floating_point_v<T>) {
      return begin + (end - begin) * random_.uniform<T>();
    } else {
      const auto real_part = between(begin.real(), end.real());
      return {real_part, between(begin.imag(), end.imag())};
    }
  }

 private:
  weft::Random random_;
};

/// Each `get_state` starts a stream that no other call has had, so `free_state` has nothing to do.
template <class Space = DefaultExecutionSpace>
class Random_XorShift64_Pool {
 public:
  using generator_type = Random_XorShift64<Space>;
  using device_type = Device<typename Space::execution_space, typename Space::memory_space>;

  Random_XorShift64_Pool() = default;
  Random_XorShift64_Pool(std::uint64_t seed) { init(seed, 0); }
  Random_XorShift64_Pool(std::uint64_t seed, int states) { init(seed, states); }

  void init(std::uint64_t seed, int /*states*/) {
    seed_ = seed;
    streams_ = View<std::uint64_t, typename Space::memory_space>("Kokkos::Random_XorShift64_Pool");
    fills_ = View<std::uint64_t, HostSpace>("Kokkos::fill_random");
  }

  WEFT_FUNCTION generator_type get_state() const {
    return generator_type(seed_, weft::atomic_fetch_add(&streams_(), 1));
  }
  WEFT_FUNCTION generator_type get_state(int /*state*/) const { return get_state(); }
  WEFT_FUNCTION void free_state(const generator_type& /*generator*/) const {}

  /// The seed, and a step that no other fill or `get_state` has.
  std::pair<std::uint64_t, std::uint64_t> next_fill() const {
    return {seed_, weft::atomic_add_fetch(&fills_(), 1)};
  }

 private:
  std::uint64_t seed_ = 0;
  View<std::uint64_t, typename Space::memory_space> streams_;
  View<std::uint64_t, HostSpace> fills_;
};

template <class Space = DefaultExecutionSpace>
using Random_XorShift1024 = Random_XorShift64<Space>;
template <class Space = DefaultExecutionSpace>
using Random_XorShift1024_Pool = Random_XorShift64_Pool<Space>;

template <class Generator, weft_detail::Number T>
struct rand {
  WEFT_FUNCTION static T max() {
    if constexpr (std::is_arithmetic_v<T>) {
      return std::is_integral_v<T> ? std::numeric_limits<T>::max() : T(1);
    } else {
      return {1, 1};
    }
  }
  WEFT_FUNCTION static T draw(Generator& generator) { return generator.between(T(0), max()); }
  WEFT_FUNCTION static T draw(Generator& generator, const T& end) { return generator.between(T(0), end); }
  WEFT_FUNCTION static T draw(Generator& generator, const T& begin, const T& end) {
    return generator.between(begin, end);
  }
};

namespace weft_detail {

template <class V>
struct FillBetween {
  V view;
  std::pair<std::uint64_t, std::uint64_t> seed_and_step;
  typename V::value_type begin;
  typename V::value_type end;

  template <class... I>
  WEFT_FUNCTION void operator()(I... indices) const {
    std::uint64_t position = 0;
    int r = 0;
    ((position = position * view.extent(r++) + static_cast<std::uint64_t>(indices)), ...);
    view.access(indices...) =
        Random_XorShift64<>(seed_and_step.first, position, seed_and_step.second).between(begin, end);
  }
};

}  // namespace weft_detail

/// The values depend on the pool's seed and the number of fills before, and not on the layout or the back
/// end.
template <weft::ExecutionSpace Space, weft::WritableView V, class PoolSpace>
void fill_random(const Space& space, const V& view, const Random_XorShift64_Pool<PoolSpace>& pool,
                 const typename V::value_type& begin, const typename V::value_type& end) {
  constexpr std::size_t rank = weft::max<std::size_t>(V::rank.value, 1);
  Array<std::size_t, rank> extents{};
  for (std::size_t r = 0; r < rank; ++r) extents[r] = view.extent(r);
  weft::parallel_for("Kokkos::fill_random",
                     MDRangePolicy<Space, Rank<rank>>(space, Array<int, rank>{}, extents),
                     weft_detail::FillBetween<V>{view, pool.next_fill(), begin, end});
}

template <weft::ExecutionSpace Space, weft::WritableView V, class Pool>
void fill_random(const Space& space, const V& view, const Pool& pool, const typename V::value_type& end) {
  Kokkos::fill_random(space, view, pool, 0, end);
}

template <weft::WritableView V, class Pool, class... Limits>
void fill_random(const V& view, const Pool& pool, const Limits&... limits) {
  weft::fence();
  Kokkos::fill_random(typename V::execution_space{}, view, pool,
                      static_cast<typename V::value_type>(limits)...);
  weft::fence();
}

}  // namespace Kokkos
