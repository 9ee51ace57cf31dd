// Kokkos's BinSort, on weft's bin_by_key.
#pragma once

#include <functional>

#include "memory.hpp"
#include "weft/sort.hpp"

namespace Kokkos {

/// `count` equal bins from `least` to `most`, and one more for `most` itself.
template <class Keys>
class BinOp1D {
  using Key = typename Keys::const_value_type;

 public:
  BinOp1D(int count, Key least, Key most)
      : count_(count),
        least_(static_cast<double>(least)),
        scale_(count / (static_cast<double>(most) - least_)) {
    if (std::is_integral_v<Key> && scale_ > 1) scale_ = 1;
  }

  template <class V>
  WEFT_FUNCTION int bin(const V& keys, weft::Index i) const {
    return static_cast<int>(scale_ * (static_cast<double>(keys(i)) - least_));
  }
  WEFT_FUNCTION int max_bins() const { return count_ + 1; }

 private:
  int count_;
  double least_;
  double scale_;
};

/// The cells of a box, numbered with the last coordinate fastest.
template <class Keys>
class BinOp3D {
 public:
  BinOp3D(const int* counts, typename Keys::const_value_type* least, typename Keys::const_value_type* most) {
    for (int d = 0; d < 3; ++d) {
      counts_[d] = counts[d];
      least_[d] = static_cast<double>(least[d]);
      scale_[d] = counts[d] / (static_cast<double>(most[d]) - least_[d]);
    }
  }

  template <class V>
  WEFT_FUNCTION int bin(const V& keys, weft::Index i) const {
    int cell = 0;
    for (int d = 0; d < 3; ++d)
      cell = cell * counts_[d] + static_cast<int>(scale_[d] * (keys(i, d) - least_[d]));
    return cell;
  }
  WEFT_FUNCTION int max_bins() const { return counts_[0] * counts_[1] * counts_[2]; }

 private:
  int counts_[3]{};
  double least_[3]{};
  double scale_[3]{};
};

namespace weft_detail {

template <class Keys, class Operation, class Bins>
struct FindBins {
  Keys keys;
  Operation operation;
  Bins bins;

  WEFT_FUNCTION void operator()(weft::Index i) const { bins(i) = operation.bin(keys, i); }
};

template <class Sorted, class Offsets, class Counts>
struct NarrowBins {
  Sorted sorted;
  Offsets permutation;
  Offsets offsets;
  Counts counts;

  WEFT_FUNCTION void operator()(std::size_t i) const {
    using Size = typename Offsets::value_type;
    if (i < permutation.size()) permutation(i) = static_cast<Size>(sorted.permutation(i));
    if (i >= offsets.size()) return;
    offsets(i) = static_cast<Size>(sorted.offsets(i));
    counts(i) = static_cast<int>(sorted.offsets(i + 1) - sorted.offsets(i));
  }
};

template <class To, class From, class Permutation>
struct GatherRows {
  To to;
  From from;
  Permutation permutation;

  WEFT_FUNCTION void operator()(weft::Index i) const {
    for (std::size_t j = 0; j < to.extent(1); ++j) {
      for (std::size_t k = 0; k < to.extent(2); ++k) to.access(i, j, k) = from.access(permutation(i), j, k);
    }
  }
};

}  // namespace weft_detail

/// Within a bin, indices keep their order. Sorting within bins by key is not offered.
template <class Keys, class Operation, class Space = typename Keys::device_type, class Size = std::size_t>
class BinSort {
  using Memory = typename Space::memory_space;
  using Range = weft::RangePolicy<typename Space::execution_space>;

 public:
  using size_type = Size;
  using offset_type = View<Size*, Space>;
  using bin_count_type = View<const int*, Space>;

  BinSort() = default;
  BinSort(const Keys& keys, const Operation& operation)
      : find_bins_([=](const View<int*, Memory>& bins) {
          weft::parallel_for(
              "Kokkos::BinSort", Range(0, bins.size()),
              weft_detail::FindBins<Keys, Operation, View<int*, Memory>>{keys, operation, bins});
        }),
        permutation_("permutation", keys.extent(0)),
        offsets_("bin offsets", operation.max_bins()),
        counts_("bin counts", operation.max_bins()) {}

  /// Throws weft::Error if a key lies in no bin.
  void create_permute_vector() {
    const View<int*, Memory> bins("bins", permutation_.size());
    find_bins_(bins);
    weft::parallel_for("Kokkos::BinSort", Range(0, weft::max(bins.size(), offsets_.size())),
                       weft_detail::NarrowBins<weft::Bins<Memory>, offset_type, View<int*, Space>>{
                           weft::bin_by_key(bins, offsets_.size()), permutation_, offsets_, counts_});
    weft::fence();
  }

  /// Puts the first rows of `values`, one for each key, in the keys' order.
  template <weft::WritableView V>
    requires(V::rank.value >= 1 && V::rank.value <= 3)
  void sort(const V& values) const {
    if (values.extent(0) < permutation_.size())
      throw weft::Error("BinSort::sort: \"" + values.label() + "\" has fewer rows than the keys");
    const auto before = weft::create_mirror(WithoutInitializing, Memory{}, values);
    weft::deep_copy(before, values);
    weft::parallel_for(
        "Kokkos::BinSort", Range(0, permutation_.size()),
        weft_detail::GatherRows<V, decltype(before), offset_type>{values, before, permutation_});
    weft::fence();
  }

  offset_type get_permute_vector() const { return permutation_; }
  offset_type get_bin_offsets() const { return offsets_; }
  bin_count_type get_bin_count() const { return counts_; }

 private:
  std::function<void(const View<int*, Memory>&)> find_bins_;
  offset_type permutation_;
  offset_type offsets_;
  View<int*, Space> counts_;
};

}  // namespace Kokkos
