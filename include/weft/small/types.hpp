// Vec and Mat: their elements, and the ways to make them.
#pragma once

#include <utility>

#include "weft/base/complex.hpp"
#include "weft/base/error.hpp"

namespace WEFT_NAMESPACE {

/// What a Vec or a Mat holds: an integer, a real number or a complex number.
template <class T>
concept SmallScalar =
    detail::ComplexOrReal<T> && std::is_same_v<T, std::remove_cv_t<T>> && !std::is_same_v<T, bool>;

/// Those that can be divided by, as the solvers need: all but the integers.
template <class T>
concept SmallField = SmallScalar<T> && !std::is_integral_v<T>;

namespace detail {

// A number that becomes a T without losing a fraction or an imaginary part.
template <class U, class T>
concept FitsScalar = ComplexOrReal<U> && (std::is_integral_v<U> || !std::is_integral_v<T>) &&
                     (is_complex<T> || !is_complex<U>);

// x at the precision of T. A real number stays real.
template <class T, class U>
WEFT_FUNCTION constexpr auto to_precision_of(const U& x) {
  return static_cast<std::conditional_t<is_complex<U>, T, Real<T>>>(x);
}

[[noreturn, gnu::cold, gnu::noinline]] WEFT_FUNCTION inline void fail_small_index(Index i, int count,
                                                                                  const char* things) {
  fail(Message() << "index " << i << " is out of bounds for the " << count << things);
}

WEFT_FUNCTION constexpr Index small_index(IndexLike auto index, [[maybe_unused]] int count,
                                          [[maybe_unused]] const char* things) {
  const auto i = static_cast<Index>(index);
  if constexpr (bounds_check) {
    if (i < 0 || i >= count) fail_small_index(i, count, things);
  }
  return i;
}

// Argument-dependent lookup finds the functions of this namespace for a Vec or a Mat, and for nothing else.
// Declared in weft itself, they would hide those of the same names in qualified_only.
namespace fixed_size {

/// A vector of N numbers, held by value.
template <SmallScalar T, int N>
  requires(N > 0)
class Vec {
 public:
  /// The type of one element.
  using value_type = T;

  /// Zeros.
  constexpr Vec() = default;

  /// All N elements: `{1, 2, 3}`.
  template <FitsScalar<T>... U>
    requires(sizeof...(U) == N)
  WEFT_FUNCTION constexpr Vec(const U&... numbers) : elements_{T(to_precision_of<T>(numbers))...} {}

  /// A copy of a built-in array.
  template <std::size_t Length>
    requires(Length == N)
  WEFT_FUNCTION constexpr Vec(const T (&array)[Length]) {
    WEFT_DETAIL_UNROLL_SMALL
    for (int i = 0; i < N; ++i) elements_[i] = array[i];
  }

  /// Converts each element, as static_cast does.
  template <SmallScalar U>
    requires(is_complex<T> || !is_complex<U>)
  WEFT_FUNCTION constexpr explicit Vec(const Vec<U, N>& other) {
    WEFT_DETAIL_UNROLL_SMALL
    for (int i = 0; i < N; ++i) elements_[i] = to_precision_of<T>(other[i]);
  }

  /// The number of elements.
  WEFT_FUNCTION static constexpr int size() { return N; }

  /// Element i. The index is checked where a view's would be.
  /// @{
  WEFT_FUNCTION constexpr T& operator()(IndexLike auto i) {
    return elements_[small_index(i, N, " elements of a Vec")];
  }
  WEFT_FUNCTION constexpr const T& operator()(IndexLike auto i) const {
    return elements_[small_index(i, N, " elements of a Vec")];
  }
  WEFT_FUNCTION constexpr T& operator[](IndexLike auto i) { return (*this)(i); }
  WEFT_FUNCTION constexpr const T& operator[](IndexLike auto i) const { return (*this)(i); }
  /// @}

  /// As in std::array.
  /// @{
  WEFT_FUNCTION constexpr T* data() { return elements_; }
  WEFT_FUNCTION constexpr const T* data() const { return elements_; }
  WEFT_FUNCTION constexpr T* begin() { return elements_; }
  WEFT_FUNCTION constexpr const T* begin() const { return elements_; }
  WEFT_FUNCTION constexpr T* end() { return elements_ + N; }
  WEFT_FUNCTION constexpr const T* end() const { return elements_ + N; }
  /// @}

  /// Whether all elements are equal.
  WEFT_FUNCTION friend constexpr bool operator==(const Vec& a, const Vec& b) {
    bool same = true;
    WEFT_DETAIL_UNROLL_SMALL
    for (int i = 0; i < N; ++i) same = same && a[i] == b[i];
    return same;
  }

 private:
  T elements_[std::size_t{N}] = {};
};

template <SmallScalar T, std::same_as<T>... Rest>
Vec(T, Rest...) -> Vec<T, 1 + sizeof...(Rest)>;

/// A matrix of M rows and N columns, held by value, row after row.
template <SmallScalar T, int M, int N = M>
  requires(M > 0 && N > 0)
class Mat {
 public:
  /// The type of one element.
  using value_type = T;

  /// Zeros.
  constexpr Mat() = default;

  /// Each row in braces: `{{1, 2}, {3, 4}}`.
  template <std::size_t... Length>
    requires(sizeof...(Length) == M && ((Length == N) && ...))
  WEFT_FUNCTION constexpr Mat(const T (&... each_row)[Length]) : rows_{row_from(each_row)...} {}

  /// All elements, row after row: `{1, 2, 3, 4}`.
  template <FitsScalar<T>... U>
    requires(sizeof...(U) == std::size_t{M} * N)
  WEFT_FUNCTION constexpr explicit(sizeof...(U) == 1) Mat(const U&... numbers) {
    const T all[] = {to_precision_of<T>(numbers)...};
    WEFT_DETAIL_UNROLL_SMALL
    for (int i = 0, first = 0; i < M; ++i, first += N) rows_[i] = row_from(all + first);
  }

  /// A Vec for each row.
  template <std::same_as<Vec<T, N>>... Row>
    requires(sizeof...(Row) == M)
  WEFT_FUNCTION constexpr explicit(M == 1) Mat(const Row&... each_row) : rows_{each_row...} {}

  /// A copy of a built-in array.
  WEFT_FUNCTION constexpr Mat(const T (&array)[std::size_t{M}][std::size_t{N}]) {
    WEFT_DETAIL_UNROLL_SMALL
    for (int i = 0; i < M; ++i) rows_[i] = row_from(array[i]);
  }

  /// Converts each element, as static_cast does.
  template <SmallScalar U>
    requires(is_complex<T> || !is_complex<U>)
  WEFT_FUNCTION constexpr explicit Mat(const Mat<U, M, N>& other) {
    WEFT_DETAIL_UNROLL_SMALL
    for (int i = 0; i < M; ++i) rows_[i] = Vec<T, N>(other[i]);
  }

  /// Ones on the diagonal, and zeros elsewhere.
  WEFT_FUNCTION static constexpr Mat identity() {
    Mat a;
    WEFT_DETAIL_UNROLL_SMALL
    for (int i = 0; i < M; ++i) {
      if (i < N) a(i, i) = T{1};
    }
    return a;
  }

  /// The extents, M and N.
  /// @{
  WEFT_FUNCTION static constexpr int rows() { return M; }
  WEFT_FUNCTION static constexpr int columns() { return N; }
  /// @}

  /// The element in row i and column j. The indices are checked where a view's would be.
  /// @{
  WEFT_FUNCTION constexpr T& operator()(IndexLike auto i, IndexLike auto j) {
    return (*this)[i].data()[small_index(j, N, " columns of a Mat")];
  }
  WEFT_FUNCTION constexpr const T& operator()(IndexLike auto i, IndexLike auto j) const {
    return (*this)[i].data()[small_index(j, N, " columns of a Mat")];
  }
  /// @}

  /// Row i itself.
  /// @{
  WEFT_FUNCTION constexpr Vec<T, N>& operator[](IndexLike auto i) {
    return rows_[small_index(i, M, " rows of a Mat")];
  }
  WEFT_FUNCTION constexpr const Vec<T, N>& operator[](IndexLike auto i) const {
    return rows_[small_index(i, M, " rows of a Mat")];
  }
  /// @}

  /// A copy of a row, or of a column.
  /// @{
  WEFT_FUNCTION constexpr Vec<T, N> row(IndexLike auto i) const { return (*this)[i]; }
  WEFT_FUNCTION constexpr Vec<T, M> column(IndexLike auto j) const {
    Vec<T, M> copy;
    WEFT_DETAIL_UNROLL_SMALL
    for (int i = 0; i < M; ++i) copy(i) = (*this)(i, j);
    return copy;
  }
  /// @}

  /// Whether all elements are equal.
  WEFT_FUNCTION friend constexpr bool operator==(const Mat& a, const Mat& b) {
    bool same = true;
    WEFT_DETAIL_UNROLL_SMALL
    for (int i = 0; i < M; ++i) same = same && a[i] == b[i];
    return same;
  }

 private:
  WEFT_FUNCTION static constexpr Vec<T, N> row_from(const T* numbers) {
    Vec<T, N> copy;
    WEFT_DETAIL_UNROLL_SMALL
    for (int j = 0; j < N; ++j) copy(j) = numbers[j];
    return copy;
  }

  Vec<T, N> rows_[std::size_t{M}];
};

template <SmallScalar T, std::size_t N, std::size_t... Rest>
Mat(const T (&)[N], const T (&... rest)[Rest]) -> Mat<T, 1 + sizeof...(Rest), N>;

template <class T, int N, std::same_as<Vec<T, N>>... Rest>
Mat(Vec<T, N>, Rest...) -> Mat<T, 1 + sizeof...(Rest), N>;

}  // namespace fixed_size

// How many parts `[]` reaches: a Vec's elements, or a Mat's rows. Other types have none.
template <class A>
inline constexpr int small_parts = 0;
template <class T, int N>
inline constexpr int small_parts<fixed_size::Vec<T, N>> = N;
template <class T, int M, int N>
inline constexpr int small_parts<fixed_size::Mat<T, M, N>> = M;

template <class A>
concept VecOrMat = small_parts<A> > 0;

// The Vec or Mat with `of(x, y...)` for each element x of a and the same elements y of the others.
template <class Function, class A, class... Others>
WEFT_FUNCTION constexpr A map_elements(const Function& of, const A& a, const Others&... others) {
  if constexpr (VecOrMat<A>) {
    A result;
    WEFT_DETAIL_UNROLL_SMALL
    for (int i = 0; i < small_parts<A>; ++i) result[i] = detail::map_elements(of, a[i], others[i]...);
    return result;
  } else {
    return static_cast<A>(of(a, others...));
  }
}

// Calls visit(x, y...) for the same elements, row after row.
template <class Visit, class A, class... Others>
WEFT_FUNCTION constexpr void visit_elements(const Visit& visit, A& a, const Others&... others) {
  if constexpr (VecOrMat<std::remove_const_t<A>>) {
    WEFT_DETAIL_UNROLL_SMALL
    for (int i = 0; i < small_parts<std::remove_const_t<A>>; ++i)
      detail::visit_elements(visit, a[i], others[i]...);
  } else {
    visit(a, others...);
  }
}

// Exchanges values. A branch here would let nvcc turn its callers' loops into indexing at run time.
template <class T>
WEFT_FUNCTION constexpr void swap_if(bool wanted, T& a, T& b) {
  if constexpr (VecOrMat<T>) {
    WEFT_DETAIL_UNROLL_SMALL
    for (int i = 0; i < small_parts<T>; ++i) detail::swap_if(wanted, a[i], b[i]);
  } else if constexpr (is_complex<T>) {
    detail::swap_if(wanted, a.real(), b.real());
    detail::swap_if(wanted, a.imag(), b.imag());
  } else {
    const T first = a;
    const T second = b;
    a = wanted ? second : first;
    b = wanted ? first : second;
  }
}

namespace fixed_size {

/// Element I of a Vec, or row I of a Mat, as structured bindings take them.
template <std::size_t I, class A>
  requires(I < small_parts<std::remove_cvref_t<A>>)
WEFT_FUNCTION constexpr decltype(auto) get(A&& whole) noexcept {
  if constexpr (std::is_lvalue_reference_v<A>) {
    return whole[I];
  } else {
    return static_cast<std::remove_reference_t<decltype(whole[I])>&&>(whole[I]);
  }
}

/// Prints [1, 2], or [[1, 2], [3, 4]].
template <class Stream, VecOrMat A>
  requires requires(Stream& out) { out.precision(); }
Stream& operator<<(Stream& out, const A& a) {
  for (int i = 0; i < small_parts<A>; ++i) out << (i == 0 ? "[" : ", ") << +a[i];
  out << ']';
  return out;
}

}  // namespace fixed_size
}  // namespace detail

using namespace detail::fixed_size;  // NOLINT(google-build-using-namespace)
using detail::fixed_size::get;       // NOLINT(misc-unused-using-decls): Array's would hide it

}  // namespace WEFT_NAMESPACE

// NOLINTBEGIN(bugprone-std-namespace-modification): structured bindings ask for these
template <class T, int N>
struct std::tuple_size<weft::Vec<T, N>> : std::integral_constant<std::size_t, std::size_t{N}> {};
template <std::size_t I, class T, int N>
struct std::tuple_element<I, weft::Vec<T, N>> : std::type_identity<T> {};
template <class T, int M, int N>
struct std::tuple_size<weft::Mat<T, M, N>> : std::integral_constant<std::size_t, std::size_t{M}> {};
template <std::size_t I, class T, int M, int N>
struct std::tuple_element<I, weft::Mat<T, M, N>> : std::type_identity<weft::Vec<T, N>> {};
// NOLINTEND(bugprone-std-namespace-modification)
