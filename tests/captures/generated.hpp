// Types for a kernel to capture, generated from a seed while compiling.
//
// Each is made from a random number generator, and digests all its values into one number. The test keeps
// the digest of the numbers that were drawn, and a kernel must find the same.
#pragma once

#include <random>
#include <tuple>

#include "support/views.hpp"

namespace test::captures {

using Digest = std::uint64_t;

WEFT_FUNCTION constexpr Digest mix(Digest digest, Digest value) {
  digest = (digest ^ value) * 0x9e3779b97f4a7c15;
  return digest ^ digest >> 29;
}

struct Source {
  std::mt19937 random;
  Digest drawn = 0;

  int next() {
    const auto value = static_cast<int>(random() % 100 + 1);
    drawn = mix(drawn, static_cast<Digest>(value));
    return value;
  }
};

template <class T>
struct Number {
  T value;

  static Number make(Source& source) { return {static_cast<T>(source.next())}; }
  WEFT_FUNCTION Digest digest(Digest before) const { return mix(before, static_cast<Digest>(value)); }
};

struct Complex {
  weft::complex<double> value;

  static Complex make(Source& source) { return {{1.0 * source.next(), 1.0 * source.next()}}; }
  WEFT_FUNCTION Digest digest(Digest before) const {
    return mix(mix(before, static_cast<Digest>(value.real())), static_cast<Digest>(value.imag()));
  }
};

struct WithView {
  weft::View<int*> view;

  static WithView make(Source& source) { return {view_of<int>({0, source.next()})}; }
  WEFT_FUNCTION Digest digest(Digest before) const {
    return mix(before, static_cast<Digest>(weft::subview(view, 1)()));
  }
};

// Members of unlike sizes leave padding between them, or after.
template <class A, class B>
struct Both {
  A first;
  B second;

  static Both make(Source& source) { return {A::make(source), B::make(source)}; }
  WEFT_FUNCTION Digest digest(Digest before) const { return second.digest(first.digest(before)); }
};

template <class T, std::size_t Count>
struct Table {
  T rows[Count];

  static Table make(Source& source) { return make(source, std::make_index_sequence<Count>{}); }
  template <std::size_t... Row>
  static Table make(Source& source, std::index_sequence<Row...> /*rows*/) {
    return {{(static_cast<void>(Row), T::make(source))...}};
  }
  WEFT_FUNCTION Digest digest(Digest before) const {
    for (const T& row : rows) before = row.digest(before);
    return before;
  }
};

template <class T>
struct alignas(64) OverAligned {
  T inner;

  static OverAligned make(Source& source) { return {T::make(source)}; }
  WEFT_FUNCTION Digest digest(Digest before) const {
    return inner.digest(before + reinterpret_cast<std::uintptr_t>(this) % 64);
  }
};

// Only its own constructor copies it rightly. A GPU gets a kernel as bytes, so there it forgets its address.
template <class T, bool MayThrow>
class KnowsItsAddress {
 public:
  WEFT_FUNCTION explicit KnowsItsAddress(const T& inner) : inner_(inner) {}
  WEFT_FUNCTION KnowsItsAddress(const KnowsItsAddress& other) noexcept(!MayThrow)
      : inner_(other.inner_), intact_(other.is_intact()) {}
  KnowsItsAddress& operator=(const KnowsItsAddress&) = delete;

  static KnowsItsAddress make(Source& source) { return KnowsItsAddress(T::make(source)); }
  WEFT_FUNCTION Digest digest(Digest before) const { return inner_.digest(before + (is_intact() ? 0 : 1)); }

 private:
  WEFT_FUNCTION bool is_intact() const {
    WEFT_IF_HOST(return intact_ && ~address_ == reinterpret_cast<std::uintptr_t>(this);)
    WEFT_IF_DEVICE(return intact_;)
  }

  T inner_;
  std::uintptr_t address_ = ~reinterpret_cast<std::uintptr_t>(this);
  bool intact_ = true;
};

template <Digest Seed, class... Choices>
using OneOf = std::tuple_element_t<mix(Seed, 1) % sizeof...(Choices), std::tuple<Choices...>>;

template <Digest Seed, int Depth>
struct Generate {
  using Left = typename Generate<mix(Seed, 2), Depth - 1>::type;
  using Right = typename Generate<mix(Seed, 3), Depth - 1>::type;
  using type =
      OneOf<Seed, Both<Left, Right>, Both<Table<Left, 2 + Seed % 5>, Right>, Both<Left, Table<Right, 5>>,
            Both<Left, OverAligned<Right>>, Both<KnowsItsAddress<Left, Seed % 2 == 0>, Right>>;
};

template <Digest Seed>
struct Generate<Seed, 0> {
  using type = OneOf<Seed, Number<char>, Number<short>, Number<float>, Number<double>, Complex, WithView,
                     Both<Number<int>, Number<double>>, Both<Number<double>, Number<char>>>;
};

template <Digest Seed>
using Generated = typename Generate<Seed, 2>::type;

}  // namespace test::captures
