// Writes, parses and checks the header of a .npy file. It touches no file itself.
#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <string>
#include <string_view>
#include <vector>

#include "weft/base/complex.hpp"
#include "weft/view/shape.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T>
concept NpyElement = (std::is_integral_v<T> && sizeof(T) <= 8) || std::is_same_v<Real<T>, float> ||
                     std::is_same_v<Real<T>, double>;

struct NpyType {
  char kind = 'f';  // NumPy's letter: b, i, u, f or c
  Index bytes = 8;

  friend bool operator==(const NpyType&, const NpyType&) = default;

  std::string name() const {
    if (kind == 'b') return "bool";
    const char* const family = kind == 'i' ? "int" : kind == 'u' ? "uint" : kind == 'f' ? "float" : "complex";
    return family + std::to_string(8 * bytes);
  }
};

template <NpyElement T>
inline constexpr NpyType npy_type{std::is_same_v<T, bool>       ? 'b'
                                  : is_complex<T>               ? 'c'
                                  : std::is_floating_point_v<T> ? 'f'
                                  : std::is_signed_v<T>         ? 'i'
                                                                : 'u',
                                  sizeof(T)};

struct NpyHeader {
  NpyType type;
  bool fortran_order = false;
  std::vector<Index> extents;
  bool swapped = false;  // whether the byte order is not this machine's

  friend bool operator==(const NpyHeader&, const NpyHeader&) = default;

  std::string extents_text() const {
    return (Message() << Joined{extents.data(), static_cast<int>(min(std::ssize(extents), 64)), "×"}).text();
  }

  // Where the elements lie in the file. The header must have passed check_npy_header.
  Shape shape() const {
    Shape result;
    result.rank = static_cast<int>(extents.size());
    Index step = 1;
    for (int k = 0; k < result.rank; ++k) {
      const int r = fortran_order ? k : result.rank - 1 - k;
      result.extent[r] = extents[static_cast<std::size_t>(r)];
      result.stride[r] = step;
      step *= max(result.extent[r], 1);
    }
    return result;
  }
};

// The operation and the file that an error names.
struct FileContext {
  const char* operation;
  std::string path;

  [[noreturn, gnu::cold]] void fail(const std::string& cause) const {
    throw Error(std::string(operation) + ": \"" + path + "\" " + cause);
  }
};

inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr char native_byte_order = std::endian::native == std::endian::little ? '<' : '>';

// So many bytes from the start of a file tell npy_data_offset all that it needs.
inline constexpr Index npy_prefix_bytes = 12;

// An array of numbers needs a few hundred bytes. NumPy itself refuses more than 10,000 unless told otherwise.
inline constexpr Index npy_longest_header = Index{1} << 20;

// All that precedes the elements, in version 1.0 of the format.
inline std::string format_npy_header(const NpyHeader& header) {
  const char order = header.swapped ? static_cast<char>('<' + '>' - native_byte_order) : native_byte_order;
  std::string text = "{'descr': '";
  text += {header.type.bytes == 1 ? '|' : order, header.type.kind};
  text += std::to_string(header.type.bytes) + "', 'fortran_order': ";
  text += header.fortran_order ? "True, 'shape': (" : "False, 'shape': (";
  for (std::size_t r = 0; r < header.extents.size(); ++r) {
    text += r > 0 ? ", " : "";
    text += std::to_string(header.extents[r]);
  }
  text += header.extents.size() == 1 ? ",), }" : "), }";
  text.append(63 - (text.size() + 10) % 64, ' ') += '\n';
  return std::string(npy_magic) +
         std::string{1, 0, static_cast<char>(text.size() % 256), static_cast<char>(text.size() / 256)} + text;
}

// Where the elements start. `prefix` is the first npy_prefix_bytes of the file, or all of a shorter one.
inline Index npy_data_offset(const FileContext& file, std::string_view prefix, Index file_bytes) {
  const auto need = [&](Index bytes) {
    if (file_bytes >= bytes) return bytes;
    file.fail("is truncated: its header needs " + std::to_string(bytes) + " bytes, but the file has " +
              std::to_string(file_bytes));
  };
  if (prefix.starts_with("PK")) file.fail("is a zip archive, such as .npz, and not a .npy file");
  if (!npy_magic.starts_with(prefix.substr(0, npy_magic.size()))) file.fail("is not a .npy file");
  need(10);
  const auto byte = [&](Index at) {
    return Index{static_cast<unsigned char>(prefix[static_cast<std::size_t>(at)])};
  };
  if (byte(6) < 1 || byte(6) > 3 || byte(7) != 0) {
    file.fail("has format version " + std::to_string(byte(6)) + "." + std::to_string(byte(7)) +
              ", but only 1.0, 2.0 and 3.0 are known");
  }
  const Index start = need(byte(6) == 1 ? 10 : 12);
  Index length = 0;
  for (Index at = start - 1; at >= 8; --at) length = 256 * length + byte(at);
  need(start + length);
  if (length > npy_longest_header) {
    file.fail("has a bad header: it claims " + std::to_string(length) + " bytes, but the limit is " +
              std::to_string(npy_longest_header));
  }
  return start + length;
}

// Reads the Python dictionary in a header.
class NpyDictionary {
 public:
  NpyDictionary(const FileContext& file, std::string_view text) : file_(file), rest_(text) {}

  NpyHeader parse() {
    NpyHeader header;
    std::vector<std::string_view> missing{"descr", "fortran_order", "shape"};
    expect("{");
    while (!take("}")) {
      const std::string_view key = quoted();
      if (std::erase(missing, key) == 0) fail("the key '" + printable(key) + "' is unknown or repeated");
      expect(":");
      if (key == "descr") read_type(header);
      if (key == "shape") read_extents(header.extents);
      if (key == "fortran_order") read_truth(header.fortran_order);
      if (!take(",") && !next_is("}")) fail_expecting("',' or '}'");
    }
    skip_spaces();
    if (!rest_.empty()) fail_expecting("the end");
    if (!missing.empty()) fail("the key '" + std::string(missing[0]) + "' is missing");
    return header;
  }

 private:
  static std::string printable(std::string_view text) {
    std::string shown(text.substr(0, 24));
    for (char& c : shown) c = c >= ' ' && c <= '~' ? c : '?';
    return shown;
  }

  [[noreturn]] void fail(const std::string& cause) const { file_.fail("has a bad header: " + cause); }

  [[noreturn]] void fail_expecting(const std::string& what) const {
    fail("expected " + what + (rest_.empty() ? " at its end" : " before \"" + printable(rest_) + "\""));
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool next_is(std::string_view word) {
    skip_spaces();
    return rest_.starts_with(word);
  }

  bool take(std::string_view word) {
    if (!next_is(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void expect(std::string_view word) {
    if (!take(word)) fail_expecting("'" + std::string(word) + "'");
  }

  std::string_view quoted() {
    const std::size_t end = next_is("'") || next_is("\"") ? rest_.find(rest_[0], 1) : std::string_view::npos;
    if (end == std::string_view::npos) fail_expecting("a string");
    const std::string_view text = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return text;
  }

  void read_truth(bool& value) {
    value = take("True");
    if (!value && !take("False")) fail_expecting("True or False");
  }

  void read_type(NpyHeader& header) {
    if (next_is("[")) file_.fail("holds records, but a view can load only numbers");
    const std::string_view whole = quoted();
    std::string_view text = whole;
    const char order = text.find_first_of("<>|=") == 0 ? text[0] : '=';
    if (text.starts_with(order)) text.remove_prefix(1);
    bool known = text.find_first_of("biufc") == 0;
    if (known) {
      const char* const last = text.data() + text.size();
      header.type = {text[0], 0};
      known = std::from_chars(text.data() + 1, last, header.type.bytes).ptr == last &&
              header.type.bytes >= 1 && header.type.bytes <= (text[0] == 'b' ? 1 : 32);
    }
    if (!known) file_.fail("holds the type '" + printable(whole) + "', but a view can load only numbers");
    header.swapped = (order == '<' || order == '>') && order != native_byte_order && header.type.bytes > 1;
  }

  void read_extents(std::vector<Index>& extents) {
    expect("(");
    while (!take(")")) {
      Index extent = -1;
      const char* const end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent).ptr;
      if (extent < 0) fail_expecting("an extent from 0 to 2^63 - 1");
      rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
      extents.push_back(extent);
      take("L");  // Python 2 marked long integers so
      if (!take(",") && !next_is(")")) fail_expecting("',' or ')'");
    }
  }

  const FileContext& file_;
  std::string_view rest_;
};

// `bytes` is the file up to npy_data_offset.
inline NpyHeader parse_npy_header(const FileContext& file, std::string_view bytes) {
  return NpyDictionary(file, bytes.substr(bytes[6] == 1 ? 10 : 12)).parse();
}

// Throws unless the array has this type and rank, and fits in the `data_bytes` that follow the header.
inline void check_npy_header(const FileContext& file, const NpyHeader& header, NpyType type, int rank,
                             Index data_bytes) {
  if (header.type != type) file.fail("holds " + header.type.name() + ", but the view holds " + type.name());
  if (std::ssize(header.extents) != rank) {
    file.fail("has rank " + std::to_string(header.extents.size()) + " (" + header.extents_text() +
              "), but the view has rank " + std::to_string(rank));
  }
  Shape claimed;
  claimed.rank = rank;
  std::copy(header.extents.begin(), header.extents.end(), claimed.extent);
  if (const char* const problem = extents_problem(claimed, type.bytes))
    file.fail("claims to be " + header.extents_text() + ", but " + problem);
  if (claimed.size() * type.bytes > data_bytes) {
    file.fail("is truncated: " + header.extents_text() + " of " + type.name() + " needs " +
              std::to_string(claimed.size() * type.bytes) + " bytes, but " + std::to_string(data_bytes) +
              " follow the header");
  }
}

// Turns `count` elements as the file has them into this machine's values.
inline void decode_npy_elements(const NpyHeader& header, void* elements, Index count) {
  auto* const bytes = static_cast<unsigned char*>(elements);
  const Index word = header.type.bytes / (header.type.kind == 'c' ? 2 : 1);
  for (Index at = 0; header.swapped && at < count * header.type.bytes; at += word)
    std::reverse(bytes + at, bytes + at + word);
  for (Index at = 0; header.type.kind == 'b' && at < count; ++at) bytes[at] = bytes[at] != 0 ? 1 : 0;
}

}  // namespace WEFT_NAMESPACE::detail
