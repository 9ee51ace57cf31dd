// Turns the Fortran BLAS's arguments into views in the default memory space.
#pragma once

#include <cctype>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <string>

#include "weft/blas.hpp"
#include "weft/interop.hpp"

// The test programs of levels 2 and 3 define it.
extern "C" [[gnu::weak]] void xerbla_(const char* routine, const int* position, std::size_t length);

namespace shim {

namespace blas = weft::blas;

/// The error added to every result, by which judge.sh proves that its verdicts are about this library.
inline int sabotage() { return std::getenv("WEFT_SABOTAGE") != nullptr ? 1 : 0; }

/// A copy of an array, gaps included. Unless T is const, the array gets it back at the end.
template <class T>
class Staged {
 public:
  Staged(T* data, int span, bool reversed) : data_(data), reversed_(reversed) {
    std::vector<std::remove_const_t<T>> values(static_cast<std::size_t>(span));
    if (span > 0) std::memcpy(static_cast<void*>(values.data()), data, values.size() * sizeof(T));
    if (reversed) std::reverse(values.begin(), values.end());
    copy_ = weft::from_vector(values);
  }

  Staged(const Staged&) = delete;
  Staged& operator=(const Staged&) = delete;

  ~Staged() {
    if constexpr (!std::is_const_v<T>) {
      std::vector<T> values = weft::to_vector(copy_);
      if (values.empty()) return;
      if (reversed_) std::reverse(values.begin(), values.end());
      if (sabotage() != 0) values[0] += 1;
      std::memcpy(static_cast<void*>(data_), values.data(), values.size() * sizeof(T));
    }
  }

  T* data() const { return copy_.data(); }

 private:
  T* data_;
  bool reversed_;
  weft::View<std::remove_const_t<T>*, weft::DefaultExecutionSpace> copy_;
};

/// A view's strides are never negative, so a negative increment is staged backwards.
template <class T>
struct Vector {
  Vector(T* data, int n, int increment)
      : staged(data, n > 0 ? (n - 1) * std::abs(increment) + 1 : 0, increment < 0),
        view(staged.data(), weft::LayoutStride(std::max(n, 0), std::abs(increment))) {}

  Staged<T> staged;
  weft::View<T*, weft::LayoutStride> view;
};

template <class T>
struct Matrix {
  Matrix(T* data, int rows, int columns, int lead)
      : staged(data, rows > 0 && columns > 0 ? (columns - 1) * lead + rows : 0, false),
        view(staged.data(), weft::LayoutLeft(rows, columns).with_leading_dimension(lead)) {}

  Staged<T> staged;
  weft::View<T**, weft::LayoutLeft> view;
};

inline bool is(const char* flag, const char* letters) {
  return std::strchr(letters, std::toupper(*flag)) != nullptr;
}

inline blas::Triangle triangle(const char* uplo, const char* trans = "N") {
  return is(uplo, "L") == is(trans, "N") ? blas::Triangle::Lower : blas::Triangle::Upper;
}
inline blas::Side side(const char* flag) { return is(flag, "L") ? blas::Side::Left : blas::Side::Right; }
inline blas::Diagonal diagonal(const char* flag) {
  return is(flag, "U") ? blas::Diagonal::Unit : blas::Diagonal::NonUnit;
}

/// Calls use(op(A)), where op(A) is rows × columns.
template <class T, class Use>
void with_operand(const char* trans, const T* data, int rows, int columns, int lead, const Use& use) {
  const bool plain = is(trans, "N");
  const Matrix a(data, plain ? rows : columns, plain ? columns : rows, lead);
  if (plain) return use(a.view);
  if constexpr (!std::is_floating_point_v<T>) {
    if (is(trans, "C")) return use(weft::adjoint(a.view));
  }
  use(weft::transpose(a.view));
}

/// What the argument at a position, counted from 1, must satisfy.
struct Rule {
  int position;
  bool holds;
};

inline bool leads(int lead, int rows) { return lead >= std::max(rows, 1); }

/// Reports the first broken rule as the reference BLAS does. `symbol` is a name such as "dgemm_".
inline bool accepts(std::string symbol, std::initializer_list<Rule> rules) {
  for (const Rule& rule : rules) {
    if (rule.holds) continue;
    symbol.pop_back();
    for (char& c : symbol) c = static_cast<char>(std::toupper(c));
    symbol.resize(6, ' ');
    xerbla_(symbol.data(), &rule.position, symbol.size());
    return false;
  }
  return true;
}

}  // namespace shim
