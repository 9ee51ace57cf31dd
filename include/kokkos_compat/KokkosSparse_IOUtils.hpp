// Reads, writes and generates sparse matrices of Kokkos Kernels.
#pragma once

#include <random>
#include <set>

#include "KokkosKernels_IOUtils.hpp"
#include "weft_kokkos/kernels/sparse.hpp"

namespace KokkosSparse::Impl {

inline namespace WEFT_DETAIL_FILE_KIND {

/// From a Matrix Market file.
template <weft_detail::AnyCrsMatrix A>
A read_kokkos_crst_matrix(const char* path) {
  return weft_detail::kokkos_matrix<A>(weft::load_mtx<typename A::weft_type>(path));
}

template <weft_detail::AnyCrsMatrix A>
void write_kokkos_crst_matrix(const A& a, const char* path) {
  weft::save_mtx(path, weft_detail::weft_matrix(a));
}

}  // namespace WEFT_DETAIL_FILE_KIND

/// The diagonal 1, 2, 3 and so on, or its inverse.
template <weft_detail::AnyCrsMatrix A>
A kk_generate_diag_matrix(weft::Index n, bool inverse = false) {
  using T = typename A::non_const_value_type;
  std::vector<weft::Triplet<T>> entries;
  for (weft::Index i = 0; i < n; ++i) {
    const T value(static_cast<weft::detail::Real<T>>(i + 1));
    entries.push_back({i, i, inverse ? T{1} / value : value});
  }
  return weft_detail::kokkos_matrix<A>(typename A::weft_type("diagonal", n, n, entries));
}

/// About `entries` random entries within a band, whose count it leaves there. Each row's diagonal is
/// `dominance` times the sum of its other entries' sizes. The numbers are not those of Kokkos Kernels.
template <weft_detail::AnyCrsMatrix A>
A kk_generate_diagonally_dominant_sparse_matrix(weft::Index rows, weft::Index columns,
                                                typename A::non_const_size_type& entries,
                                                weft::Index row_size_variance, weft::Index bandwidth,
                                                typename A::non_const_value_type dominance = 10) {
  using weft::Index;
  using T = typename A::non_const_value_type;
  using R = weft::detail::Real<T>;
  std::mt19937_64 random(1);
  const auto between = [&](Index least, Index most) {
    return std::uniform_int_distribution<Index>(least, std::max(least, most))(random);
  };
  std::vector<weft::Triplet<T>> triplets;
  for (Index i = 0; i < rows && columns > 0; ++i) {
    const Index middle = std::min(i, columns - 1);
    const Index first = std::max<Index>(middle - bandwidth / 2, 0);
    const Index last = std::min(middle + bandwidth / 2, columns - 1);
    const Index length =
        static_cast<Index>(entries) / rows + between(-row_size_variance / 2, row_size_variance / 2);
    std::set<Index> chosen{middle};
    R total = 0;
    while (std::ssize(chosen) < std::min(length, last - first + 1)) {
      const auto [place, is_new] = chosen.insert(between(first, last));
      if (!is_new) continue;
      const auto value = static_cast<R>(between(-5000, 5000)) / 100;
      triplets.push_back({i, *place, value});
      total += std::abs(value);
    }
    triplets.push_back({i, middle, dominance * (total > 0 ? total : 1)});
  }
  const auto a = weft_detail::kokkos_matrix<A>(typename A::weft_type("dominant", rows, columns, triplets));
  entries = a.nnz();
  return a;
}

}  // namespace KokkosSparse::Impl
