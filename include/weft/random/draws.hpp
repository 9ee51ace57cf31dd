// Draws several elements of a fill at once. Each is the first number that a Random draws from its own stream.
#pragma once

#include "weft/random/generator.hpp"
#include "weft/simd/unrolled.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T, class Part>
WEFT_FORCE_INLINE T from_parts(const Part& part) {
  if constexpr (is_complex<T>) {
    return {static_cast<Real<T>>(part(0)), static_cast<Real<T>>(part(1))};
  } else {
    return static_cast<T>(part(0));
  }
}

// The last two steps lead from one element to the next.
struct Draws {
  RoundKeys keys;
  std::uint32_t step;
  Index address_step;
  Index stream_step;

  // A Word is one number, or a Simd with a lane for each stream.
  template <class Word, class Stream>
  WEFT_FORCE_INLINE Array<Word, 4> block(int number, const Stream& stream) const {
    return philox<Word>(
        {static_cast<Word>(number), step, static_cast<Word>(stream), static_cast<Word>(stream >> 32)}, keys);
  }

  // Part 0 is the real one, and part 1 the imaginary.
  template <class T, bool Normal, class Word, class Stream>
  WEFT_FORCE_INLINE auto part(int which, const Stream& stream) const {
    const Array<Word, 4> words = block<Word>(Normal ? which : 0, stream);
    if constexpr (Normal) {
      return box_muller(unit_double(words[0], words[1]), unit_double(words[2], words[3]));
    } else if constexpr (std::is_same_v<Real<T>, float>) {
      return unit_float(words[which]);
    } else {
      return unit_double(words[2 * which], words[2 * which + 1]);
    }
  }

  template <class T, bool Normal>
  WEFT_FORCE_INLINE T one(std::uint64_t stream) const {
    return from_parts<T>([&](int which)
                             WEFT_DETAIL_INLINED { return part<T, Normal, std::uint32_t>(which, stream); });
  }
};

// A thread's elements share the work of finding them. Their indices lie `gap` apart, so that neighbouring
// threads write neighbours. Streams of 32 bits save a multiplication.
template <class T, bool Normal, class Stream, int Count>
struct DrawSpread {
  Draws draws;
  Index gap;
  int whole_gaps;  // in the extent

  WEFT_FORCE_INLINE void operator()(T* to, Index first_stream, Index indices_left) const {
    const auto stream = [&](int k) WEFT_DETAIL_INLINED -> std::uint64_t {
      return static_cast<std::uint64_t>(static_cast<Stream>(first_stream) +
                                        static_cast<Stream>(k) * static_cast<Stream>(draws.stream_step));
    };
    T values[std::size_t{Count}];
    if constexpr (Normal) {
      // In lanes, the elements share each constant of the series.
      Simd<double, Count, NoVectors> parts[reals_in<T>];
      unrolled<reals_in<T>>([&](int which) WEFT_DETAIL_INLINED {
        Simd<double, Count, NoVectors> second;
        unrolled<Count>([&](int k) WEFT_DETAIL_INLINED {
          const PhiloxBlock words = draws.block<std::uint32_t>(which, stream(k));
          parts[which].set(k, unit_double(words[0], words[1]));
          second.set(k, unit_double(words[2], words[3]));
        });
        parts[which] = box_muller(parts[which], second);
      });
      unrolled<Count>([&](int k) WEFT_DETAIL_INLINED {
        values[k] = from_parts<T>([&](int which) WEFT_DETAIL_INLINED { return parts[which][k]; });
      });
    } else {
      unrolled<Count>([&](int k) WEFT_DETAIL_INLINED { values[k] = draws.one<T, false>(stream(k)); });
    }
    const int count = whole_gaps + (indices_left > whole_gaps * gap ? 1 : 0);
    unrolled<Count>([&](int k) WEFT_DETAIL_INLINED {
      if (k < count) to[k * draws.address_step] = values[k];
    });
  }
};

template <class Isa, class T, bool Normal>
[[gnu::always_inline]] inline void draw_in_vectors(const Draws& shared, T* to, Index first_stream,
                                                   Index count) {
  const Draws draws = shared;
  if constexpr (!Isa::multiplies_halves) {
    for (Index i = 0; i < count; ++i)
      to[i * draws.address_step] =
          draws.one<T, Normal>(static_cast<std::uint64_t>(first_stream + i * draws.stream_step));
  } else {
    using Words = SimdOf<Isa, std::uint64_t>;
    constexpr int lanes = Words::size();
    Words streams([&](int lane) WEFT_DETAIL_INLINED { return first_stream + lane * draws.stream_step; });
    for (Index i = 0; i < count; i += lanes, streams += lanes * draws.stream_step) {
      double parts[reals_in<T>][std::size_t{lanes}];
      unrolled<reals_in<T>>([&](int which) WEFT_DETAIL_INLINED {
        draws.part<T, Normal, Words>(which, streams).store(parts[which]);
      });
      const auto value = [&](int lane) WEFT_DETAIL_INLINED {
        return from_parts<T>([&](int which) WEFT_DETAIL_INLINED { return parts[which][lane]; });
      };
      if (draws.address_step == 1 && count - i >= lanes) {
        for (int lane = 0; lane < lanes; ++lane) to[i + lane] = value(lane);
      } else {
        for (int lane = 0; lane < lanes && lane < count - i; ++lane)
          to[(i + lane) * draws.address_step] = value(lane);
      }
    }
  }
}

// Up to `length` elements with consecutive indices, in the processor's widest vectors.
template <class T, bool Normal>
class DrawConsecutive {
 public:
  DrawConsecutive(const Draws& draws, Index length)
      : draws_(draws), length_(length), draw_(for_instruction_set<double, Function>([]<class Isa>(Isa) {
          return &Isa::template run<draw_in_vectors<Isa, T, Normal>, const Draws&, T*, Index, Index>;
        })) {}

  WEFT_FORCE_INLINE void operator()(T* to, Index first_stream, Index indices_left) const {
    draw_(draws_, to, first_stream, min(indices_left, length_));
  }

 private:
  using Function = void(const Draws&, T*, Index, Index);

  Draws draws_;
  Index length_;
  Function* draw_;
};

}  // namespace WEFT_NAMESPACE::detail
