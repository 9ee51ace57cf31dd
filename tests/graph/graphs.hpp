// What the tests of graphs share.
#pragma once

#include <string>

#include "support/catch.hpp"
#include "support/views.hpp"
#include "weft/graph.hpp"

namespace graph_test {

using weft::Index;
using Space = weft::DefaultExecutionSpace;
using Vector = weft::View<double*>;
using Matrix = weft::View<double**>;
using Number = weft::View<double>;
using Values = std::vector<double>;

struct Add {
  Vector x;
  double term;

  WEFT_FUNCTION void operator()(Index i) const { x(i) += term; }
  WEFT_FUNCTION void operator()(Index i, double& sum) const { sum += x(i); }
};

struct RunningSum {
  using value_type = double;

  Vector x;
  Vector before;

  WEFT_FUNCTION void operator()(Index i, double& sum, bool final) const {
    if (final) before(i) = sum;
    sum += x(i);
  }
};

inline weft::RangePolicy<Space> all_of(const Space& space, const Vector& x) { return {space, 0, x.size()}; }

inline void add(const Space& space, const Vector& x, double term) {
  weft::parallel_for("add", all_of(space, x), Add{x, term});
}

/// The text of the Error that recording these calls throws.
inline std::string refusal(const Space& space, const std::function<void()>& calls) {
  try {
    weft::record(space, calls);
  } catch (const weft::Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace graph_test
