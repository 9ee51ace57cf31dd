// Decides which nodes of a level are strongly coupled.
#pragma once

#include "weft/sparse/spectrum.hpp"

namespace WEFT_NAMESPACE::detail::amg {

using krylov::size_of;

template <class T, class Ordinal>
using Rows = sparse::CsrRows<T, Ordinal, Index>;

// A matrix with one unknown for each node, and the vector that it nearly annihilates.
template <class T, class Ordinal>
struct ScalarCouplings {
  Rows<T, Ordinal> a;
  const T* inverse_diagonal;
  const T* near_null;  // null for ones

  // What the entry adds to its row's product with that vector, over the vector's own element.
  WEFT_FORCE_INLINE T term(Index row, Index entry) const {
    if (near_null == nullptr) return a.values[entry];
    return near_null[row] == T{0} ? T{0} : a.values[entry] * (near_null[a.column(entry)] / near_null[row]);
  }

  // How far a row's unknown follows that of a column. An entry of the diagonal's sign makes it follow not at
  // all.
  WEFT_FORCE_INLINE float pull(Index row, Index entry) const {
    const Real<T> share = -weft::real(term(row, entry) * inverse_diagonal[row]);
    return static_cast<float>(share > 0 ? share : 0);
  }

  // The entry over the larger of its two diagonal entries, so that a jump in a coefficient is a weak link.
  WEFT_FORCE_INLINE float weight(Index row, Index entry) const {
    const Real<T> own = size_of(inverse_diagonal[row]);
    const Real<T> other = size_of(inverse_diagonal[a.column(entry)]);
    return pull(row, entry) > 0 ? static_cast<float>(size_of(a.values[entry]) * (own < other ? own : other))
                                : 0;
  }
};

// For several unknowns at each node: a matrix of the squared norms of the scaled blocks.
template <class T, class Ordinal>
struct BlockCouplings {
  Rows<T, Ordinal> a;

  WEFT_FORCE_INLINE float weight(Index row, Index entry) const {
    return a.column(entry) == row ? 0 : static_cast<float>(std::sqrt(weft::real(a.values[entry])));
  }
  WEFT_FORCE_INLINE float pull(Index row, Index entry) const { return weight(row, entry); }
};

// A node's heaviest link, or zero if its diagonal dominates so that smoothing alone solves for it.
template <class Couplings>
struct FindHeaviest {
  Couplings couplings;
  Couplings given;  // before they were made symmetric
  float* heaviest;

  WEFT_FORCE_INLINE void operator()(Index row) const {
    constexpr float dominated = 0.1F;
    float most = 0;
    float total = 0;
    const Interval entries = couplings.a.entries_of(row);
    for (Index e = entries.begin; e < entries.end; ++e) {
      const float weight = couplings.weight(row, e);
      most = weight > most ? weight : most;
    }
    for (Index e = given.a.start_of(row); total <= dominated && e < given.a.start_of(row + 1); ++e)
      total += given.pull(row, e);
    heaviest[row] = total > dominated ? std::sqrt(most) : 0;
  }
};

// For each entry, its column if the link is strong, and otherwise its own row.
template <class Couplings, class Ordinal>
struct MarkStrong {
  Couplings couplings;
  const float* heaviest;  // their square roots
  float threshold;
  Ordinal* neighbours;

  WEFT_FORCE_INLINE void operator()(Index row, Index entry) const {
    const Ordinal column = couplings.a.indices[entry];
    const float typical = heaviest[row] * heaviest[column];
    const bool strong = typical > 0 && couplings.weight(row, entry) > threshold * typical;
    neighbours[entry] = strong ? column : static_cast<Ordinal>(row);
  }
};

template <class T, class Ordinal>
struct ScaledSquares {
  Rows<T, Ordinal> a;
  const T* inverse_diagonal;
  T* squares;

  WEFT_FORCE_INLINE void operator()(Index row, Index entry) const {
    const T value = a.values[entry];
    squares[entry] =
        size_of(value * inverse_diagonal[row]) * size_of(value * inverse_diagonal[a.column(entry)]);
  }
};

// Writes the matrix that adds up the unknowns of each node, and the offsets of each node's rows.
template <class T, class Ordinal>
struct GroupUnknowns {
  sparse::RowOffsets<Index> a;
  Index block;
  Index* offsets;
  Ordinal* nodes;
  T* ones;
  Index* node_offsets;

  WEFT_FORCE_INLINE void operator()(Index row) const {
    offsets[row] = row;
    if (row % block == 0) node_offsets[row / block] = a.start_of(row);
    if (row == a.rows) return;
    nodes[row] = static_cast<Ordinal>(row / block);
    ones[row] = 1;
  }
};

template <class Memory, class Space, class T, class Ordinal>
sparse::CsrArrays<T, Memory, Ordinal> squared_block_norms(const Space& space, const Rows<T, Ordinal>& a,
                                                          const T* inverse_diagonal, Index block) {
  const auto squares = sparse::unwritten<T, Memory>("Amg", a.entries);
  sparse::for_each_entry(space, "Amg: strength", a,
                         ScaledSquares<T, Ordinal>{a, inverse_diagonal, squares.data()});
  const Index nodes = a.rows / block;
  sparse::CsrArrays<T, Memory, Ordinal> groups{
      nodes, sparse::unwritten<Index, Memory>("Amg", a.rows + 1), {}, {}};
  groups.allocate_entries("Amg", a.rows);
  const auto offsets = sparse::unwritten<Index, Memory>("Amg", nodes + 1);
  sparse::launch_loop(space, "Amg: strength", a.rows + 1,
                      GroupUnknowns<T, Ordinal>{a, block, groups.offsets.data(), groups.indices.data(),
                                                groups.values.data(), offsets.data()});
  const Rows<T, Ordinal> by_node{{offsets.data(), nodes, a.entries}, a.columns, a.indices, squares.data()};
  return sparse::product<Memory>(space, sparse::ProductJob<T, Ordinal>{"Amg", by_node, groups.rows()});
}

}  // namespace WEFT_NAMESPACE::detail::amg
