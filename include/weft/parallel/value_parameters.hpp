// Refuses a reduction's or a scan's body that could not change its value.
#pragma once

#include "weft/parallel/body.hpp"

namespace WEFT_NAMESPACE::detail {

// Initialises a T or a const T&. Where an overload takes a T&, a call is ambiguous or refused.
template <class T>
struct ReadOnly {
  operator const T&();

 private:
  operator T&() const;  // if it were deleted, clang would pass over an overload that takes a T&
};

// Braces leave a generic parameter undeduced, so no body is instantiated with a ReadOnly.
template <class Body, class T, class... Before, class... After>
constexpr bool only_reads(TypeList<Before...> /*before*/, TypeList<After...> /*after*/) {
  constexpr bool is_plain = requires { &Body::operator(); };
  constexpr bool names_type = requires(const Body& body) {
    body(std::declval<Before>()..., {std::declval<T>()}, std::declval<After>()...);
  };
  if constexpr (is_plain || names_type) {
    return std::is_invocable_v<const Body&, Before..., ReadOnly<T>, After...>;
  } else {
    return false;
  }
}

// A generic body can have one of these forms only if it takes the value T as `auto`, with no `&`. One that
// takes braces has an overload that is not generic, and must not be instantiated with the Other parameters.
template <class Body, class T, class... Before, class... Other, class... After>
constexpr bool copies_generically(TypeList<Before...> /*before*/, TypeList<Other...> /*other*/,
                                  TypeList<After...> /*after*/) {
  constexpr bool names_type = requires(const Body& body) {
    body(std::declval<Before>()..., {std::declval<T&>()}, std::declval<After>()...);
  };
  if constexpr (names_type) {
    return false;
  } else {
    return requires { static_cast<void (Body::*)(Before..., T, After...) const>(&Body::operator()); } ||
           requires { static_cast<void (Body::*)(Other..., T, After...) const>(&Body::operator()); };
  }
}

template <class Body, class... Before, class... Other, class Next, class... After>
constexpr bool cannot_change_any(TypeList<Before...> before, TypeList<Other...> other,
                                 TypeList<Next, After...> /*rest*/) {
  if constexpr (std::is_reference_v<Next>) {
    using T = std::remove_reference_t<Next>;
    const TypeList<After...> after{};
    if (only_reads<Body, T>(before, after) || copies_generically<Body, T>(before, other, after)) return true;
  }
  if constexpr (sizeof...(After) > 0) {
    return cannot_change_any<Body>(TypeList<Before..., Next>{}, TypeList<Other..., Next>{},
                                   TypeList<After...>{});
  } else {
    return false;
  }
}

// Leading lists the work tag and the indices or the team's member. Rest lists the values, as references, and
// a scan's `final`. Other lists the leading parameters in another usual spelling.
template <class Body, class Leading, class Rest, class Other = Leading>
WEFT_FUNCTION constexpr void check_value_parameters() {
  static_assert(!cannot_change_any<Body>(Leading{}, Other{}, Rest{}),
                "weft: a reduction's or a scan's kernel must take its value by reference, as in "
                "`(Index i, double& sum)`; a copy or a const reference cannot change it");
}

template <class I, std::size_t>
struct Repeated {
  using type = I;
};

// The same for a body that takes one index for each of D.
template <class Body, class Rest, class... Tag, std::size_t... D>
constexpr void check_values_after_indices(TypeList<Tag...> /*tag*/,
                                          std::index_sequence<D...> /*dimensions*/) {
  check_value_parameters<Body, TypeList<Tag..., typename Repeated<Index, D>::type...>, Rest,
                         TypeList<Tag..., typename Repeated<int, D>::type...>>();
}

}  // namespace WEFT_NAMESPACE::detail
