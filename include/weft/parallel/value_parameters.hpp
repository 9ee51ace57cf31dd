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

template <class Body, class... Before, class Next, class... After>
constexpr bool only_reads_any(TypeList<Before...> before, TypeList<Next, After...> /*rest*/) {
  if constexpr (std::is_reference_v<Next>) {
    if (only_reads<Body, std::remove_reference_t<Next>>(before, TypeList<After...>{})) return true;
  }
  if constexpr (sizeof...(After) > 0) {
    return only_reads_any<Body>(TypeList<Before..., Next>{}, TypeList<After...>{});
  } else {
    return false;
  }
}

// A generic body can have this form only if it takes its values as `auto`, with no `&`. One that takes braces
// has an overload that is not generic.
template <class Body, class... Leading, class... Rest>
constexpr bool copies_generically(TypeList<Leading...> /*leading*/, TypeList<Rest...> /*rest*/) {
  constexpr bool names_types =
      requires(const Body& body) { body(std::declval<Leading>()..., {std::declval<Rest>()}...); };
  if constexpr (names_types) {
    return false;
  } else {
    return requires {
      static_cast<void (Body::*)(Leading..., std::remove_reference_t<Rest>...) const>(&Body::operator());
    };
  }
}

// Leading lists the work tag and the indices or the team's member. Rest lists the values, as references, and
// a scan's `final`. Other lists the leading parameters in another usual spelling.
template <class Body, class Leading, class Rest, class Other = Leading>
WEFT_FUNCTION constexpr void check_value_parameters() {
  static_assert(!only_reads_any<Body>(Leading{}, Rest{}) && !copies_generically<Body>(Leading{}, Rest{}) &&
                    !copies_generically<Body>(Other{}, Rest{}),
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
