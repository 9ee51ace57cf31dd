// Elements picked by a mask: extract, compress and nonzero.
#pragma once

#include <array>

#include "weft/array/gather.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// An array as a sequence. Unit is as for a cursor.
template <int Unit, class Cursor>
struct Flattened {
  Cursor cursor;

  WEFT_FORCE_INLINE auto operator[](Index i) const { return cursor.template at<Unit>(Point<1>{i}); }
};

// Calls use(sequence) with the elements in C order. Those that do not lie in that order are copied first.
template <class Space, class Node, class Use>
void with_flattened(const Space& space, const char* name, const Node& node, const Use& use) {
  using T = typename Node::value_type;
  constexpr int rank = max(Node::rank, 1);
  const Shape shape = in_c_order(shape_in_memory_order(name, node));
  const auto walk = Walk<rank>::along(shape);
  if (all_steps(node, walk, [&](const Point<rank>& steps) { return walk.is_contiguous(steps); })) {
    auto cursor = node.template cursor<1>([](const Shape& /*operand*/) { return Point<1>{1}; });
    use(Flattened<0, decltype(cursor)>{cursor});
  } else if constexpr (rank == 1) {
    use(Flattened<-1, decltype(cursor_for(node, walk))>{cursor_for(node, walk)});
  } else {
    const Buffer<Space, T> buffer(space, shape);
    write_elements<rank>(space, name, buffer.target(), node);
    use(Flattened<0, MemoryCursor<T, 1>>{{buffer.source().data, {1}}});
  }
}

struct IsNonzero {
  template <class T>
  WEFT_FORCE_INLINE bool operator()(const T& x) const {
    return x != T{};
  }
};

// The truth values of a chunk of elements, as bits.
template <Index Chunk>
using FlagWord = std::conditional_t<(Chunk <= 8), std::uint8_t, std::uint64_t>;

template <Index Chunk, class Flags>
struct PackFlags {
  Flags flags;
  Index count;
  FlagWord<Chunk>* words;

  WEFT_FORCE_INLINE void operator()(Index chunk, Index& total) const {
    const Index first = chunk * Chunk;
    FlagWord<Chunk> word = 0;
    if constexpr (Chunk <= 8) {
      WEFT_UNROLL
      for (int k = 0; k < Chunk; ++k) {
        const bool flag = flags[min(first + k, count - 1)];
        word = static_cast<std::uint8_t>(word | (flag && first + k < count ? 1 << k : 0));
      }
    } else if (first + Chunk <= count) {
      // A loop over bytes vectorises, and one product then gathers the lowest bits of eight.
      unsigned char bytes[std::size_t{Chunk}];
      WEFT_DETAIL_KEEP_LOOP
      for (Index k = 0; k < Chunk; ++k) bytes[k] = flags[first + k] ? 1 : 0;
      static_assert(std::endian::native == std::endian::little);
      for (Index k = 0; k < Chunk; k += 8) {
        std::uint64_t eight = 0;
        __builtin_memcpy(&eight, bytes + k, sizeof eight);
        word |= eight * 0x0102'0408'1020'4080U >> 56 << k;
      }
    } else {
      for (Index k = 0; first + k < count; ++k) word |= std::uint64_t{flags[first + k] ? 1U : 0U} << k;
    }
    words[chunk] = word;
    total += count_ones(word);
  }
};

template <Index Chunk, class From, class T>
struct CopyFlagged {
  const FlagWord<Chunk>* words;
  From from;
  T* to;

  WEFT_FORCE_INLINE void operator()(Index chunk, Index& before, bool final) const {
    std::uint64_t word = words[chunk];
    Index place = before;
    before += count_ones(word);
    if (!final) return;
    const Index first = chunk * Chunk;
    if (Chunk > 8 && before - place > Chunk / 4) {
      // Of a dense chunk every element up to the last kept one is stored, and overwritten unless it is kept.
      const Index end = first + count_significant_bits(word);
      for (Index i = first; i < end; ++i, word >>= 1) {
        to[place] = from[i];
        place += static_cast<Index>(word & 1);
      }
      return;
    }
    T* __restrict const out = to;
    if constexpr (Chunk <= 8) {
      WEFT_UNROLL
      for (int k = 0; k < Chunk; ++k) {
        if ((word >> k & 1) != 0) out[place++] = from[first + k];
      }
    } else {
      for (; word != 0; word &= word - 1) out[place++] = from[first + count_trailing_zeros(word)];
    }
  }
};

// Which elements of a mask are true. It reads the mask once, and waits for their number.
template <class Space, class Mask>
class Selection {
  static constexpr Index chunk = Kernels<Space>::selection_chunk;

 public:
  Selection(const Space& space, const char* name, const Mask& mask)
      : on_{space, name},
        name_(name),
        words_(on_.template make_buffer<FlagWord<chunk>>(ceil_div(static_cast<Index>(mask.size()), chunk))) {
    if (mask.size() == 0) return;
    auto flags = qualified_only::map(IsNonzero{}, mask);
    with_flattened(space, name, NodeOf<decltype(flags)>{flags}, [&]<class Flags>(const Flags& flat) {
      on_.reduce(sequences::length(words_),
                 PackFlags<chunk, Flags>{flat, static_cast<Index>(mask.size()), words_.data()}, count_);
    });
  }

  // A new vector of the elements of an array of the mask's size that it selects. It lives with the
  // mask if the array reads no memory.
  template <class Node>
  auto of(const Node& node) const {
    using T = typename Node::value_type;
    auto result =
        new_result_of<T, 1, std::conditional_t<std::is_void_v<typename Node::Memory>, NodeOf<Mask>, Node>>(
            on_.space, name_, Geometry<1>{{count_}, {1}});
    if (count_ == 0) return result;
    with_flattened(on_.space, name_, node, [&]<class From>(const From& flat) {
      weft::parallel_scan(name_, RangePolicy<Space>(on_.space, 0, words_.size()),
                          CopyFlagged<chunk, From, T>{words_.data(), flat, result.data()});
    });
    return result;
  }

 private:
  sequences::Launcher<Space> on_;
  const char* name_;
  View<FlagWord<chunk>*, typename Space::memory_space> words_;
  Index count_ = 0;
};

template <class Space, class Mask>
auto true_places(const Space& space, const char* name, const Mask& mask) {
  return Selection(space, name, mask).of(IndexNode<1>{Geometry<1>{{static_cast<Index>(mask.size())}, {1}}});
}

struct IndexAlong {
  Index stride;
  Index extent;

  WEFT_FORCE_INLINE Index operator()(Index place) const { return place / stride % extent; }
};

template <class T>
concept MaskArray = AnyArray<T> && (ComplexOrReal<ElementOf<T>> || ShortReal<ElementOf<T>>);

// Where two arrays are computed unless told otherwise. One of them may read no memory.
template <class A, class B>
using SpaceOfBoth = std::conditional_t<std::is_void_v<typename NodeOf<A>::Memory>, SpaceOf<B>, SpaceOf<A>>;

namespace qualified_only {

/// A new vector of the elements where the mask is true, with the last index fastest: NumPy's `array[mask]`.
/// It waits for their number. Throws Error unless the two have the same extents.
template <MaskArray Mask, AnyArray A, SpaceForArray<A> Space>
  requires(rank_of<Mask> == rank_of<A>) && SpaceForArray<Space, Mask> &&
          std::is_trivially_copyable_v<ElementOf<A>>
auto extract(const Space& space, const Mask& mask, const A& array) {
  for (int r = 0; r < rank_of<A>; ++r) {
    if (mask.extent(r) == array.extent(r)) continue;
    throw_error(Message() << "extract: the mask must have the array's extents, but "
                          << described(NodeOf<Mask>{mask}).text() << " and "
                          << described(NodeOf<A>{array}).text());
  }
  return Selection(space, "extract", mask).of(NodeOf<A>{array});
}

/// The same on the default instance.
template <MaskArray Mask, AnyArray A>
auto extract(const Mask& mask, const A& array)
    -> decltype(qualified_only::extract(SpaceOfBoth<A, Mask>{}, mask, array)) {
  return qualified_only::extract(SpaceOfBoth<A, Mask>{}, mask, array);
}

/// A new view of the slices along an axis where a vector `mask` is true. A view's layout is kept. It waits
/// for their number. Throws Error unless the mask is as long as the axis.
template <MaskArray Mask, AnyArray A, SpaceForArray<A> Space, class... Along>
  requires(rank_of<Mask> == 1) && SpaceForArray<Space, Mask> && HasSlices<A, Along...>
auto compress(const Space& space, const Mask& mask, const A& array, Along... axis) {
  const int dimension = dimension_of("compress", axis_or_first(axis...), rank_of<A>);
  if (mask.size() != array.extent(dimension)) {
    throw_error(Message() << "compress: the mask has " << mask.size() << " elements for axis " << dimension
                          << ", but " << described(NodeOf<A>{array}).text());
  }
  if constexpr (rank_of<A> == 1) {
    return Selection(space, "compress", mask).of(NodeOf<A>{array});
  } else {
    return gather(space, "compress", evaluated(space, array), true_places(space, "compress", mask),
                  dimension);
  }
}

/// The same on the default instance.
template <MaskArray Mask, AnyArray A, class... Along>
auto compress(const Mask& mask, const A& array, Along... axis)
    -> decltype(qualified_only::compress(SpaceOfBoth<A, Mask>{}, mask, array, axis...)) {
  return qualified_only::compress(SpaceOfBoth<A, Mask>{}, mask, array, axis...);
}

/// The indices of the elements that are not zero, with the last index fastest. A vector gives one new view,
/// and any other array a std::array of one for each dimension. It waits for their number.
template <MaskArray A, SpaceForArray<A> Space>
  requires(rank_of<A> > 0)
auto nonzero(const Space& space, const A& array) {
  auto places = true_places(space, "nonzero", array);
  if constexpr (rank_of<A> == 1) {
    return places;
  } else {
    const Shape shape = in_c_order(NodeOf<A>{array}.shape());
    std::array<decltype(places), std::size_t{rank_of<A>}> indices;
    for (std::size_t r = 0; r < indices.size(); ++r)
      indices[r] = qualified_only::eval(
          space, qualified_only::map(IndexAlong{shape.stride[r], shape.extent[r]}, places));
    return indices;
  }
}

/// The same on the default instance.
template <MaskArray A>
  requires(rank_of<A> > 0)
auto nonzero(const A& array) {
  return qualified_only::nonzero(SpaceOf<A>{}, array);
}

}  // namespace qualified_only
}  // namespace detail
}  // namespace WEFT_NAMESPACE
