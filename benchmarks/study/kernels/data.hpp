// The inputs of the studies, and the checks on their results.
#pragma once

#include <algorithm>

#include "experiment.hpp"
#include "weft/core.hpp"

namespace study {

using Space = weft::DefaultExecutionSpace;
inline constexpr bool on_gpu = !std::is_same_v<Space::memory_space, weft::HostSpace>;

/// Any matrix. The code that is not timed takes these, so that it is compiled once.
template <class T>
using Strided = weft::View<T**, weft::LayoutStride>;

template <class T>
using RowMajor = weft::View<T**, weft::LayoutRight>;

template <class Layout>
inline constexpr const char* layout_name = std::is_same_v<Layout, weft::LayoutLeft>    ? "Left"
                                           : std::is_same_v<Layout, weft::LayoutRight> ? "Right"
                                                                                       : "Stride";

/// A vector, or a contiguous array of any rank, as one column. It keeps nothing alive.
template <weft::AnyView V>
Strided<typename V::value_type> as_column(const V& view) {
  return {view.data(), weft::LayoutStride(view.size(), V::rank() == 1 ? view.stride(0) : 1, 1, 1)};
}

/// Sets each element to noise in [-1, 1) that depends on the seed and the indices, and not on the layout.
template <class T>
void fill_noise(const Strided<T>& matrix, int seed);

/// `weight` times the noise of a seed.
struct Noise {
  int seed = 0;
  double weight = 0;
};

/// An output that starts as NaN, or as the noise `start`, and must end as `start` plus `added`.
template <class T>
Output expect_noise(const Strided<T>& out, Noise added, Noise start = {});

/// An output that starts as NaN, and must end as a b. Both sides are multiplied by a vector of noise, in
/// double, and must agree to within rounding: one term missing from one element is enough to fail.
template <class T>
Output expect_product(const Strided<T>& a, const Strided<T>& b, const Strided<T>& c);

/// The first rows of a product, `multiple` at a time, as a sample. `multiply(rows)` computes them.
inline Sample first_rows(Index rows, Index n, Index multiple, const std::function<void(Index)>& multiply) {
  const Index kept = std::min(rows, multiple * std::max<Index>((Index{1} << 18) / (multiple * n * n), 1));
  return {[=] { multiply(kept); }, static_cast<double>(kept) / static_cast<double>(rows)};
}

}  // namespace study
