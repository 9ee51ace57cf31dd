// What the files that call the vendor's libraries share.
#pragma once

#include <stdexcept>
#include <string>
#include <tuple>

#include "support/vendor.hpp"

// The selected library's function of this name and type.
#define SELECTED(name) \
  reinterpret_cast<decltype(name)*>(vendor_symbol(#name))  // NOLINT(bugprone-macro-parentheses)

namespace bench {

using Complex = weft::complex<double>;

template <class T, class... Functions>
auto by_type(Functions... for_float_double_complex) {
  return std::get<(std::is_same_v<T, float>    ? 0
                   : std::is_same_v<T, double> ? 1
                                               : 2)>(std::tuple(for_float_double_complex...));
}

inline void require_zero(int status) {
  if (status != 0)
    throw std::runtime_error("The vendor's library failed with status " + std::to_string(status));
}

template <class Handle, auto Create>
Handle lasting() {
  static Handle handle = nullptr;
  if (handle == nullptr) require_zero(Create(&handle));
  return handle;
}

}  // namespace bench
