// What an atom is: one instruction, D = A B + C, for which each lane of a warp holds a few elements of each.
#pragma once

#include <concepts>

#include "weft/base/config.hpp"

namespace WEFT_NAMESPACE::detail {

// A row and a column of one of the four matrices.
struct AtomPlace {
  int row;
  int column;
};

// A is rows × depth, B is depth × columns, and each lane holds a_count, b_count and c_count elements.
//
// a_place(lane, e) says where element e of a lane lies. It must be the sum of a_place(lane, 0) and
// a_place(0, e), so that the second is known at compile time. The same goes for B, and for C, which also
// places D. A lane's elements of C form a grid of c_rows rows, numbered down its columns.
template <class T>
concept Atom = requires(typename T::D (&d)[T::c_count], const typename T::A (&a)[T::a_count],
                        const typename T::B (&b)[T::b_count], const typename T::C (&c)[T::c_count]) {
  requires T::rows* T::columns == T::lanes* T::c_count&& T::depth > 0 && T::c_count % T::c_rows == 0;
  { T::a_place(0, 0) } -> std::same_as<AtomPlace>;
  { T::b_place(0, 0) } -> std::same_as<AtomPlace>;
  { T::c_place(0, 0) } -> std::same_as<AtomPlace>;
  T::multiply_add(d, a, b, c);
};

// Most atoms' elements are read from shared memory one by one. These read four neighbours at a time,
template <class T>
concept LoadsQuads = T::loads_quads;

// and these have an instruction by which a warp reads whole lines, and packs them into its A and B.
template <class T>
concept LoadsLines = requires { T::template line_place<true, true>(0); };

}  // namespace WEFT_NAMESPACE::detail
