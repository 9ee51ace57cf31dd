// A real product that is too small or too thin to repay packing: picks a kernel of in_place.hpp, and feeds
// it.
#pragma once

#include "weft/kernels/cpu/in_place.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T>
struct InPlaceKernels {
  int lane_bits;
  void (*columns)(const SmallProducts<T>&, bool carries);
  void (*dots)(const SmallProducts<T>&);  // their order is not the fixed one

  static const InPlaceKernels& in_use() {
    return *for_instruction_set<T, const InPlaceKernels>([]<class Isa>(Isa) {
      static constexpr InPlaceKernels kernels = of<Isa>();
      return &kernels;
    });
  }

  template <class Isa>
  static constexpr InPlaceKernels of() {
    InPlaceKernels kernels{__builtin_ctz(lanes_of<Isa, T>),
                           Isa::template run<multiply_columns<Isa, T>, const SmallProducts<T>&, bool>,
                           nullptr};
    if constexpr (!strict_fp)
      kernels.dots = Isa::template run<multiply_dots<Isa, T>, const SmallProducts<T>&>;
    return kernels;
  }
};

// The way to compute a product. It affects the bits, so it is chosen for the whole result, and not for a
// tile.
template <class T>
class UnpackedProduct {
 public:
  // `part` gives the strides and the depth, which must not be zero.
  [[gnu::always_inline]] UnpackedProduct(const SmallProducts<T>& part, Index rows, Index columns,
                                         bool may_pack = true)
      : kernels_(InPlaceKernels<T>::in_use()) {
    // The usual small products would take less time than the choice.
    const Index depth = part.a.columns;
    if ((rows == 1 || (part.a.row_stride == 1 && part.out.row_stride == 1)) &&
        depth <= CpuKernels::in_place_edge && (vectors(rows + 1) > 1 || columns * (depth + 1) <= 256) &&
        rows + (depth - 1) * part.a.column_stride < CpuKernels::compact_bytes / Index{sizeof(T)}) {
      return;
    }
    SmallProducts<T> whole = part;
    whole.a.rows = whole.out.rows = rows;
    whole.b.columns = whole.out.columns = columns;
    choose(whole, may_pack);
  }

  bool beats_packing() const { return form_ != Form::packed; }

  // Computes the result, or a tile of it.
  [[gnu::always_inline]] void multiply(const SmallProducts<T>& part) const {
    if (form_ == Form::direct && !transposes_) return kernels_.columns(part, false);
    multiply_in_steps(transposes_ ? part.transposed() : part);
  }

 private:
  // The first three use the kernel `columns`: on the matrices as they are, with a copy of a, and with the
  // sums in a buffer.
  enum class Form { direct, copied, buffered, dots, packed };

  // The longest chain. A short one is as accurate as a step of a packed product.
  static constexpr Index segment = strict_fp ? product_segment : 256;
  static constexpr Index dot_depth = 4096;
  static constexpr Index most_copied_rows = 128;
  static constexpr Index strip_rows = 1024;
  static constexpr Index buffer_elements = 8192;
  // A large a is read this many columns at a time, which are streams that the prefetchers can follow.
  static constexpr Index streamed_columns = 12;

  Index vectors(Index count) const { return ((count - 1) >> kernels_.lane_bits) + 1; }

  // The costs are in eighths of a cycle, on a core that starts two loads and two multiply-adds in each.
  [[gnu::noinline]] void choose(const SmallProducts<T>& whole, bool may_pack) {
    const auto m = static_cast<double>(whole.a.rows);
    const auto n = static_cast<double>(whole.b.columns);
    const auto k = static_cast<double>(whole.a.columns);
    const auto down = static_cast<double>(vectors(whole.a.rows));
    const double packs = (is_compact(whole.a) ? 4 : 8) * m * k + (is_compact(whole.b) ? 0 : 8) * n * k;
    double least =
        may_pack ? 3200 + packs + (down + 1) * (n + 4) * (4 * k + 40) : std::numeric_limits<double>::max();
    form_ = Form::packed;
    const auto consider = [&](Form form, bool transposes, double cost) {
      if (cost >= least) return;
      least = cost;
      form_ = form;
      transposes_ = transposes;
    };
    for (const bool transposes : {false, true}) {
      const SmallProducts<T> job = transposes ? whole.transposed() : whole;
      const bool copies = !has_contiguous_columns(job.a);
      const bool streams = !copies && job.a.rows > most_copied_rows / 2 && !is_compact(job.a);
      const bool buffers = !has_contiguous_columns(job.out) || (copies && job.a.rows > most_copied_rows) ||
                           job.a.columns > (streams ? 2 * streamed_columns : segment);
      const double rows = transposes ? n : m;
      const double columns = transposes ? m : n;
      const auto height = static_cast<double>(vectors(job.a.rows));
      const double step =
          height * static_cast<double>((job.b.columns + 3) & -4) * (streams ? 6 : 4) + 4 * columns;
      const double cost = k * (step > 32 ? step : 32) + 16 * height * columns +
                          (copies ? 300 + 12 * rows * k : 0) + (buffers ? 400 + 12 * m * n : 0);
      consider(buffers ? Form::buffered : copies ? Form::copied : Form::direct, transposes, cost);
      if (least == cost) streams_ = streams;
    }
    const bool copies_a = !has_contiguous_columns(whole.a.transposed());
    const bool copies_b = !has_contiguous_columns(whole.b);
    if (strict_fp || (copies_a && m > most_copied_rows) || (copies_b && n > most_copied_rows)) return;
    const double dots = ((m > n ? m : n) + 2) * (m > n ? n + 0.5 : m + 0.5);
    consider(Form::dots, n > m,
             dots * (5 * static_cast<double>(vectors(whole.a.columns)) + 48) +
                 (copies_a ? 300 + 12 * m * k : 0) + (copies_b ? 300 + 12 * n * k : 0));
  }

  [[gnu::noinline]] void multiply_in_steps(const SmallProducts<T>& job) const {
    if (form_ == Form::dots) return multiply_by_dots(job);
    if (form_ == Form::direct) return kernels_.columns(job, false);
    if (form_ == Form::copied) {
      const Workspace<HostSpace> room(bytes_of(job.a.rows * job.a.columns));
      return kernels_.columns({job.alpha, contiguous(job.a, room), job.b, job.beta, job.out, {}}, false);
    }
    const Index height = min(job.a.rows, has_contiguous_columns(job.a) ? strip_rows : most_copied_rows);
    const Index width = min(job.b.columns, max(buffer_elements / height / 8 * 8, 2 * CpuKernels::thin_edge));
    for (Index left = 0; left < job.b.columns; left += width) {
      for (Index top = 0; top < job.a.rows; top += height) {
        const SmallProducts<T> strip = job.columns_in({left, min(left + width, job.b.columns)});
        multiply_in_buffer(strip.transposed().columns_in({top, min(top + height, job.a.rows)}).transposed());
      }
    }
  }

  void multiply_in_buffer(const SmallProducts<T>& job) const {
    const Index count = job.out.rows * job.out.columns;
    const Index step = streams_ ? streamed_columns : 256;
    const Workspace<HostSpace> sums(bytes_of(2 * count));
    const Workspace<HostSpace> room(
        has_contiguous_columns(job.a) ? 0 : bytes_of(job.a.rows * min(step, job.a.columns)));
    T* const totals = sums.as<T>();
    for (Index first = 0; first < job.a.columns; first += segment) {
      T* const chains = first == 0 ? totals : totals + count;
      const Index end = min(first + segment, job.a.columns);
      for (Index p = first; p < end; p += step) {
        const Interval depth{p, min(p + step, end)};
        kernels_.columns({1,
                          contiguous(job.a.columns_in(depth), room),
                          job.b.rows_in(depth),
                          0,
                          {chains, job.out.rows, job.out.columns, 1, job.out.rows},
                          {}},
                         p > first);
      }
      for (Index e = 0; first > 0 && e < count; ++e) totals[e] += chains[e];
    }
    const SmallProducts<T> own = job;
    const Matrix<const T, true> from{totals, job.out.rows, job.out.columns, 1, job.out.rows};
    for_each_element(from, [&](Index i, Index j) { own.finish(i, j, from(i, j)); });
  }

  void multiply_by_dots(const SmallProducts<T>& job) const {
    const Index longest = min(dot_depth, job.a.columns);
    const CpuOperand<T> rows = job.a.transposed().template with_layout<true>();
    const Workspace<HostSpace> a_room(has_contiguous_columns(rows) ? 0 : bytes_of(longest * job.a.rows));
    const Workspace<HostSpace> b_room(has_contiguous_columns(job.b) ? 0 : bytes_of(longest * job.b.columns));
    for (Index first = 0; first < job.a.columns; first += dot_depth) {
      const Interval depth{first, min(first + dot_depth, job.a.columns)};
      kernels_.dots({job.alpha,
                     contiguous(rows.rows_in(depth), a_room).transposed().template with_layout<true>(),
                     contiguous(job.b.rows_in(depth), b_room),
                     first == 0 ? job.beta : 1,
                     job.out,
                     {}});
    }
  }

  static std::size_t bytes_of(Index count) { return static_cast<std::size_t>(count) * sizeof(T); }

  // The inner loop runs along the longer side.
  template <class Visit>
  [[gnu::always_inline]] static void for_each_element(const CpuOperand<T>& m, const Visit& visit) {
    if (m.rows >= m.columns) {
      for (Index j = 0; j < m.columns; ++j) {
        for (Index i = 0; i < m.rows; ++i) visit(i, j);
      }
    } else {
      for (Index i = 0; i < m.rows; ++i) {
        for (Index j = 0; j < m.columns; ++j) visit(i, j);
      }
    }
  }

  // The matrix, or a copy of it, with contiguous columns.
  static CpuOperand<T> contiguous(const CpuOperand<T> m, const Workspace<HostSpace>& room) {
    if (has_contiguous_columns(m)) return m;
    const Matrix<T, true> copy{room.as<T>(), m.rows, m.columns, 1, m.rows};
    for_each_element(m, [&](Index i, Index j) { copy(i, j) = m(i, j); });
    return copy.readonly();
  }

  const InPlaceKernels<T>& kernels_;
  Form form_ = Form::direct;
  bool transposes_ = false;
  bool streams_ = false;
};

}  // namespace WEFT_NAMESPACE::detail
