// Reads a lane's elements of an atom's operand from a block in shared memory.
#pragma once

#include "weft/base/integer.hpp"
#include "weft/kernels/gpu/atoms/atom.hpp"

namespace WEFT_NAMESPACE::detail {

// The block is outer × depth, and holds A if OfA, and else B.
template <Atom Instruction, class Block, bool OfA>
struct FragmentReader {
  static constexpr int count = OfA ? Instruction::a_count : Instruction::b_count;
  static constexpr int outer = OfA ? Instruction::rows : Instruction::columns;

  // What a lane adds to the offset of an atom's corner.
  static WEFT_DEVICE int offset_of(int lane) {
    if constexpr (LoadsLines<Instruction>) {
      const AtomPlace line = Instruction::template line_place<OfA, Block::left>(lane);
      return Block::at(line.row, line.column);
    } else {
      return offset_of(lane, 0);
    }
  }

  // Reads for the atoms that fill `to`, at one depth.
  template <class Element, int Count, class Operand>
  static WEFT_DEVICE void read(Element (&to)[Count], const Operand* first, int depth) {
    WEFT_UNROLL
    for (int atom = 0; atom < Count / count; ++atom)
      read_one(to + atom * count, first + Block::at(atom * outer, depth));
  }

 private:
  template <class Operand>
  struct alignas(min(4 * sizeof(Operand), 16)) Quad {
    Operand at[4];
  };

  static WEFT_DEVICE int offset_of(int lane, int e) {
    const AtomPlace at = OfA ? Instruction::a_place(lane, e) : Instruction::b_place(lane, e);
    return OfA ? Block::at(at.row, at.column) : Block::at(at.column, at.row);
  }

  template <class Element, class Operand>
  static WEFT_DEVICE void read_one(Element* to, const Operand* first) {
    if constexpr (LoadsLines<Instruction>) {
      Instruction::template load_lines<Block::left>(to, first);
    } else if constexpr (LoadsQuads<Instruction>) {
      WEFT_UNROLL
      for (int line = 0; line < 4; ++line) {
        const auto quad = *reinterpret_cast<const Quad<Operand>*>(first + Block::start_of(line));
        WEFT_UNROLL
        for (int e = 0; e < 4; ++e) to[Block::left ? 4 * line + e : 4 * e + line] = quad.at[e];
      }
    } else {
      WEFT_UNROLL
      for (int e = 0; e < count; ++e) to[e] = first[offset_of(0, e)];
    }
  }
};

}  // namespace WEFT_NAMESPACE::detail
