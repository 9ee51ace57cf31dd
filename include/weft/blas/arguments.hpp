// What the BLAS routines accept, and how they refuse the rest.
#pragma once

#include "weft/base/narrowing.hpp"
#include "weft/tile.hpp"

namespace WEFT_NAMESPACE {
namespace blas {

/// float, double, or a complex number of either.
template <class T>
concept Scalar = TileScalar<T> && !std::is_integral_v<T>;

/// A view that a routine can read.
template <class V, std::size_t Rank>
concept Input = ViewOfRank<V, Rank> && TileScalar<typename V::non_const_value_type>;

/// A view that a routine can write its result to.
template <class V, std::size_t Rank>
concept Output = ViewOfRank<V, Rank> && WritableView<V> && TileScalar<typename V::value_type>;

/// A view of the same rank, element type and memory as the output. It may be const.
template <class V, class Out>
concept InputLike =
    CopyableTo<V, Out> && std::is_same_v<typename V::memory_space, typename Out::memory_space>;

/// The same, for a second view that is written.
template <class V, class Out>
concept OutputLike = InputLike<V, Out> && WritableView<V>;

/// A vector of the same element type and memory as an output of any rank.
template <class V, class Out>
concept VectorFor =
    ViewOfRank<V, 1> && std::is_same_v<typename V::non_const_value_type, typename Out::value_type> &&
    std::is_same_v<typename V::memory_space, typename Out::memory_space>;

/// A matrix of the same element type and memory as the output, or its `conjugate` or `adjoint`.
template <class M, class Out>
concept MatrixFor = MatrixOperand<M, typename Out::value_type> &&
                    std::is_same_v<typename M::memory_space, typename Out::memory_space>;

/// An execution space that can touch the output.
template <class Space, class Out>
concept SpaceFor = ExecutionSpace<Space> && detail::can_access<Space, typename Out::memory_space>;

}  // namespace blas

namespace detail {

template <class V>
using RealIn = Real<typename V::non_const_value_type>;

// What a product is summed in, if its result holds T.
template <class T>
using SumType = std::conditional_t<ShortReal<T>, float, T>;

// The type of a parameter that takes an alpha or a beta for this result.
template <class V>
using ProductFactor = ScalarFor<V, SumType<typename V::value_type>>;

// Quick forms of check_writable and check_input, which err towards no.
template <class T, bool Left>
bool plainly_writable(const Matrix<T, Left>& m) {
  return m.data != nullptr && ((m.row_stride == 1 && m.column_stride >= m.rows) ||
                               (m.column_stride == 1 && m.row_stride >= m.columns));
}

template <class Input, class Output>
bool plainly_apart(const Input& input, const Output& output) {
  const auto ends_before = [](const auto& m, const void* other) {
    // An address wraps around, as the span of an empty matrix may.
    const Address last = static_cast<Address>(m.rows - 1) * static_cast<Address>(m.row_stride) +
                         static_cast<Address>(m.columns - 1) * static_cast<Address>(m.column_stride);
    return reinterpret_cast<Address>(m.data) + (last + 1) * sizeof *m.data <=
           reinterpret_cast<Address>(other);
  };
  return input.data != nullptr && (ends_before(input, output.data) || ends_before(output, input.data));
}

}  // namespace detail
}  // namespace WEFT_NAMESPACE
