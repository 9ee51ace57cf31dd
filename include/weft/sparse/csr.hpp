// CsrMatrix: how it is built, and how kernels reach its entries.
#pragma once

#include <span>
#include <string>

#include "weft/blas/arguments.hpp"
#include "weft/interop.hpp"
#include "weft/kernels/spmv.hpp"
#include "weft/sparse/checks.hpp"

namespace WEFT_NAMESPACE {

/// One entry of a sparse matrix.
template <TileScalar T>
struct Triplet {
  /// Where the entry lies, from 0.
  /// @{
  Index row;
  Index column;
  /// @}
  /// It is added to those of other triplets of the same place.
  T value;
};

namespace detail::sparse {

template <class T>
struct TripletList {
  using value_type = T;

  const Triplet<T>* triplets;
  Index count;
  Index stride = 1;

  WEFT_FORCE_INLINE Index row(Index t) const { return triplets[t * stride].row; }
  WEFT_FORCE_INLINE Index column(Index t) const { return triplets[t * stride].column; }
  WEFT_FORCE_INLINE T value(Index t) const { return triplets[t * stride].value; }
};

// A vector of T that lies in that memory.
template <class V, class T, class Memory>
concept VectorOf = ViewOfRank<V, 1> && std::is_same_v<typename V::non_const_value_type, T> &&
                   std::is_same_v<typename V::memory_space, Memory>;

template <class V, class Memory>
concept IndexVector =
    VectorOf<V, typename V::non_const_value_type, Memory> && std::integral<typename V::non_const_value_type>;

template <class Space, class Memory>
concept SpaceOf = ExecutionSpace<Space> && can_access<Space, Memory>;

struct CsrAccess;

}  // namespace detail::sparse

/// A sparse matrix in compressed rows. Like a view, it is a handle: copies share the arrays, and a kernel can
/// capture it. Its values may change, but its offsets and indices must not. Whatever makes one waits for it.
template <TileScalar T, AnySpace Space = DefaultExecutionSpace, std::integral Ordinal = int,
          std::integral Offset = Index>
class CsrMatrix {
 public:
  /// The template arguments: the types of the values, column indices and row offsets, and the spaces.
  /// @{
  using value_type = T;
  using ordinal_type = Ordinal;
  using offset_type = Offset;
  using execution_space = typename Space::execution_space;
  using memory_space = typename Space::memory_space;
  /// @}

  /// A matrix of 0×0.
  CsrMatrix() = default;

  /// From triplets in host memory, in any order. Those of one place are summed in the order given. Throws
  /// Error, naming the row, if one lies outside the matrix.
  CsrMatrix(std::string_view label, IndexLike auto rows, IndexLike auto columns,
            std::span<const Triplet<T>> triplets)
      : CsrMatrix(label, Size{static_cast<Index>(rows), static_cast<Index>(columns)}) {
    assemble_on_host(detail::sparse::TripletList<T>{triplets.data(), std::ssize(triplets)});
  }

  /// The same from a view of triplets in the matrix's own memory, where all the work is then done.
  template <detail::sparse::VectorOf<Triplet<T>, memory_space> Triplets>
  CsrMatrix(std::string_view label, IndexLike auto rows, IndexLike auto columns, const Triplets& triplets)
      : CsrMatrix(label, Size{static_cast<Index>(rows), static_cast<Index>(columns)}) {
    detail::check_readable("CsrMatrix", detail::named("triplets", triplets));
    weft::fence();
    assemble(execution_space{},
             detail::sparse::TripletList<T>{triplets.data(), static_cast<Index>(triplets.size()),
                                            static_cast<Index>(triplets.stride(0))});
  }

  /// The same from three vectors, in order on `space`. Triplet t has the value `values(t)` in row
  /// `row_indices(t)` and column `column_indices(t)`.
  template <detail::sparse::SpaceOf<memory_space> Instance, detail::sparse::IndexVector<memory_space> Rows,
            detail::sparse::IndexVector<memory_space> Columns,
            detail::sparse::VectorOf<T, memory_space> Values>
  static CsrMatrix from_triplets(const Instance& space, std::string_view label, IndexLike auto rows,
                                 IndexLike auto columns, const Rows& row_indices,
                                 const Columns& column_indices, const Values& values) {
    CsrMatrix matrix(label, Size{static_cast<Index>(rows), static_cast<Index>(columns)});
    const detail::Named given[] = {detail::named("row_indices", row_indices),
                                   detail::named("column_indices", column_indices),
                                   detail::named("values", values)};
    for (const detail::Named& vector : given) {
      detail::check_extents("CsrMatrix", vector, 0, given[2], 0);
      detail::check_readable("CsrMatrix", vector);
    }
    using Source = detail::sparse::TripletVectors<typename Rows::non_const_value_type,
                                                  typename Columns::non_const_value_type, T>;
    matrix.assemble(space, Source{row_indices.data(), column_indices.data(), values.data(),
                                  static_cast<Index>(values.size()), given[0].place.shape.stride[0],
                                  given[1].place.shape.stride[0], given[2].place.shape.stride[0]});
    return matrix;
  }

  template <detail::sparse::IndexVector<memory_space> Rows, detail::sparse::IndexVector<memory_space> Columns,
            detail::sparse::VectorOf<T, memory_space> Values>
  static CsrMatrix from_triplets(std::string_view label, IndexLike auto rows, IndexLike auto columns,
                                 const Rows& row_indices, const Columns& column_indices,
                                 const Values& values) {
    return from_triplets(execution_space{}, label, rows, columns, row_indices, column_indices, values);
  }

  /// Shares three existing arrays. Row i has the entries from row_offsets(i) up to row_offsets(i + 1), in any
  /// order. Throws Error, naming the row, if an offset or an index is bad.
  WEFT_DETAIL_PER_FILE_KIND CsrMatrix(std::string_view label, IndexLike auto rows, IndexLike auto columns,
                                      const View<const Offset*, memory_space>& row_offsets,
                                      const View<const Ordinal*, memory_space>& column_indices,
                                      const View<T*, memory_space>& values)
      : CsrMatrix(label, Size{static_cast<Index>(rows), static_cast<Index>(columns)}) {
    row_offsets_ = row_offsets;
    column_indices_ = column_indices;
    values_ = values;
    check_arrays();
  }

  /// A copy of a matrix in another space, once all work has finished.
  template <AnySpace From>
  explicit CsrMatrix(const CsrMatrix<T, From, Ordinal, Offset>& other) {
    copy_from(other);
  }

  /// A matrix with new values, equal to these, once all work has finished. The two share their pattern.
  CsrMatrix copy() const {
    weft::fence();
    return with_values(
        detail::sparse::copied<memory_space>(execution_space{}, label(), values_.data(), values_.size()));
  }

  /// A matrix that shares this one's pattern, and has those values. Throws Error unless they are as many.
  CsrMatrix with_values(const View<T*, memory_space>& values) const {
    if (values.size() != values_.size())
      detail::throw_error(message() << "it has " << entries() << " entries, but is given " << values.size()
                                    << " values");
    detail::check_readable("CsrMatrix", detail::named("values", values));
    CsrMatrix matrix = *this;
    matrix.values_ = values;
    return matrix;
  }

  /// The matrix's shape.
  /// @{
  WEFT_FUNCTION Index rows() const { return rows_; }
  WEFT_FUNCTION Index columns() const { return columns_; }
  /// @}

  /// How many entries are stored, zeros among them.
  WEFT_FUNCTION Index entries() const { return static_cast<Index>(values_.size()); }

  /// Whether the columns rise along each row, so that none occurs twice. Only a matrix that shares your
  /// arrays can have them otherwise.
  WEFT_FUNCTION bool has_sorted_columns() const { return sorted_; }

  /// The name that error messages show.
  const std::string& label() const {
    static const std::string none;
    return label_.is_allocated() ? *label_.data() : none;
  }

  /// Row i has the entries from `row_offsets()(i)` up to, but not including, `row_offsets()(i + 1)`.
  WEFT_FUNCTION const View<const Offset*, memory_space>& row_offsets() const { return row_offsets_; }
  /// The column of each entry.
  WEFT_FUNCTION const View<const Ordinal*, memory_space>& column_indices() const { return column_indices_; }
  /// The value of each entry. These may be changed.
  WEFT_FUNCTION const View<T*, memory_space>& values() const { return values_; }

  /// For a kernel: the number of the entry in that place, or -1 if none is stored there.
  WEFT_FUNCTION Index find(Index row, Index column) const {
    if (!detail::sparse::is_below(row, rows_)) return -1;
    const detail::Interval range{static_cast<Index>(row_offsets_(row)),
                                 static_cast<Index>(row_offsets_(row + 1))};
    Index entry =
        sorted_ ? detail::sparse::first_at_least(column_indices_.data(), range, column) : range.begin;
    while (!sorted_ && entry < range.end && static_cast<Index>(column_indices_(entry)) != column) ++entry;
    return entry < range.end && static_cast<Index>(column_indices_(entry)) == column ? entry : -1;
  }

  /// For a kernel: adds to an entry atomically. Stops the program if none is stored in that place.
  WEFT_FUNCTION void add(Index row, Index column, T value) const {
    const Index entry = find(row, column);
    if (entry < 0) fail_to_add(row, column);
    weft::atomic_add(&values_(entry), value);
  }

 private:
  friend detail::sparse::CsrAccess;
  template <TileScalar, AnySpace, std::integral, std::integral>
  friend class CsrMatrix;

  struct Size {
    Index rows;
    Index columns;
  };

  CsrMatrix(std::string_view label, Size size) : rows_(size.rows), columns_(size.columns) {
    detail::refuse_recording("make the CsrMatrix", label);
    label_ = View<std::string, HostSpace>(label);
    *label_.data() = label;
    if (rows_ < 0 || columns_ < 0 || rows_ > detail::largest_index - 8)
      detail::throw_error(message() << "an extent is negative or too large");
    if (columns_ > 0 && !std::in_range<Ordinal>(columns_ - 1))
      detail::throw_error(message() << "its columns outgrow the indices' type; choose a wider Ordinal");
  }

  detail::Message message() const { return detail::sparse::csr_message(label(), rows_, columns_); }

  [[noreturn, gnu::cold, gnu::noinline]] WEFT_FUNCTION void fail_to_add(Index row, Index column) const {
    detail::fail(detail::Message() << "CsrMatrix::add: the matrix of " << rows_ << "×" << columns_
                                   << " has no entry in row " << row << " and column " << column);
  }

  template <class Memory, class Instance, class Source>
  auto assembled(const Instance& space, const Source& source) const {
    return detail::Kernels<Instance>::Assembly::template launch<Memory, Ordinal>(
        space, {label(), rows_, columns_}, source);
  }

  template <class Instance, class Source>
  void assemble(const Instance& space, const Source& source) {
    adopt(space, assembled<memory_space>(space, source));
  }

  // This launches nothing on a GPU, so a host-only file can do it.
  template <class Source>
  void assemble_on_host(const Source& source) {
    if constexpr (std::is_same_v<memory_space, HostSpace>) {
      assemble(execution_space{}, source);
    } else {
      CsrMatrix<T, HostSpace, Ordinal, Offset> on_cpu(label(), {rows_, columns_});
      on_cpu.assemble_on_host(source);
      copy_from(on_cpu);
    }
  }

  // Takes arrays with sorted rows.
  template <class Instance>
  void adopt(const Instance& space, const detail::sparse::CsrArrays<T, memory_space, Ordinal>& arrays) {
    if (!std::in_range<Offset>(arrays.values.size()))
      detail::throw_error(message() << "its " << arrays.values.size()
                                    << " entries outgrow the offsets' type");
    row_offsets_ = detail::sparse::converted<Offset>(space, arrays.offsets);
    column_indices_ = arrays.indices;
    values_ = arrays.values;
    longest_row_ = detail::sparse::measure_rows(space, offsets(), message());
    spmv_.plan(space, label(), offsets(), longest_row_);
  }

  template <class Other>
  void copy_from(const Other& other) {
    constexpr bool from_host = std::is_same_v<typename Other::memory_space, HostSpace>;
    weft::fence();
    const std::conditional_t<from_host, execution_space, typename Other::execution_space> space;
    const auto copied = [&](const auto& array) {
      return detail::sparse::copied<memory_space>(space, other.label(), array.data(), array.size());
    };
    label_ = other.label_;
    rows_ = other.rows_;
    columns_ = other.columns_;
    longest_row_ = other.longest_row_;
    sorted_ = other.sorted_;
    row_offsets_ = copied(other.row_offsets_);
    column_indices_ = copied(other.column_indices_);
    values_ = copied(other.values_);
    if constexpr (from_host) {
      spmv_.plan(typename Other::execution_space{}, label(), other.offsets(), longest_row_);
    } else {
      spmv_.plan(execution_space{}, label(), offsets(), longest_row_);
    }
  }

  detail::sparse::RowOffsets<Offset> offsets() const { return {row_offsets_.data(), rows_, entries()}; }

  WEFT_DETAIL_PER_FILE_KIND void check_arrays() {
    if (static_cast<Index>(row_offsets_.size()) != rows_ + 1 || column_indices_.size() != values_.size()) {
      detail::throw_error(message() << "it needs " << rows_ + 1
                                    << " offsets and an index for each value, but has " << row_offsets_.size()
                                    << " offsets, " << column_indices_.size() << " indices and "
                                    << values_.size() << " values");
    }
    detail::check_readable("CsrMatrix", detail::named("row_offsets", row_offsets_));
    detail::check_readable("CsrMatrix", detail::named("column_indices", column_indices_));
    detail::check_readable("CsrMatrix", detail::named("values", values_));
    weft::fence();
    using Here = execution_space;
    const std::conditional_t<detail::can_launch<Here>, Here, DefaultHostExecutionSpace> space;
    if constexpr (std::is_same_v<decltype(space), const Here>) {
      inspect(space, row_offsets_.data(), column_indices_.data());
    } else {
      const auto on_cpu = [&](const auto& array) {
        return detail::sparse::copied<HostSpace>(execution_space{}, label(), array.data(), array.size());
      };
      inspect(space, on_cpu(row_offsets_).data(), on_cpu(column_indices_).data());
    }
  }

  template <class Instance>
  void inspect(const Instance& space, const Offset* starts, const Ordinal* indices) {
    const detail::sparse::CsrRows<T, Ordinal, Offset> pattern{
        {starts, rows_, entries()}, columns_, indices, nullptr};
    if (const Offset first = detail::sparse::fetch(space, starts); first != 0)
      detail::throw_error(message() << "row 0 starts at entry " << first << ", not 0");
    longest_row_ = detail::sparse::measure_rows(space, pattern, message());
    if (const Offset last = detail::sparse::fetch(space, starts + rows_); std::cmp_not_equal(last, entries()))
      detail::throw_error(message() << "its last row, " << rows_ - 1 << ", ends at entry " << last << ", of "
                                    << entries());
    sorted_ = detail::sparse::check_columns(space, pattern, message());
    spmv_.plan(space, label(), pattern, longest_row_);
  }

  View<std::string, HostSpace> label_;  // a view, so that a kernel can capture the matrix
  Index rows_ = 0;
  Index columns_ = 0;
  Index longest_row_ = 0;
  bool sorted_ = true;
  View<const Offset*, memory_space> row_offsets_;
  View<const Ordinal*, memory_space> column_indices_;
  View<T*, memory_space> values_;
  typename detail::Kernels<memory_space>::template Spmv<memory_space> spmv_;
};

namespace detail::sparse {

template <class A>
inline constexpr bool is_csr = false;
template <class T, class Space, class Ordinal, class Offset>
inline constexpr bool is_csr<CsrMatrix<T, Space, Ordinal, Offset>> = true;

struct CsrAccess {
  template <class A>
  static const auto& spmv(const A& a) {
    return a.spmv_;
  }

  template <class A>
  static Index longest_row(const A& a) {
    return a.longest_row_;
  }

  template <class A, class Space, class Arrays>
  static A adopt(const Space& space, std::string_view label, const Arrays& arrays) {
    A a(label, typename A::Size{arrays.rows().rows, arrays.columns});
    a.adopt(space, arrays);
    return a;
  }

  template <class A, class Source>
  static A assemble_on_host(std::string_view label, Index rows, Index columns, const Source& source) {
    A a(label, typename A::Size{rows, columns});
    a.assemble_on_host(source);
    return a;
  }
};

template <class A>
auto rows_of(const A& a) {
  return CsrRows<typename A::value_type, typename A::ordinal_type, typename A::offset_type>{
      {a.row_offsets().data(), a.rows(), a.entries()},
      a.columns(),
      a.column_indices().data(),
      a.values().data()};
}

// The matrix as error messages show it.
template <class A>
Named named_matrix(const char* role, const A& a) {
  return {role, a.label().c_str(), {nullptr, 0, Geometry<2>{{a.rows(), a.columns()}, {}}}};
}

}  // namespace detail::sparse

/// Any CsrMatrix.
template <class A>
concept AnyCsrMatrix = detail::sparse::is_csr<A>;

}  // namespace WEFT_NAMESPACE
