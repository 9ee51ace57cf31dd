// sum and dot over all ranks, with bits that depend on the terms alone.
#pragma once

#include "weft/mpi/image.hpp"
#include "weft/mpi/sum_on_device.hpp"
#include "weft/mpi/sum_on_host.hpp"

namespace WEFT_NAMESPACE {
namespace mpi {

/// A view of float, double, or a complex number of either.
template <class V>
concept Summable = AnyView<V> && (std::is_same_v<detail::Real<typename V::non_const_value_type>, float> ||
                                  std::is_same_v<detail::Real<typename V::non_const_value_type>, double>);

/// A view with the element type, rank and memory space of X.
template <class Y, class X>
concept SummableWith =
    AnyView<Y> && std::is_same_v<typename X::const_value_type, typename Y::const_value_type> &&
    X::rank.value == Y::rank.value && std::is_same_v<typename X::memory_space, typename Y::memory_space>;

}  // namespace mpi

namespace detail {

template <bool Products, class Space, class X, class Y>
typename X::non_const_value_type sum_over_ranks(const Space& space, const mpi::Communicator& comm, const X& x,
                                                const Y& y) {
  static_assert(can_access<Space, X>, "weft: this execution space cannot touch the view's memory");
  using T = typename X::non_const_value_type;
  using R = Real<T>;
  constexpr int parts = is_complex<T> ? 2 : 1;
  const MpiCall call{group_of(comm), Products ? "dot" : "sum"};
  Shape of_x = shape_of(x);
  Shape of_y = shape_of(y);
  std::string problem = access_problem(x, false);
  if (problem.empty()) problem = access_problem(y, false);
  if (!std::equal(of_x.extent, of_x.extent + of_x.rank, of_y.extent)) {
    problem = (Message() << "x " << in_quotes(x.label()) << " is " << of_x.extents() << " but y "
                         << in_quotes(y.label()) << " is " << of_y.extents())
                  .text();
  }
  for (int r = 0; r < of_x.rank; ++r) {
    of_x.stride[r] *= parts;
    of_y.stride[r] *= parts;
  }
  // Each argument picks the real or the imaginary parts.
  const auto own_sum = [&](int x_part, int y_part) {
    const ProfiledLaunch profiled(space, "weft::mpi::sum");
    ExactSum total;
    add_exactly(space,
                SumTerms<R, Products>{reinterpret_cast<const R*>(x.data()) + x_part,
                                      reinterpret_cast<const R*>(y.data()) + y_part,
                                      {of_x, of_y},
                                      of_x.size()},
                total);
    total.carry();
    return total;
  };
  // One message holds the sums and the count of ranks with a problem, as latency is most of a small sum's
  // cost.
  struct {
    ExactSum part[std::size_t{parts}];
    Index problems;
  } all{{}, problem.empty() ? 0 : 1};
  if (problem.empty() && x.size() > 0) {
    all.part[0] = own_sum(0, 0);
    if constexpr (is_complex<T> && Products) {
      all.part[0].add(own_sum(1, 1));
      all.part[1] = own_sum(1, 0);
      all.part[1].negate();
      all.part[1].add(own_sum(0, 1));
    } else if constexpr (is_complex<T>) {
      all.part[1] = own_sum(1, 1);
    }
  }
  call.check(MPI_Allreduce(MPI_IN_PLACE, &all, sizeof all / sizeof(Index), MPI_INT64_T, MPI_SUM,
                           call.group.collectives));
  if (all.problems > 0) call.share(problem);
  if constexpr (is_complex<T>) {
    return {all.part[0].template rounded<R>(), all.part[1].template rounded<R>()};
  } else {
    return all.part[0].template rounded<R>();
  }
}

}  // namespace detail

namespace mpi {

/// The sum of all ranks' elements, computed exactly and rounded once. So its bits do not depend on the ranks,
/// the split, the layout or the back end. All ranks call it together, with any extents, and get the result.
template <ExecutionSpace Space, Summable V>
typename V::non_const_value_type sum(const Space& space, const Communicator& comm, const V& view) {
  return detail::sum_over_ranks<false>(space, comm, view, view);
}

/// Likewise the sum of conj(x) y, with each real product first rounded to double. Throws Error on all ranks
/// if x and y differ in extents on any.
template <ExecutionSpace Space, Summable X, SummableWith<X> Y>
typename X::non_const_value_type dot(const Space& space, const Communicator& comm, const X& x, const Y& y) {
  return detail::sum_over_ranks<true>(space, comm, x, y);
}

/// Without an instance, each starts after the work of every instance.
template <Summable V>
typename V::non_const_value_type sum(const Communicator& comm, const V& view) {
  return mpi::sum(detail::after_all_work<V>(), comm, view);
}

template <Summable X, SummableWith<X> Y>
typename X::non_const_value_type dot(const Communicator& comm, const X& x, const Y& y) {
  return mpi::dot(detail::after_all_work<X>(), comm, x, y);
}

}  // namespace mpi
}  // namespace WEFT_NAMESPACE
