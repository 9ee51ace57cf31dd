// Writes triplets as a Matrix Market file, with the fewest digits that give each number back.
#pragma once

#include "weft/sparse/mtx/reader.hpp"

namespace WEFT_NAMESPACE {

/// The settings of `save_mtx`.
struct MtxOptions {
  /// Unless it is `general`, only the lower triangle is written.
  MtxSymmetry symmetry = MtxSymmetry::general;
  /// Whether to write only where a sparse matrix has entries, and not their values.
  bool pattern = false;
};

namespace detail::mtx {

template <class T>
Header header_for(const FileContext& file, bool is_array, Index rows, Index columns,
                  const MtxOptions& options) {
  Header header{is_array,
                options.pattern         ? Field::pattern
                : is_complex<T>         ? Field::complex
                : std::is_integral_v<T> ? Field::integer
                                        : Field::real,
                options.symmetry, rows, columns};
  if (header.symmetry == MtxSymmetry::hermitian && header.field != Field::complex)
    header.symmetry = MtxSymmetry::symmetric;
  if (options.pattern && (is_array || header.symmetry == MtxSymmetry::skew_symmetric))
    file.fail("cannot be written: a pattern is neither dense nor skew-symmetric");
  if (header.symmetry != MtxSymmetry::general && rows != columns)
    file.fail((Message() << "cannot be written: a matrix with a symmetry must be square, but this is " << rows
                         << "×" << columns)
                  .text());
  return header;
}

// Whether the file holds this entry. Throws Error if it does not fit `across`, the one in its mirror image.
template <class T>
bool is_written(const FileContext& file, const Header& header, const Triplet<T>& entry, const T& across) {
  const T expected = mirrored(header.symmetry, across);
  const bool both_nan = weft::isnan(entry.value) && weft::isnan(expected);
  if ((entry.value != expected && !both_nan) || !has_mirror_image(header.symmetry, across)) {
    file.fail("cannot be written: the matrix is not " +
              std::string(symmetry_names[static_cast<int>(header.symmetry)]) +
              (Message() << " in row " << entry.row << " and column " << entry.column).text());
  }
  return entry.row >= header.first_row(entry.column);
}

template <class T>
void write(const FileContext& context, Header header, const std::vector<Triplet<T>>& entries) {
  constexpr std::size_t longest_number = 32;
  constexpr Index batch = 16'384;
  header.entries = std::ssize(entries);
  ReplacementFile file(context);
  const std::string start = header.text();
  file.write(start.data(), start.size());
  const Index parts = parts_for(header.entries * 4);
  std::vector<std::string> texts(static_cast<std::size_t>(parts));
  for (Index first = 0; first < header.entries; first += parts * batch) {
    for_each_part("save_mtx", parts, [&, all = entries.data(), of_part = texts.data()](Index part) {
      std::string text = std::move(of_part[part]);
      text.clear();
      for (Index k = first + part * batch; k < min(first + (part + 1) * batch, header.entries); ++k) {
        char line[4 * longest_number];
        char* next = line;
        const auto put = [&](auto number) {
          next = std::to_chars(next, next + longest_number - 1, number).ptr;
          *next++ = ' ';
        };
        if (!header.is_array) put(all[k].row + 1);
        if (!header.is_array) put(all[k].column + 1);
        if (header.field != Field::pattern) put(weft::real(all[k].value));
        if (header.field == Field::complex) put(weft::imag(all[k].value));
        text.append(line, next).back() = '\n';
      }
      of_part[part] = std::move(text);
    });
    for (const std::string& text : texts) file.write(text.data(), text.size());
  }
  file.commit();
}

}  // namespace detail::mtx
}  // namespace WEFT_NAMESPACE
