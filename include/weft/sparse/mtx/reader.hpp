// Reads a Matrix Market file into triplets. Each thread takes a part of its lines.
#pragma once

#include <array>
#include <vector>

#include "weft/io/file.hpp"
#include "weft/sparse/csr.hpp"
#include "weft/sparse/mtx/header.hpp"

namespace WEFT_NAMESPACE::detail::mtx {

inline Index parts_for(Index bytes) {
  return min(DefaultHostExecutionSpace{}.concurrency(), bytes / 65'536 + 1);
}

template <class Body>
void for_each_part(const char* label, Index parts, const Body& body) {
  sparse::launch_loop(DefaultHostExecutionSpace{}, label, parts, body, 1);
}

// The whole file and one more byte, which is a newline unless the file ends with one.
inline View<char*, HostSpace> read_text(const FileContext& context) {
  const Index size = InputFile(context).size();
  const auto text = sparse::unwritten<char, HostSpace>(context.path, size + 1);
  char* const bytes = text.data();
  const Index parts = parts_for(size / 16);
  for_each_part("load_mtx", parts, [&](Index part) {
    const Interval own = share_of(size, part, parts);
    InputFile(context).read(own.begin, bytes + own.begin, own.size());
  });
  if (std::string_view(bytes, bytes + size).find('\n') == std::string_view::npos)
    std::replace(bytes, bytes + size, '\r', '\n');
  bytes[size] = size > 0 && bytes[size - 1] == '\n' ? ' ' : '\n';
  return text;
}

template <class T>
class Reader {
 public:
  explicit Reader(const std::string& path) : context_{"load_mtx", path}, text_(read_text(context_)) {
    body_ = {text_.data(), text_.data() + text_.size()};
    if (body_.end[-1] != '\n') --body_.end;
    reporting([&] {
      read_banner(body_, header_);
      const char* const banner = body_.at - 1;
      if (header_.field == Field::complex && !is_complex<T>)
        throw Fault{banner, "the file is complex, but the matrix's type is not"};
      if (header_.field == Field::real && std::is_integral_v<T>)
        throw Fault{banner, "the file is real, but the matrix's type is an integer"};
      read_sizes(body_, header_);
    });
  }

  const Header& header() const { return header_; }

  // For a fault in the matrix's size.
  [[noreturn]] void fail_size(const std::string& cause) const { fail({body_.at - 1, cause}); }

  // All entries, with those that a symmetry implies, but without the zeros of an array unless they are
  // wanted.
  std::span<const Triplet<T>> read_triplets(bool keeps_zeros) {
    Index count = header_.entries;
    reporting([&] {
      read_lines();
      if (!header_.is_array) check_shared_places();
    });
    Triplet<T>* const all = triplets_.data();
    for (Index k = 0, row = header_.first_row(0), column = 0; header_.is_array && k < count; ++k, ++row) {
      if (row == header_.rows) row = header_.first_row(++column);
      all[k].row = row;
      all[k].column = column;
    }
    if (header_.is_array && !keeps_zeros)
      count =
          std::remove_if(all, all + count, [](const Triplet<T>& entry) { return entry.value == T{0}; }) - all;
    for (Index k = 0, stored = count; header_.symmetry != MtxSymmetry::general && k < stored; ++k) {
      if (all[k].row != all[k].column)
        all[count++] = {all[k].column, all[k].row, mirrored(header_.symmetry, all[k].value)};
    }
    return {all, all + count};
  }

 private:
  struct Part {
    Cursor text;
    Index first = 0;  // the number of its first entry
    Index count = 0;
    Fault fault{};
  };

  [[noreturn]] void fail(const Fault& fault) const {
    const Index line = std::count(static_cast<const char*>(text_.data()), fault.place, '\n') + 1;
    context_.fail("line " + std::to_string(line) + ": " + fault.cause);
  }

  template <class Work>
  void reporting(const Work& work) const {
    try {
      work();
    } catch (const Fault& fault) {
      fail(fault);
    }
  }

  void read_lines() {
    const Index bytes = body_.end - body_.at;
    std::vector<Part> parts;
    const Index most = parts_for(bytes);
    for (Cursor rest = body_; rest.at < rest.end;) {
      const char* const first = rest.at;
      rest.at = std::min(first + min(bytes / most, rest.end - first), rest.end - 1);
      rest.skip_line();
      parts.push_back({{first, rest.at}});
    }
    for_each_part("load_mtx", std::ssize(parts), [all = parts.data()](Index part) {
      Index count = 0;
      for (Cursor text = all[part].text; text.find_data(); text.skip_line()) ++count;
      all[part].count = count;
    });
    Index found = 0;
    for (Part& part : parts) part.first = std::exchange(found, found + part.count);
    const Index room = min(found, header_.entries) * (header_.symmetry == MtxSymmetry::general ? 1 : 2);
    triplets_ = sparse::unwritten<Triplet<T>, HostSpace>(context_.path, room);
    for_each_part("load_mtx", std::ssize(parts), [this, all = parts.data()](Index part) {
      try {
        read_part(all[part]);
      } catch (const Fault& fault) {
        all[part].fault = fault;
      }
    });
    for (const Part& part : parts) {
      if (part.fault.place != nullptr) fail(part.fault);
    }
    if (found < header_.entries)
      throw Fault{body_.end - 1, "the file ends after " + std::to_string(found) + " of its " +
                                     std::to_string(header_.entries) + " entries"};
  }

  void read_part(const Part& part) const {
    const Header header = header_;
    Triplet<T>* const all = triplets_.data();
    Cursor text = part.text;
    const auto index = [&](const char* what, Index extent) {
      const auto number = text.integer<Index>(what);
      if (number < 1 || number > extent)
        throw Fault{text.at, std::string("the ") + what + " " + std::to_string(number) +
                                 " is not between 1 and " + std::to_string(extent)};
      return number - 1;
    };
    for (Index k = part.first; text.find_data(); ++k, text.finish_line()) {
      if (k >= header.entries)
        throw Fault{text.at, "there are more entries than the header's " + std::to_string(header.entries)};
      Triplet<T>& entry = all[k];
      entry.row = header.is_array ? 1 : index("row", header.rows);
      entry.column = header.is_array ? 0 : index("column", header.columns);
      entry.value = read_value(text, header.field);
      if (header.symmetry != MtxSymmetry::skew_symmetric) continue;
      if (entry.row == entry.column && entry.value != T{0})
        throw Fault{text.at, "the diagonal of a skew-symmetric matrix must be zero"};
      if (!has_mirror_image(header.symmetry, entry.value))
        throw Fault{text.at, "the value's negative is out of range for its type"};
    }
  }

  static T read_value(Cursor& text, Field field) {
    if (field == Field::pattern) {
      text.skip_blanks();
      if (!ends_line(*text.at))
        text.real<double>("value");  // some patterns keep their values, which SciPy ignores too
      return T{1};
    }
    if constexpr (std::is_integral_v<T>) {
      return text.integer<T>("value");
    } else {
      Cursor before = text;
      const auto real = text.real<Real<T>>("value");
      if (field == Field::integer && real != std::trunc(real))
        before.fail_word("value", "is not a whole number");
      if constexpr (is_complex<T>) {
        if (field == Field::complex) return {real, text.real<Real<T>>("imaginary part")};
      }
      return real;
    }
  }

  // Entries of one place are summed. That must not overflow, nor add a triangle to its own mirror image.
  // Few files can have either fault, and only those are sorted.
  void check_shared_places() const {
    const bool mirrors = header_.symmetry != MtxSymmetry::general;
    const Triplet<T>* const all = triplets_.data();
    bool sides[2] = {};
    double total = 0;
    for (Index k = 0; (mirrors || std::is_integral_v<T>) && k < header_.entries; ++k) {
      sides[0] |= all[k].row > all[k].column;
      sides[1] |= all[k].row < all[k].column;
      if constexpr (std::is_integral_v<T>) total += std::abs(static_cast<double>(all[k].value));
    }
    if (!(mirrors && sides[0] && sides[1]) &&
        total <= static_cast<double>(std::numeric_limits<Real<T>>::max()) / 2)
      return;
    std::vector<std::array<Index, 3>> places;
    for (Index k = 0; k < header_.entries; ++k) {
      const bool flips = mirrors && all[k].row < all[k].column;
      places.push_back({flips ? all[k].column : all[k].row, flips ? all[k].row : all[k].column, k});
    }
    std::sort(places.begin(), places.end());
    [[maybe_unused]] T sum{};
    for (std::size_t p = 0; p < places.size(); ++p) {
      const auto [row, column, k] = places[p];
      const bool repeats = p > 0 && places[p - 1][0] == row && places[p - 1][1] == column;
      if (repeats && all[k].row != all[places[p - 1][2]].row)
        throw Fault{
            line_of(k),
            "this entry's mirror image is in the file too; list one triangle, or call the matrix general"};
      if constexpr (std::is_integral_v<T>) {
        if (__builtin_add_overflow(repeats ? sum : T{0}, all[k].value, &sum) ||
            !has_mirror_image(header_.symmetry, sum))
          throw Fault{line_of(k), "the sum of the values in this place is out of range for its type"};
      }
    }
  }

  const char* line_of(Index entry) const {
    Cursor text = body_;
    while (text.find_data() && entry-- > 0) text.skip_line();
    return text.at;
  }

  FileContext context_;
  View<char*, HostSpace> text_;
  Cursor body_{};
  Header header_;
  View<Triplet<T>*, HostSpace> triplets_;
};

}  // namespace WEFT_NAMESPACE::detail::mtx
