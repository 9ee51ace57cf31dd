// load_mtx and save_mtx.
#pragma once

#include "weft/io/image.hpp"
#include "weft/sparse/mtx/writer.hpp"
#include "weft/sparse/operations.hpp"

namespace WEFT_NAMESPACE {

/// A vector or matrix of an integer type, float, double, or a complex number of either.
template <class V>
concept MtxView = blas::Input<V, 1> || blas::Input<V, 2>;

namespace detail {
namespace mtx {

// What new_view_for asks of a file.
template <class T, int Rank>
struct DenseFile {
  const Reader<T>& reader;

  Shape shape() const {
    const Header& header = reader.header();
    if constexpr (Rank == 1) {
      if (header.rows != 1 && header.columns != 1)
        fail_extents(Message() << "a vector needs one row or one column");
      return Geometry<1>{{header.rows * header.columns}, {1}};
    } else {
      return Geometry<2>{{header.rows, header.columns}, {1, header.rows}};
    }
  }

  [[noreturn]] void fail_extents(const Message& but) const {
    reader.fail_size((Message() << "the matrix is " << reader.header().rows << "×" << reader.header().columns
                                << ", but " << but.text())
                         .text());
  }
};

// An error of making something, such as a lack of memory, is one of the file's size line.
template <class T, class Make>
auto blaming_size(const Reader<T>& reader, const Make& make) {
  try {
    return make();
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with("load_mtx")) throw;
    reader.fail_size(error.what());
  }
}

}  // namespace mtx

namespace qualified_only {
inline namespace WEFT_DETAIL_FILE_KIND {

/// A new sparse matrix, labelled with the path, from a Matrix Market file of any format, field and symmetry.
/// Throws Error, naming the line and the cause, if the file is bad or the matrix's type cannot hold it.
template <AnyCsrMatrix A>
A load_mtx(const std::string& path) {
  refuse_recording("run load_mtx for", path);
  mtx::Reader<typename A::value_type> reader(path);
  const auto triplets = reader.read_triplets(false);
  return mtx::blaming_size(reader,
                           [&] { return A(path, reader.header().rows, reader.header().columns, triplets); });
}

/// The same as a dense view. A vector takes a file with one row or one column.
template <MtxView V>
  requires(!V::memory_traits::is_unmanaged)
V load_mtx(const std::string& path) {
  using T = typename V::non_const_value_type;
  refuse_recording("run load_mtx for", path);
  mtx::Reader<T> reader(path);
  const mtx::DenseFile<T, V::rank.value> file{reader};
  const auto triplets = reader.read_triplets(true);
  const auto view = mtx::blaming_size(reader, [&] { return new_view_for<V>(file, path); });
  const auto image = mtx::blaming_size(reader, [&] { return FileImage<V>(path, layout_of(file.shape())); });
  for (const auto& [row, column, value] : triplets) {
    T& element = image.data()[row + column * reader.header().rows];
    element = reader.header().is_array ? value : static_cast<T>(element + value);
  }
  weft::deep_copy(view, image);
  return view;
}

/// Writes a sparse matrix in the coordinate format, once all work has finished. Throws Error if the matrix
/// lacks the symmetry asked for or the file cannot be written, and then leaves any old file as it was.
template <AnyCsrMatrix A>
void save_mtx(const std::string& path, const A& a, const MtxOptions& options = {}) {
  using T = typename A::value_type;
  refuse_recording("run save_mtx for", path);
  const FileContext file{"save_mtx", path};
  const mtx::Header header = mtx::header_for<T>(file, false, a.rows(), a.columns(), options);
  weft::fence();
  const auto here = sparse::with_sorted_columns(
      DefaultHostExecutionSpace{},
      CsrMatrix<T, HostSpace, typename A::ordinal_type, typename A::offset_type>(a));
  const auto rows = sparse::rows_of(here);
  const auto value_of = [&](Index entry) {
    return entry < 0 ? T{0} : options.pattern ? T{1} : rows.values[entry];
  };
  std::vector<Triplet<T>> entries;
  entries.reserve(static_cast<std::size_t>(rows.entries));
  for (Index row = 0; row < rows.rows; ++row) {
    for (Index e = rows.start_of(row); e < rows.start_of(row + 1); ++e) {
      const Triplet<T> entry{row, rows.column(e), value_of(e)};
      if (header.symmetry == MtxSymmetry::general ||
          mtx::is_written(file, header, entry, value_of(rows.find(entry.column, row))))
        entries.push_back(entry);
    }
  }
  mtx::write(file, header, entries);
}

/// The same for a view, in the array format. A vector becomes one column.
template <MtxView V>
void save_mtx(const std::string& path, const V& view, const MtxOptions& options = {}) {
  using T = typename V::non_const_value_type;
  refuse_recording("run save_mtx for", path);
  check_readable("save_mtx", named("View", view));
  const FileContext file{"save_mtx", path};
  const auto rows = static_cast<Index>(view.extent(0));
  const auto columns = static_cast<Index>(view.extent(1));
  const mtx::Header header = mtx::header_for<T>(file, true, rows, columns, options);
  const View<DynamicData<T, V::rank.value>, LayoutLeft, HostSpace> image(
      view_alloc(path, WithoutInitializing),
      V::rank.value == 1 ? LayoutLeft(rows) : LayoutLeft(rows, columns));
  weft::deep_copy(image, view);
  std::vector<Triplet<T>> entries;
  entries.reserve(view.size());
  for (Index k = 0; k < rows * columns; ++k) {
    const Triplet<T> entry{k % rows, k / rows, image.data()[k]};
    if (header.symmetry == MtxSymmetry::general ||
        mtx::is_written(file, header, entry, image.data()[entry.column + entry.row * rows]))
      entries.push_back(entry);
  }
  mtx::write(file, header, entries);
}

}  // namespace WEFT_DETAIL_FILE_KIND
}  // namespace qualified_only
}  // namespace detail
}  // namespace WEFT_NAMESPACE
