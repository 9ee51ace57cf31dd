// Prints views and expressions from any memory space.
#pragma once

#include "weft/array/assign.hpp"
#include "weft/array/format.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// A lone number has all its digits and no padding, as Python gives it.
template <class T>
std::string spell_alone(const T& value) {
  if constexpr (is_complex<T> || std::is_floating_point_v<T>) {
    const auto part = [](Real<T> x) {
      const bool plain = x == 0 || (std::abs(x) >= Real<T>(1e-4) && std::abs(x) < Real<T>(1e16));
      char text[64];
      const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
      return std::isnan(x) ? "nan" : std::string(text, std::to_chars(text, std::end(text), x, format).ptr);
    };
    const std::string re = part(weft::real(value));
    const std::string im = part(weft::imag(value));
    if (is_complex<T>)
      return std::string("(").append(re).append(im[0] == '-' ? "" : "+").append(im).append("j)");
    return re.find_first_of(".en") == std::string::npos ? re + ".0" : re;
  } else {
    return !std::is_same_v<T, bool> ? std::to_string(value) : value ? "True" : "False";
  }
}

inline namespace WEFT_DETAIL_FILE_KIND {

// Only the elements that are shown leave the view's memory.
template <class V>
std::string printed(const V& view) {
  using T = typename V::non_const_value_type;
  check_readable("operator<<", named("View", view));
  if (view.size() == 0) return "[]";
  const Excerpt excerpt{ViewAccess::geometry(view)};
  Index count = 1;
  for (int r = 0; r < excerpt.shape.rank; ++r) count *= excerpt.shown(r);
  const View<T*, HostSpace> shown("printed", count);
  const Index step = excerpt.shape.stride[max(excerpt.shape.rank - 1, 0)];
  Index done = 0;
  excerpt.for_each_segment([&](Index offset, Index length) {
    const View<const T*, LayoutStride, typename V::memory_space> segment(view.data() + offset,
                                                                         LayoutStride(length, step));
    weft::deep_copy(weft::subview(shown, pair(done, done + length)), segment);
    done += length;
  });
  if (excerpt.shape.rank == 0) return spell_alone(shown(0));
  const Words words = spell(std::span<const T>(shown.data(), shown.size()));
  const std::string* word = words.data();
  return excerpt.lay_out(word);
}

}  // namespace WEFT_DETAIL_FILE_KIND
}  // namespace detail

inline namespace WEFT_DETAIL_FILE_KIND {

/// Prints an array of numbers as NumPy does, once all work has finished. Of more than 1000 elements, it shows
/// the first and last three along each dimension.
template <class Stream, AnyArray A>
  requires detail::ComplexOrReal<detail::ElementOf<A>> && requires(Stream& out) { out.precision(); }
Stream& operator<<(Stream& out, const A& array) {
  detail::refuse_recording("print an array");
  if constexpr (AnyView<A>) {
    out << detail::printed(array);
  } else {
    out << detail::printed(detail::qualified_only::eval(array));
  }
  return out;
}

}  // namespace WEFT_DETAIL_FILE_KIND
}  // namespace WEFT_NAMESPACE
