// The lines, words and numbers of a Matrix Market file.
#pragma once

#include <charconv>
#include <string>

#include "weft/base/maths.hpp"

namespace WEFT_NAMESPACE::detail::mtx {

// Thrown by whatever finds a fault. The reader turns the place into a line number.
struct Fault {
  const char* place;
  std::string cause;
};

inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool ends_line(char c) { return c == '\n' || c == '%'; }
inline bool ends_word(char c) { return is_blank(c) || ends_line(c); }

// A word as a message can show it.
inline std::string shown(std::string_view word) {
  constexpr std::size_t longest = 40;
  std::string text(word.substr(0, longest));
  for (char& c : text) c = c >= ' ' && c <= '~' ? c : '?';
  return '"' + text + (word.size() > longest ? "...\"" : "\"");
}

// A place in a text that ends with a newline.
struct Cursor {
  const char* at;
  const char* end;

  void skip_blanks() {
    while (is_blank(*at)) ++at;
  }

  void skip_line() {
    if (*at != '\n') at += std::string_view(at, end).find('\n');
    ++at;
  }

  // Moves to the first word of the next line that is neither blank nor a comment, if there is one.
  bool find_data() {
    for (; at < end; skip_line()) {
      skip_blanks();
      if (!ends_line(*at)) return true;
    }
    return false;
  }

  std::string_view word() {
    skip_blanks();
    const char* const first = at;
    while (!ends_word(*at)) ++at;
    return {first, at};
  }

  [[noreturn, gnu::cold]] void fail_word(const char* what, const char* problem) {
    const std::string_view text = word();
    throw Fault{
        at, std::string("the ") + what + (text.empty() ? " is missing" : " " + shown(text) + " " + problem)};
  }

  void finish_line() {
    skip_blanks();
    if (!ends_line(*at)) fail_word("word", "is one too many");
    skip_line();
  }

  template <std::floating_point R>
  R real(const char* what) {
    skip_blanks();
    R value{};
    const auto [last, error] = std::from_chars(at, end, value);
    if (error != std::errc{} || !ends_word(*last)) return unusual_real<R>(what);
    at = last;
    return value;
  }

  template <std::integral I>
  I integer(const char* what) {
    skip_blanks();
    const char* last = at;
    std::uint64_t value = 0;
    for (; is_digit(*last); ++last) value = 10 * value + static_cast<unsigned>(*last - '0');
    if (last == at || last - at > std::numeric_limits<I>::digits10 || !ends_word(*last))
      return unusual_integer<I>(what);
    at = last;
    return static_cast<I>(value);
  }

 private:
  // With a plus sign, an exponent as Fortran writes it, or beyond the type's range.
  template <class R>
  [[gnu::noinline]] R unusual_real(const char* what) {
    Cursor after = *this;
    std::string text(after.word());
    if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);
    const std::size_t mark = std::min(text.find_first_not_of("0123456789.", 1), text.size());
    if (mark < text.size() && (is_digit(text[mark - 1]) || text[mark - 1] == '.')) {
      if (std::string_view("dDqQ").find(text[mark]) != std::string_view::npos) text[mark] = 'e';
      // Fortran leaves the letter out if the exponent has three digits.
      if ((text[mark] == '+' || text[mark] == '-') && text.size() == mark + 4) text.insert(mark, 1, 'e');
    }
    R value{};
    const auto [last, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc::invalid_argument || *last != '\0')
      fail_word(what, text.find(',') == std::string::npos ? "is not a number"
                                                          : "is not a number, as it has a comma");
    if (error != std::errc{}) {
      const auto point = static_cast<double>(std::min(text.find('.'), mark));
      const double exponent = mark < text.size() ? std::strtod(&text[mark + 1], nullptr) : 0;
      if (point - static_cast<double>(text.find_first_of("123456789")) + exponent > 0)
        fail_word(what, "is too large for the matrix's type");
      value = text[0] == '-' ? -R{0} : R{0};
    }
    *this = after;
    return value;
  }

  // With a sign or many digits, or written as a real number.
  template <class I>
  [[gnu::noinline]] I unusual_integer(const char* what) {
    const char* const problem = "is out of range for its type";
    I value{};
    const auto [last, error] = std::from_chars(at + (at[0] == '+' && is_digit(at[1]) ? 1 : 0), end, value);
    if (error != std::errc::invalid_argument && ends_word(*last)) {
      if (error != std::errc{}) fail_word(what, problem);
      at = last;
      return value;
    }
    Cursor after = *this;
    const auto number = after.real<double>(what);
    if (number != std::trunc(number)) fail_word(what, "is not a whole number");
    if (std::abs(number) >= 0x1p53 ||
        static_cast<double>(static_cast<I>(static_cast<Index>(number))) != number) {
      fail_word(what, problem);
    }
    *this = after;
    return static_cast<I>(number);
  }
};

}  // namespace WEFT_NAMESPACE::detail::mtx
