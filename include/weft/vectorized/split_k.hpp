// Split-K: computes long sums in parts, to keep all threads busy on a small result, and adds the parts in a
// fixed order.
#pragma once

#include "weft/kernels/vectorized.hpp"

namespace WEFT_NAMESPACE::detail {

struct AddParts {
  static constexpr bool is_library_kernel = true;

  template <AnySimd V>
  WEFT_FORCE_INLINE V operator()(const V& sum, const V& part) const {
    return sum + part;
  }
};

// In the fixed order, a product's parts are its segments, which are added one after another.
template <class T, class Visit>
struct AddSegments {
  Matrix<const T, true> partial;
  Visit visit;

  WEFT_FUNCTION void operator()(Index k) const {
    T total{};
    WEFT_UNROLL_BY(8)
    for (Index part = 0; part < partial.columns; ++part) total += partial(k, part);
    visit(k, 0, total);
  }
};

// Room for `parts` parts of `count` sums, with a column for each part.
template <class Space, class T>
class PartialSums {
 public:
  PartialSums(const Space& space, Index count, Index parts)
      : workspace_(space, static_cast<std::size_t>(count * parts) * sizeof(T)),
        matrix_{workspace_.template as<T>(), count, parts, 1, count} {}

  T* data() const { return matrix_.data; }
  RowSums<T, true, false, AddParts> totals() const { return {{}, matrix_.readonly(), {}}; }

  // Calls visit(k, 0, sum) with each total of a product.
  template <class Visit>
  void add(const Space& space, std::string_view label, const Visit& visit) const {
    if constexpr (has_fixed_order<T>) {
      launch_range(space, label, Range{0, matrix_.rows, least_parallel_elements / matrix_.columns},
                   AddSegments<T, Visit>{matrix_.readonly(), borrow(visit)});
    } else {
      Kernels<Space>::row_sums(space, label, totals(), 1, visit);
    }
  }

 private:
  Workspace<typename Space::memory_space> workspace_;
  Matrix<T, true> matrix_;
};

}  // namespace WEFT_NAMESPACE::detail
