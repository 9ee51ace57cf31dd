// The near-null vectors of elasticity.
#pragma once

#include "weft/blas/arguments.hpp"

namespace WEFT_NAMESPACE::detail {
namespace amg {

template <class Points, class Modes>
struct WriteRigidModes {
  Points points;
  Modes modes;

  WEFT_FUNCTION void operator()(Index node) const {
    const auto dimensions = static_cast<Index>(points.extent(1));
    for (Index d = 0; d < dimensions; ++d) {
      for (Index k = 0; k < static_cast<Index>(modes.extent(1)); ++k)
        modes(node * dimensions + d, k) = k == d ? 1 : 0;
    }
    for (Index d = 0; d + dimensions < static_cast<Index>(modes.extent(1)); ++d) {
      const Index next = (d + 1) % dimensions;
      modes(node * dimensions + d, dimensions + d) = points(0, next) - points(node, next);
      modes(node * dimensions + next, dimensions + d) = points(node, d) - points(0, d);
    }
  }
};

}  // namespace amg

namespace qualified_only {

/// The translations and rotations of a body, as the columns of a new matrix for `Amg`. `points` has a row for
/// each node, and unknown `d` of a node is its displacement along column `d`. Throws Error unless there are 2
/// or 3.
template <blas::Input<2> Points, blas::SpaceFor<Points> Space>
View<typename Points::non_const_value_type**, typename Points::memory_space> rigid_body_modes(
    const Space& space, const Points& points) {
  const std::size_t dimensions = points.extent(1);
  check_readable("rigid_body_modes", named("points", points));
  if (dimensions != 2 && dimensions != 3)
    throw_error(Message() << "rigid_body_modes: " << named("points", points) << " has " << dimensions
                          << " columns, but needs 2 or 3");
  using Modes = View<typename Points::non_const_value_type**, typename Points::memory_space>;
  const Modes modes(view_alloc("rigid_body_modes", WithoutInitializing), points.size(),
                    dimensions == 2 ? 3 : 6);
  weft::parallel_for("rigid_body_modes", RangePolicy<Space>(space, 0, points.extent(0)),
                     amg::WriteRigidModes<Points, Modes>{points, modes});
  return modes;
}

template <blas::Input<2> Points>
auto rigid_body_modes(const Points& points) {
  return qualified_only::rigid_body_modes(typename Points::execution_space{}, points);
}

}  // namespace qualified_only
}  // namespace WEFT_NAMESPACE::detail
