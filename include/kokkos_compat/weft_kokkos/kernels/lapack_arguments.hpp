// The checks that the routines of KokkosLapack share, and LAPACK's pivots and statuses in weft's terms.
#pragma once

#include "launches.hpp"
#include "weft/blas/structure.hpp"
#include "weft/linalg/operands.hpp"

namespace KokkosLapack::weft_detail {

using KokkosBlas::weft_detail::letter_of;
using KokkosBlas::weft_detail::ValueOf, KokkosBlas::weft_detail::Vector;
using weft::Index, weft::detail::Columns, weft::detail::Message, weft::detail::Named, weft::detail::named;

template <class A>
concept Matrix = weft::ViewOfRank<A, 2> && weft::blas::Scalar<ValueOf<A>>;

// A vector, or a matrix of such columns.
template <class B, class A>
concept Sides = KokkosBlas::weft_detail::Columns<B> && std::is_same_v<ValueOf<B>, ValueOf<A>>;

template <class V>
concept Integers = Vector<V> && std::is_integral_v<ValueOf<V>>;

// The elements of a view, which may be written unless T is const.
template <class T, class Space, class V>
Columns<T> columns_of(const char* name, const Space& /*space*/, const char* role, const V& view) {
  static_assert(weft::detail::can_access<Space, V> || weft::detail::OnBothSides<V>,
                "weft: this execution space cannot touch the view's memory");
  std::is_const_v<T> ? weft::detail::check_readable(name, named(role, view))
                     : weft::detail::check_writable(name, named(role, view));
  return weft::detail::as_columns<T>(view);
}

// Throws unless the view has at least this many elements in one dimension.
template <class V>
void check_least(const char* name, const char* role, const V& view, int dimension, Index least) {
  if (static_cast<Index>(view.extent(dimension)) >= least) return;
  const Named short_one = named(role, view);
  weft::detail::throw_error(Message()
                            << name << ": " << short_one << " is " << short_one.place.shape.extents()
                            << ", but its extent " << dimension << " must be at least " << least);
}

template <class A, class B>
void check_system(const char* name, const A& a, const B& b) {
  weft::detail::check_square(name, named("A", a));
  weft::detail::check_extents(name, named("A", a), 0, named("B", b), 0);
  weft::detail::check_input(name, named("A", a), named("B", b));
}

// Copies numbers to the start of a vector in any memory, and waits.
template <class Space, class V, class Number>
void store_list(const Space& space, const V& view, const std::vector<Number>& numbers) {
  const weft::View<ValueOf<V>*, weft::HostSpace> list(view.label(), numbers.size());
  for (std::size_t k = 0; k < numbers.size(); ++k) list(k) = static_cast<ValueOf<V>>(numbers[k]);
  weft::deep_copy(space, weft::subview(view, std::pair(std::size_t{0}, numbers.size())), list);
  space.fence();
}

template <class Space, class V>
weft::View<ValueOf<V>*, weft::HostSpace> list_on_host(const Space& space, const V& view) {
  const weft::View<ValueOf<V>*, weft::HostSpace> list(view.label(), view.size());
  weft::deep_copy(space, list, view);
  space.fence();
  return list;
}

template <class Space, class Info>
void store_info(const Space& space, const Info& info, Index status) {
  weft::deep_copy(space, weft::subview(info, std::pair(0, 1)), static_cast<ValueOf<Info>>(status));
}

// The first column, counted from 1, whose diagonal element is bad, or else 0. It waits.
template <class Space, class T, class IsBad>
Index first_bad_diagonal(const char* name, const Space& space, const Columns<const T>& a,
                         const IsBad& is_bad) {
  const weft::detail::Interval square{0, weft::min(a.rows, a.columns)};
  const std::vector<T> diagonal = weft::detail::diagonal_of(space, name, a.block(square, square));
  const auto first = std::ranges::find_if(diagonal, is_bad);
  return first == diagonal.end() ? 0 : first - diagonal.begin() + 1;
}

template <class Space, class T>
Index first_zero_diagonal(const char* name, const Space& space, const Columns<const T>& a) {
  return first_bad_diagonal(name, space, a, [](const T& x) { return x == T{0}; });
}

template <class First, class... Rest>
auto space_of_first_view() {
  if constexpr (weft::AnyView<First>) {
    return typename First::execution_space{};
  } else {
    return space_of_first_view<Rest...>();
  }
}

}  // namespace KokkosLapack::weft_detail

// A routine without an instance runs on the default one of its first view.
#define WEFT_DETAIL_LAPACK_ON_DEFAULT_INSTANCE(name)                                               \
  template <class First, class... Rest>                                                            \
    requires(!weft::ExecutionSpace<First> && (weft::AnyView<First> || ... || weft::AnyView<Rest>)) \
  auto name(const First& first, const Rest&... rest) {                                             \
    return KokkosLapack::name(weft_detail::space_of_first_view<First, Rest...>(), first, rest...); \
  }
