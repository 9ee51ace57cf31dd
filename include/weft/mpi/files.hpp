// Saves a decomposed field as one .npy file, and loads it on any decomposition, through MPI-IO.
#pragma once

#include <optional>

#include "weft/mpi/decomposition.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

// One rank's block of the array in a file.
struct FileBlock {
  NpyHeader header;  // of the whole array
  Shape own;
  Index begin[max_rank] = {};
  std::string problem;

  FileBlock(const std::vector<MpiAxis>& axes, NpyType type, const Shape& shape, const std::string& subject)
      : header{type, false, {shape.extent, shape.extent + shape.rank}}, own(shape) {
    for (std::size_t d = 0; d < axes.size(); ++d) {
      header.extents[d] = axes[d].cells();
      begin[d] = axes[d].block(axes[d].own).begin;
      own.extent[d] = axes[d].block(axes[d].own).size();
    }
    if (std::equal(own.extent, own.extent + own.rank, shape.extent)) return;
    problem = subject + (Message() << " is " << shape.extents() << ", but this rank's block is "
                                   << own.extents() << "; for a field with ghosts, pass its interior")
                            .text();
  }

  Nesting nesting() const { return dense_nesting(own.rank, header.fortran_order); }
  std::string text() const { return header.extents_text() + " of " + header.type.name(); }
};

// Shows MPI the block's loops, from the `k`-th fastest on, each step of which is an `inner`.
inline int set_file_view(MPI_File file, Index offset, const CopyPlan& plan, int k, Index element_bytes,
                         MPI_Datatype inner) {
  if (k >= plan.rank) return MPI_File_set_view(file, offset, MPI_BYTE, inner, "native", MPI_INFO_NULL);
  const MpiType outer(plan.loop[k].extent, plan.loop[k].to * element_bytes, inner);
  return set_file_view(file, offset, plan, k + 1, element_bytes, outer);
}

// ROMIO, the MPI-IO of MPICH, takes whatever precedes a colon for the name of a file system, so such a path
// needs that of the generic one before it. Open MPI's own MPI-IO knows no such prefix, and finds no file with
// it.
inline int open_mpi_file(const MpiCall& call, const std::string& path, int mode, MPI_File& file) {
  const auto open = [&](const std::string& name) {
    return MPI_File_open(call.group.collectives, name.c_str(), mode, MPI_INFO_NULL, &file);
  };
  if (path.find(':') == std::string::npos) return open(path);
  const int status = open("ufs:" + path);
  return call.first_rank(status == MPI_SUCCESS) < call.group.size ? status : open(path);
}

// Reads or writes every rank's block. A failure on one rank is noted and the calls go on, as all must make
// them.
inline void move_blocks(const MpiCall& call, const std::string& path, const std::string& name, Index offset,
                        const FileBlock& block, char* data, bool writes) {
  std::string problem;
  const auto note = [&](int status) {
    if (status == MPI_SUCCESS || !problem.empty()) return;
    problem =
        "\"" + name + (writes ? "\" cannot be written: " : "\" cannot be read: ") + mpi_error_text(status);
  };
  Shape in_file = block.header.shape();
  const Index element_bytes = block.header.type.bytes;
  for (int r = 0; r < in_file.rank; ++r) {
    offset += block.begin[r] * in_file.stride[r] * element_bytes;
    in_file.extent[r] = block.own.extent[r];
  }
  const Index bytes = in_file.size() * element_bytes;
  Index longest = bytes;
  call.check(MPI_Allreduce(MPI_IN_PLACE, &longest, 1, MPI_INT64_T, MPI_MAX, call.group.collectives));
  if (longest == 0) return;

  MPI_File file = MPI_FILE_NULL;
  note(open_mpi_file(call, path, writes ? MPI_MODE_WRONLY : MPI_MODE_RDONLY, file));
  call.share(problem);
  const CopyPlan plan(in_file, packed_as(in_file, block.nesting()));
  const bool contiguous = plan.rank > 0 && plan.loop[0].to == 1;
  const MpiType row((contiguous ? plan.loop[0].extent : 1) * element_bytes, 1, MPI_BYTE);
  note(set_file_view(file, offset, plan, contiguous ? 1 : 0, element_bytes, row));
  const bool ready = call.first_rank(!problem.empty()) == call.group.size;
  for (Index done = 0; ready && done < longest; done += mpi_largest_count) {
    const Index at = min(done, bytes);
    const auto count = static_cast<int>(min(mpi_largest_count, bytes - at));
    MPI_Status status;
    note(writes ? MPI_File_write_at_all(file, at, data + at, count, MPI_BYTE, &status)
                : MPI_File_read_at_all(file, at, data + at, count, MPI_BYTE, &status));
    int moved = count;
    if (problem.empty() && count > 0) MPI_Get_count(&status, MPI_BYTE, &moved);
    note(moved == count ? MPI_SUCCESS : MPI_ERR_IO);
  }
  if (writes) note(MPI_File_sync(file));
  note(MPI_File_close(&file));
  call.share(problem);
}

inline void save_blocks(const MpiCall& call, const std::string& path, const FileBlock& block, char* data) {
  const std::string text = format_npy_header(block.header);
  std::optional<ReplacementFile> file;
  call.together([&] {
    if (call.group.rank == 0) file.emplace(FileContext{"save_npy", path}).write(text.data(), text.size());
  });
  move_blocks(call, call.text_of(0, file ? file->path() : ""), path, std::ssize(text), block, data, true);
  call.together([&] {
    if (file) file->commit();
  });
}

// Checks the file against the block, takes its order into the block's header, and returns where its data
// start.
inline Index read_header(const MpiCall& call, const std::string& path, FileBlock& block) {
  const FileContext context{"load_npy", path};
  std::string text;
  call.together([&] {
    if (call.group.rank != 0) return;
    const InputFile file(context);
    text = file.first_bytes(npy_data_offset(context, file.first_bytes(npy_prefix_bytes), file.size()));
    const NpyHeader found = parse_npy_header(context, text);
    check_npy_header(context, found, block.header.type, block.own.rank, file.size() - std::ssize(text));
    if (found.extents != block.header.extents)
      context.fail("is " + found.extents_text() + ", but all of " + call.subject + " is " +
                   block.header.extents_text());
  });
  text = call.text_of(0, text);
  block.header = parse_npy_header(context, text);
  return std::ssize(text);
}

}  // namespace detail

namespace mpi {
inline namespace WEFT_DETAIL_FILE_KIND {

/// Writes the whole grid as one .npy file in C order, once all work has finished. All ranks call it together,
/// each with its own cells and no ghosts. Throws Error on all if it fails, and then leaves any old file as it
/// was.
template <int D, Field<D> V>
  requires NpyView<V>
void save_npy(const std::string& path, const Decomposition<D>& grid, const V& cells) {
  const detail::MpiCall call{group_of(grid.communicator()), "save_npy", detail::view_text(cells.label())};
  const detail::FileBlock block(axes_of(grid), detail::mpi_element<typename V::value_type>(),
                                detail::shape_of(cells), call.subject);
  call.agree(block.text() + ", to " + path, block.problem + detail::access_problem(cells, false));
  const detail::ImageOf<typename V::execution_space, V> image(false, detail::after_all_work<V>(), cells,
                                                              block.nesting());
  image.pack();
  detail::save_blocks(call, path, block, image.data());
}

/// Reads each rank's cells from a .npy file of the whole grid, in any order and from any writer. Throws Error
/// on all ranks, before anything is written, if the file is damaged or has another type or extents.
template <int D, Field<D> V>
  requires NpyView<V> && WritableView<V>
void load_npy(const std::string& path, const Decomposition<D>& grid, const V& cells) {
  const detail::MpiCall call{group_of(grid.communicator()), "load_npy", detail::view_text(cells.label())};
  detail::FileBlock block(axes_of(grid), detail::mpi_element<typename V::value_type>(),
                          detail::shape_of(cells), call.subject);
  call.agree(block.text() + ", from " + path, block.problem + detail::access_problem(cells, true));
  const Index offset = detail::read_header(call, path, block);
  const detail::ImageOf<typename V::execution_space, V> image(false, detail::after_all_work<V>(), cells,
                                                              block.nesting());
  detail::move_blocks(call, path, path, offset, block, image.data(), false);
  detail::decode_npy_elements(block.header, image.data(), block.own.size());
  image.unpack(block.nesting());
}

}  // namespace WEFT_DETAIL_FILE_KIND
}  // namespace mpi
}  // namespace WEFT_NAMESPACE
