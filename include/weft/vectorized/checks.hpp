// How simd_transform and simd_row_sums refuse what they cannot take.
#pragma once

#include "weft/parallel/body.hpp"
#include "weft/simd/simd.hpp"
#include "weft/vectorized/operands.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Function, class V, std::size_t... K>
constexpr bool maps_vectors(std::index_sequence<K...> /*arguments*/) {
  return requires(const Function& function) {
    { function((static_cast<void>(K), V())...) } -> std::same_as<V>;
  };
}

// Says what is wrong with a loop's types, if anything.
template <class Function, std::size_t Arguments, class First, class... Others>
constexpr bool accepts_vector_loop() {
  using T = typename First::non_const_value_type;
  constexpr bool alike = ((std::is_same_v<T, typename Others::non_const_value_type> &&
                           std::is_same_v<typename First::memory_space, typename Others::memory_space>) &&
                          ...);
  static_assert(alike,
                "weft: the views of a simd_transform or a simd_row_sums must have one element type and one "
                "memory space");
  constexpr bool maps = maps_vectors<Function, Simd<T, 1>>(std::make_index_sequence<Arguments>{});
  static_assert(maps,
                "weft: the function of a simd_transform or a simd_row_sums must be const, take each of its "
                "arguments as any Simd by value, and return a Simd of the same type");
  return alike && maps;
}

// Calls check(operation), and adds the launch's label to its error.
template <class Check>
void labelled_check(const char* operation, std::string_view label, const Check& check) {
  try {
    check(operation);
  } catch (const Error&) {
    check((Message() << operation << " " << in_quotes(label)).text());
  }
}

}  // namespace WEFT_NAMESPACE::detail
