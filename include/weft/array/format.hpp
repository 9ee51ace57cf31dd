// Spells numbers, and lays them out in nested brackets, as NumPy prints them.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "weft/base/complex.hpp"
#include "weft/view/shape.hpp"

namespace WEFT_NAMESPACE::detail {

using Words = std::vector<std::string>;

inline Words right_aligned(Words words, std::size_t width = 0) {
  for (const std::string& word : words) width = std::max(width, word.size());
  for (std::string& word : words) word.insert(0, width - word.size(), ' ');
  return words;
}

// The fewest digits that name the number, if they have `least` to `most` decimals; or else `most` decimals.
// Trailing zeros are dropped.
struct Digits {
  std::string whole;
  std::string fraction;
  std::string exponent;

  template <class T>
  Digits(T value, std::chars_format format, int least, int most) {
    char text[400];
    read(std::string_view(text, std::to_chars(text, std::end(text), value, format).ptr));
    if (std::ssize(fraction) < least || std::ssize(fraction) > most)
      read(std::string_view(text, std::to_chars(text, std::end(text), value, format, most).ptr));
    fraction.erase(fraction.find_last_not_of('0') + 1);
  }

 private:
  void read(std::string_view text) {
    const std::size_t e = std::min(text.find('e'), text.size());
    const std::size_t point = std::min(text.find('.'), e);
    whole = text.substr(0, point);
    fraction = point < e ? text.substr(point + 1, e - point - 1) : "";
    exponent = text.substr(e);
  }
};

// All of one width, with their points in line. `signs` gives each a + or a -.
template <std::floating_point T>
Words spell_reals(const std::vector<T>& values, bool signs) {
  T least = INFINITY;
  T most = 0;
  for (const T value : values) {
    if (!std::isfinite(value) || value == 0) continue;
    least = std::min(least, std::abs(value));
    most = std::max(most, std::abs(value));
  }
  const bool scientific = most >= T(1e8) || least < T(1e-4) || most / least > 1000;
  std::vector<Digits> digits;
  std::size_t decimals = 0;
  std::size_t exponent = 0;
  for (const T value : values) {
    digits.emplace_back(std::isfinite(value) ? value : 0,
                        scientific ? std::chars_format::scientific : std::chars_format::fixed, 0, 8);
    decimals = std::max(decimals, digits.back().fraction.size());
    exponent = std::max(exponent, digits.back().exponent.size());
  }
  Words words;
  for (std::size_t i = 0; i < values.size(); ++i) {
    Digits& own = digits[i];
    std::string word = signs && (std::isnan(values[i]) || !std::signbit(values[i])) ? "+" : "";
    if (std::isfinite(values[i])) {
      const auto all = static_cast<int>(decimals);
      if (scientific) own = Digits(values[i], std::chars_format::scientific, all, all);
      own.fraction.resize(decimals, scientific ? '0' : ' ');
      if (scientific) own.exponent.insert(2, exponent - own.exponent.size(), '0');
      word += own.whole + "." + own.fraction + own.exponent;
    } else {
      word += std::isnan(values[i]) ? "nan" : values[i] > 0 ? "inf" : "-inf";
    }
    words.push_back(word);
  }
  return right_aligned(words);
}

template <class T>
Words spell(std::span<const T> values) {
  Words words;
  if constexpr (std::is_integral_v<T>) {
    for (const T value : values)
      words.push_back(!std::is_same_v<T, bool> ? std::to_string(value) : value ? "True" : "False");
    return right_aligned(words, std::is_same_v<T, bool> ? 5 : 0);
  } else {
    std::vector<Real<T>> re;
    std::vector<Real<T>> im;
    for (const T& value : values) {
      re.push_back(weft::real(value));
      im.push_back(weft::imag(value));
    }
    words = spell_reals(re, false);
    if constexpr (is_complex<T>) {
      Words parts = spell_reals(im, true);
      for (std::size_t i = 0; i < words.size(); ++i)
        words[i] += parts[i].insert(parts[i].find_last_not_of(' ') + 1, 1, 'j');
    }
    return words;
  }
}

// Which elements are shown: of a large array, only the first and last few along each long dimension.
struct Excerpt {
  static constexpr Index edge = 3;
  static constexpr std::size_t line_width = 75;

  Shape shape;

  bool skips(int r) const { return shape.size() > 1000 && shape.extent[r] > 2 * edge; }
  Index shown(int r) const { return skips(r) ? 2 * edge : shape.extent[r]; }

  // Calls visit(offset, count) for each segment of shown elements along the last dimension, in order.
  template <class Visit>
  void for_each_segment(const Visit& visit, int r = 0, Index offset = 0) const {
    if (shape.rank == 0) return visit(0, 1);
    const Index skipped = (shape.extent[r] - shown(r)) * shape.stride[r];
    const Index length = r < shape.rank - 1 ? 1 : skips(r) ? edge : shown(r);
    for (Index k = 0; k < shown(r); k += length) {
      const Index first = offset + k * shape.stride[r] + (k >= edge ? skipped : 0);
      r < shape.rank - 1 ? for_each_segment(visit, r + 1, first) : visit(first, length);
    }
  }

  // Takes the words of dimension r and those after it.
  std::string lay_out(const std::string*& word, int r = 0) const {
    if (r == shape.rank) return *word++;
    const auto indent = static_cast<std::size_t>(r) + 1;
    const auto rank = static_cast<std::size_t>(shape.rank);
    std::string text = "[";
    std::size_t column = indent;
    for (Index k = 0; k < shown(r) + (skips(r) ? 1 : 0); ++k) {
      const std::string item = skips(r) && k == edge ? "..." : lay_out(word, r + 1);
      if (k > 0 && (indent < rank || column + 1 + item.size() > line_width - rank)) {
        text.erase(text.find_last_not_of(' ') + 1);
        text.append(std::max<std::size_t>(rank - indent, 1), '\n').append(indent, ' ');
        column = indent;
      } else if (k > 0) {
        text += ' ';
        ++column;
      }
      text += item;
      column += item.size();
    }
    return text + "]";
  }
};

}  // namespace WEFT_NAMESPACE::detail
