// The banner and the size line of a Matrix Market file.
#pragma once

#include <span>

#include "weft/sparse/mtx/text.hpp"

namespace WEFT_NAMESPACE {

/// How a Matrix Market file's entries below the diagonal give those above it, which it then leaves out.
enum class MtxSymmetry { general, symmetric, skew_symmetric, hermitian };

namespace detail::mtx {

enum class Field { real, integer, complex, pattern };

inline constexpr std::string_view format_names[] = {"coordinate", "array"};
inline constexpr std::string_view field_names[] = {"real", "integer", "complex", "pattern"};
inline constexpr std::string_view symmetry_names[] = {"general", "symmetric", "skew-symmetric", "hermitian"};

struct Header {
  bool is_array = false;
  Field field = Field::real;
  MtxSymmetry symmetry = MtxSymmetry::general;
  Index rows = 0;
  Index columns = 0;
  Index entries = 0;  // that the file holds

  // An array goes by columns, each from this row down.
  Index first_row(Index column) const {
    return symmetry == MtxSymmetry::general ? 0 : column + (symmetry == MtxSymmetry::skew_symmetric ? 1 : 0);
  }

  std::string text() const {
    std::string text = "%%MatrixMarket matrix ";
    text.append(format_names[is_array ? 1 : 0])
        .append(" ")
        .append(field_names[static_cast<int>(field)])
        .append(" ");
    text.append(symmetry_names[static_cast<int>(symmetry)]).append("\n");
    return text + std::to_string(rows) + " " + std::to_string(columns) +
           (is_array ? "" : " " + std::to_string(entries)) + "\n";
  }
};

// The entry across the diagonal. An integer wraps around.
template <class T>
T mirrored(MtxSymmetry symmetry, const T& value) {
  if constexpr (std::is_integral_v<T>) {
    return symmetry == MtxSymmetry::skew_symmetric ? static_cast<T>(0 - static_cast<std::uint64_t>(value))
                                                   : value;
  } else {
    return symmetry == MtxSymmetry::skew_symmetric ? -value
           : symmetry == MtxSymmetry::hermitian    ? weft::conj(value)
                                                   : value;
  }
}

template <class T>
bool has_mirror_image(MtxSymmetry symmetry, const T& value) {
  if constexpr (std::is_integral_v<T>) {
    return symmetry != MtxSymmetry::skew_symmetric || value == 0 ||
           (value < T{1}) != (mirrored(symmetry, value) < T{1});
  } else {
    return true;
  }
}

inline std::string lower_case(std::string_view word) {
  std::string text(word);
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

inline int read_choice(Cursor& text, const char* what, std::span<const std::string_view> names) {
  Cursor after = text;
  std::string word = lower_case(after.word());
  if (word == "double") word = "real";
  if (word == "unsigned-integer") word = "integer";  // as SciPy writes
  const auto found = std::find(names.begin(), names.end(), word);
  if (found == names.end()) {
    std::string problem = "is not one of: ";
    for (const std::string_view name : names) problem.append(name).append(name == names.back() ? "" : ", ");
    text.fail_word(what, problem.c_str());
  }
  text = after;
  return static_cast<int>(found - names.begin());
}

inline void read_banner(Cursor& text, Header& header) {
  const std::string_view all(text.at, text.end);
  if (all.starts_with("\x1f\x8b")) throw Fault{text.at, "the file is compressed; unpack it with gunzip"};
  if (all.starts_with("\xff\xfe") || all.starts_with("\xfe\xff"))
    throw Fault{text.at, "the file is in UTF-16; save it as UTF-8"};
  if (all.starts_with("\xef\xbb\xbf")) text.at += 3;
  while (text.at + 1 < text.end && (is_blank(*text.at) || *text.at == '\n')) ++text.at;
  const char* const first = text.at;
  while (*text.at == '%') ++text.at;
  if (text.at == first || lower_case(text.word()) != "matrixmarket")
    throw Fault{first, "the file does not start with %%MatrixMarket"};
  constexpr std::string_view objects[] = {"matrix"};
  read_choice(text, "object", objects);
  header.is_array = read_choice(text, "format", format_names) == 1;
  header.field = static_cast<Field>(read_choice(text, "field", field_names));
  header.symmetry = static_cast<MtxSymmetry>(read_choice(text, "symmetry", symmetry_names));
  if (header.is_array && header.field == Field::pattern) throw Fault{first, "an array cannot be a pattern"};
  text.finish_line();
}

// Leaves the cursor after the size line.
inline void read_sizes(Cursor& text, Header& header) {
  if (!text.find_data()) throw Fault{text.end - 1, "the file ends before the line with its sizes"};
  const char* const line = text.at;
  header.rows = text.integer<Index>("number of rows");
  header.columns = text.integer<Index>("number of columns");
  if (!header.is_array) header.entries = text.integer<Index>("number of entries");
  text.finish_line();
  if (header.rows < 0 || header.columns < 0 || header.entries < 0) throw Fault{line, "a size is negative"};
  const std::string shape = std::to_string(header.rows) + "×" + std::to_string(header.columns);
  if (header.symmetry != MtxSymmetry::general && header.rows != header.columns)
    throw Fault{line, "a matrix with a symmetry must be square, but this is " + shape};
  if (header.is_array) {
    if (__builtin_mul_overflow(header.rows, header.columns, &header.entries)) header.entries = largest_index;
    if (header.symmetry != MtxSymmetry::general)
      header.entries = (header.entries - header.rows) / 2 + (header.first_row(0) == 0 ? header.rows : 0);
  }
  const int words = (header.is_array ? 0 : 2) + (header.field == Field::pattern   ? 0
                                                 : header.field == Field::complex ? 2
                                                                                  : 1);
  if (header.entries > (text.end - text.at) / 2 / words) {
    throw Fault{line, "the header claims " + (header.is_array ? shape : std::to_string(header.entries)) +
                          " entries, which is more than the rest of the file can hold"};
  }
}

}  // namespace detail::mtx
}  // namespace WEFT_NAMESPACE
