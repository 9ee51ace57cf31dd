// What to write in place of a call of the array functions that matches none of their forms.
#pragma once

#include "weft/array/operators.hpp"

namespace WEFT_NAMESPACE::detail {
namespace mistakes {

struct AnArray {
  AnArray(const AnyArray auto& /*array*/) {}
};

}  // namespace mistakes

namespace qualified_only {

WEFT_DETAIL_MISTAKEN_CALL(
    give_a_writable_View_and_an_array_of_no_higher_rank_in_the_same_memory,
    "weft: assign takes a View that is not const, then a number or an array of no higher "
    "rank in the same memory space; to copy between spaces write weft::deep_copy(to, from)",
    assign(Any, Any, Any = {}));

WEFT_DETAIL_MISTAKEN_CALL(give_rand_a_Seed_first,
                          "weft: rand takes a seed before the extents, as in weft::rand(weft::Seed{1}, m, n)",
                          rand(mistakes::Number, Any = {}, Any = {}, Any = {}));

#define WEFT_DETAIL_NEEDS_AXIS(name)                                                                    \
  WEFT_DETAIL_MISTAKEN_CALL(write_the_axis_as_Axis,                                                     \
                            "weft: name an axis of the array, as in weft::" #name "(a, weft::Axis{0})", \
                            name(mistakes::AnArray, mistakes::Number = 0))

WEFT_DETAIL_NEEDS_AXIS(sum);
WEFT_DETAIL_NEEDS_AXIS(mean);
WEFT_DETAIL_NEEDS_AXIS(cumsum);
WEFT_DETAIL_NEEDS_AXIS(flip);

#undef WEFT_DETAIL_NEEDS_AXIS

#define WEFT_DETAIL_NEEDS_ORDER(name)                                                            \
  WEFT_DETAIL_MISTAKEN_CALL(                                                                     \
      give_an_array_of_real_numbers_and_an_Axis,                                                 \
      "weft: write weft::" #name "(a) or weft::" #name                                           \
      "(a, weft::Axis{0}), for an array of real numbers; of complex ones, take weft::abs first", \
      name(mistakes::AnArray, Any = {}))

WEFT_DETAIL_NEEDS_ORDER(argmax);
WEFT_DETAIL_NEEDS_ORDER(argmin);

#undef WEFT_DETAIL_NEEDS_ORDER

#define WEFT_DETAIL_NEEDS_NUMBERS(name)                                                                \
  WEFT_DETAIL_MISTAKEN_CALL(give_an_array_of_numbers_then_an_Axis_then_a_Ddof,                         \
                            "weft: write weft::" #name                                                 \
                            "(a, weft::Axis{0}, weft::Ddof{1}), or leave out either of the last two; " \
                            "convert 16-bit reals with weft::astype<float> first",                     \
                            name(mistakes::AnArray, Any = {}, Any = {}))

WEFT_DETAIL_NEEDS_NUMBERS(var);
WEFT_DETAIL_NEEDS_NUMBERS(std);

#undef WEFT_DETAIL_NEEDS_NUMBERS

WEFT_DETAIL_MISTAKEN_CALL(
    give_an_array_integer_indices_and_an_Axis,
    "weft: write weft::take(a, indices, weft::Axis{0}), with integer indices in the array's memory space; to "
    "select by a mask, write weft::compress(mask, a, weft::Axis{0})",
    take(mistakes::AnArray, Any, Any = {}));

WEFT_DETAIL_MISTAKEN_CALL(give_extract_a_mask_of_the_arrays_rank_or_use_compress,
                          "weft: extract(mask, a) needs a mask of the array's rank and memory space; to "
                          "select whole rows, write weft::compress(mask, a, weft::Axis{0})",
                          extract(mistakes::AnArray, Any));

WEFT_DETAIL_MISTAKEN_CALL(
    give_a_vector_mask_an_array_and_an_Axis,
    "weft: write weft::compress(mask, a, weft::Axis{0}), with a mask of rank 1 in the array's memory space",
    compress(mistakes::AnArray, Any, Any = {}));

WEFT_DETAIL_MISTAKEN_CALL(give_a_View_of_integers_then_writable_Views,
                          "weft: write weft::permute(order, a, b), where order is a View of integers, and "
                          "the others are Views of plain values in its memory space that are not const",
                          permute(mistakes::AnArray, Any, Any = {}, Any = {}, Any = {}, Any = {}));

WEFT_DETAIL_MISTAKEN_CALL(
    give_reshape_each_extent_as_an_integer,
    "weft: give each new extent as an integer, without braces, as in weft::reshape(a, 2, -1)",
    reshape(mistakes::AnArray, Any, Any = {}, Any = {}));

}  // namespace qualified_only
}  // namespace WEFT_NAMESPACE::detail

// These names are declared in weft itself, so a lookup of them would not reach qualified_only.
namespace WEFT_NAMESPACE {

WEFT_DETAIL_MISTAKEN_CALL(write_maximum_for_an_array,
                          "weft: for the greatest element of an array, write weft::maximum(a)",
                          max(detail::mistakes::AnArray));

WEFT_DETAIL_MISTAKEN_CALL(write_minimum_for_an_array,
                          "weft: for the least element of an array, write weft::minimum(a)",
                          min(detail::mistakes::AnArray));

}  // namespace WEFT_NAMESPACE
