// The names of types and layouts, and the text that rows are described in.
#pragma once

#include <sstream>
#include <string>

#include "weft/core.hpp"

namespace bench {

using weft::Index;

inline constexpr bool on_gpu = !std::is_same_v<weft::DefaultExecutionSpace::memory_space, weft::HostSpace>;

template <class T>
using RealOf = decltype(weft::real(T{}));

template <class Layout>
inline constexpr const char* layout_name = std::is_same_v<Layout, weft::LayoutLeft> ? "Left" : "Right";

template <class T>
inline constexpr const char* type_name = std::is_same_v<T, float>            ? "float"
                                         : std::is_same_v<T, double>         ? "double"
                                         : std::is_same_v<T, weft::half>     ? "half"
                                         : std::is_same_v<T, weft::bfloat16> ? "bfloat16"
                                         : std::is_same_v<T, int>            ? "int"
                                         : std::is_same_v<T, Index>          ? "Index"
                                         : std::is_same_v<T, std::size_t>    ? "size_t"
                                                                             : "complex";

/// The pieces, one after another.
template <class... Pieces>
std::string text(const Pieces&... pieces) {
  std::ostringstream out;
  (out << ... << pieces);
  return out.str();
}

}  // namespace bench
