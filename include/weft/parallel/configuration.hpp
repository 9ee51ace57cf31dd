// Describes the build and the machine.
#pragma once

#include <cstdio>
#include <string>

#include "weft/backend/backend.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

inline std::string configuration() {
  Message text;
  text << "weft " << WEFT_VERSION_MAJOR << "." << WEFT_VERSION_MINOR << "." << WEFT_VERSION_PATCH << "\n"
       << "Default execution space: " << DefaultExecutionSpace::name() << "\n"
       << "Host execution space: " << DefaultHostExecutionSpace::name()
       << ", threads: " << DefaultHostExecutionSpace{}.concurrency() << "\n"
       << "Bounds checks: " << (bounds_check ? "on" : "off") << "\n"
       << "Strict floating point: " << (strict_fp ? "on" : "off") << "\n";
  return text.text() + describe_device();
}

}  // namespace detail

/// Writes the version, the back end, the options and the GPU to a stream such as std::cout.
template <class Stream>
  requires requires(Stream& out) { out << ""; }
void print_configuration(Stream& out) {
  out << detail::configuration().c_str();
}

/// The same, to standard output.
inline void print_configuration() { static_cast<void>(std::fputs(detail::configuration().c_str(), stdout)); }

}  // namespace WEFT_NAMESPACE
