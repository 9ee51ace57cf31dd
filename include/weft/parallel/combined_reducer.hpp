// Turns the results given to parallel_reduce into the one reducer that a back end sees.
#pragma once

#include <cstring>
#include <new>
#include <utility>

#include "weft/backend/host/accumulators.hpp"
#include "weft/parallel/body.hpp"
#include "weft/parallel/reducers.hpp"

namespace WEFT_NAMESPACE::detail {

// Where a result goes. A place in GPU memory is written by the kernel, and one in host memory afterwards.
template <class T>
struct Destination {
  T* pointer;
  bool on_device;
};

template <class Space, class Result>
auto destination_of(std::string_view label, Result& result) {
  using Plain = std::remove_const_t<Result>;
  if constexpr (AnyView<Plain>) {
    static_assert(on_host<Plain> || OnBothSides<Plain> || !on_host<Space>,
                  "weft: a reduction on the host cannot leave its result in GPU memory");
    constexpr bool on_device = !on_host<Plain> && !on_host<Space>;
    if (result.size() > 0 && (result.data() == nullptr || !result.span_is_contiguous())) {
      throw_error(Message() << "kernel " << in_quotes(label) << ": the result View "
                            << in_quotes(result.label()) << " must be allocated and contiguous");
    }
    return Destination<typename Plain::value_type>{result.data(), on_device};
  } else if constexpr (requires { result.view().data(); }) {
    const auto view = result.view();
    auto place = destination_of<Space>(label, view);
    if constexpr (requires { result.references_scalar(); }) place.on_device &= !result.references_scalar();
    return place;
  } else if constexpr (Reducer<Plain>) {
    return Destination<typename Plain::value_type>{&result.reference(), false};
  } else if constexpr (std::is_array_v<Plain> || std::is_pointer_v<Plain>) {
    return Destination<std::remove_reference_t<decltype(*result)>>{result, false};
  } else {
    return Destination<Result>{&result, false};
  }
}

// A graph can hold a reduction whose results are all views on its own side, or reducers over such views.
template <class Space, class Result>
constexpr bool may_be_view_result() {
  using Plain = std::remove_cvref_t<Result>;
  if constexpr (AnyView<Plain>) {
    return can_access<Space, Plain>;
  } else if constexpr (requires(Plain& result) { result.view().data(); }) {
    return can_access<Space, std::remove_cvref_t<decltype(std::declval<Plain&>().view())>>;
  } else {
    return false;
  }
}

template <class Result>
bool is_view_result([[maybe_unused]] const Result& result) {
  if constexpr (requires { result.references_scalar(); }) {
    return !result.references_scalar();
  } else {
    return true;
  }
}

[[noreturn, gnu::cold]] inline void throw_unrecordable_result(std::string_view label) {
  throw_unrecordable("wait for the result of", label, "leave it in a View in the instance's memory");
}

// A functor's own init, join and final may each take the work tag first. One that would take a temporary
// cannot change the value, and only shares the name.
#define WEFT_DETAIL_OPTIONAL_MEMBER(name)                                                       \
  template <class Tag, class F, class... A>                                                     \
  concept Tagged_##name =                                                                       \
      !std::is_void_v<Tag> && requires(const F& f, Tag* tag, A... a) { f.name(*tag, a...); };   \
  template <class F, class... A>                                                                \
  concept Plain_##name = requires(F& f, A... a) {                                               \
    f.name(a...);                                                                               \
  } && ((std::is_pointer_v<A> && ...) || !requires(F& f, A... a) { f.name(std::move(a)...); }); \
  template <class Tag, class F, class... A>                                                     \
  concept Has_##name = Tagged_##name<Tag, F, A...> || Plain_##name<const F, A...>;              \
  template <class Tag, class F, class... A>                                                     \
  WEFT_FORCE_INLINE void call_##name(const F& f, A&&... a) {                                    \
    if constexpr (Tagged_##name<Tag, F, A...>) {                                                \
      f.name(Tag{}, a...);                                                                      \
    } else {                                                                                    \
      f.name(a...);                                                                             \
    }                                                                                           \
  }

WEFT_DETAIL_OPTIONAL_MEMBER(init)
WEFT_DETAIL_OPTIONAL_MEMBER(join)
WEFT_DETAIL_OPTIONAL_MEMBER(final)

#undef WEFT_DETAIL_OPTIONAL_MEMBER

struct NoOperations {};

// The operations on one value: those that Source (a reducer or a functor) has, and a sum's for the rest.
template <class T, class Source, class Tag = void>
struct Operations {
  using Value = T;

  Source source;

  WEFT_FORCE_INLINE void init(T& value) const {
    if constexpr (Has_init<Tag, Source, T&>) {
      call_init<Tag>(source, value);
    } else {
      value = reduction_identity<T>::sum();
    }
  }
  WEFT_FORCE_INLINE void join(T& into, const T& from) const {
    if constexpr (Has_join<Tag, Source, T&, const T&>) {
      call_join<Tag>(source, into, from);
    } else {
      into += from;
    }
  }
  WEFT_FORCE_INLINE void finalize([[maybe_unused]] T& value) const {
    if constexpr (Has_final<Tag, Source, T&>) call_final<Tag>(source, value);
  }
};

[[gnu::cold]] inline bool warn_of_copied_value(const char* member) {
  return std::fprintf(
             stderr,
             "weft: warning: a functor's %s is not used, as it takes a copy of the value; take it as "
             "value_type&\n",
             member) > 0;
}

// Such a member may only share the name, so this is no error. A compiler's warning would not show from a
// system header.
template <class T, class Tag, class Body>
void warn_of_copied_values() {
  if constexpr (requires { typename Body::value_type; }) {
    if constexpr (!Has_init<Tag, Body, T&> && requires(const Body& f, T& value) { f.init(value); }) {
      [[maybe_unused]] static const bool warned = warn_of_copied_value("init");
    }
    if constexpr (!Has_join<Tag, Body, T&, const T&> &&
                  requires(const Body& f, T& value) { f.join(value, value); }) {
      [[maybe_unused]] static const bool warned = warn_of_copied_value("join");
    }
    if constexpr (!Has_final<Tag, Body, T&> && requires(const Body& f, T& value) { f.final(value); }) {
      [[maybe_unused]] static const bool warned = warn_of_copied_value("final");
    }
  }
}

template <class T, class Tag, class Body>
auto operations_of(const Body& body) {
  warn_of_copied_values<T, Tag, Body>();
  static_assert((Has_init<Tag, Body, T&> || !Plain_init<Body, T&>) &&
                    (Has_join<Tag, Body, T&, const T&> || !Plain_join<Body, T&, const T&>) &&
                    (Has_final<Tag, Body, T&> || !Plain_final<Body, T&>),
                "weft: a functor's init, join and final must be const");
  if constexpr (Has_init<Tag, Body, T&> || Has_join<Tag, Body, T&, const T&> || Has_final<Tag, Body, T&>) {
    return Operations<T, Body, Tag>{body};
  } else {
    return Operations<T, NoOperations>{};
  }
}

template <std::size_t Position, class T>
struct PackElement {
  T held;
};

template <class Positions, class... T>
struct PackElements;
template <std::size_t... Position, class... T>
struct PackElements<std::index_sequence<Position...>, T...> : PackElement<Position, T>... {};

// A tuple that stays trivially copyable.
template <class... T>
using Pack = PackElements<std::index_sequence_for<T...>, T...>;

template <std::size_t Position, class T>
WEFT_FORCE_INLINE T& get_at(PackElement<Position, T>& pack) {
  return pack.held;
}
template <std::size_t Position, class T>
WEFT_FORCE_INLINE const T& get_at(const PackElement<Position, T>& pack) {
  return pack.held;
}

// Clang overlooks base classes when it decides whether a value fits an AMD GPU's registers, and would take
// minutes over a large Pack. It does count an array.
template <class... T>
struct LargePack {
  Pack<T...> only[1];
};

template <std::size_t Position, class... T>
WEFT_FORCE_INLINE auto& get_at(LargePack<T...>& pack) {
  return get_at<Position>(pack.only[0]);
}
template <std::size_t Position, class... T>
WEFT_FORCE_INLINE const auto& get_at(const LargePack<T...>& pack) {
  return get_at<Position>(pack.only[0]);
}

template <std::size_t... P, class... T, int Count>
struct Accumulators<PackElements<std::index_sequence<P...>, T...>, Count> {
  static constexpr std::size_t narrowest = [] {
    std::size_t least = sizeof(Pack<T...>);
    for (const std::size_t bytes : {Accumulators<T, Count>::narrowest...})
      least = bytes < least ? bytes : least;
    return least;
  }();

  Pack<Accumulators<T, Count>...> rows;

  [[gnu::always_inline]] Pack<T...> get(Index i) { return {{get_at<P>(rows).get(i)}...}; }
  [[gnu::always_inline]] void set(Index i, const Pack<T...>& value) {
    (get_at<P>(rows).set(i, get_at<P>(value)), ...);
  }
};

template <class T, class Location, int Count>
struct Accumulators<ValLocScalar<T, Location>, Count>
    : PairedAccumulators<ValLocScalar<T, Location>, T, Location, Count> {};

template <class T, int Count>
struct Accumulators<MinMaxScalar<T>, Count> : PairedAccumulators<MinMaxScalar<T>, T, T, Count> {};

template <class Positions, class... Ops>
struct CombinedReducer;

// Joins one or more results of fixed size, side by side.
template <std::size_t... P, class... Ops>
struct CombinedReducer<std::index_sequence<P...>, Ops...> {
  static constexpr bool small = sizeof(Pack<typename Ops::Value...>) <= small_value_bytes;
  using Value = std::conditional_t<small, Pack<typename Ops::Value...>, LargePack<typename Ops::Value...>>;
  using Parameters = TypeList<typename Ops::Value&...>;
  static_assert(std::is_trivially_destructible_v<Value>,
                "weft: a reduction's value must be trivially destructible");

  Pack<Ops...> operations;
  Pack<Destination<typename Ops::Value>...> destinations;

  WEFT_DETAIL_CONVERTS_INDICES_BEGIN
  template <class Body, class... I>
  WEFT_FORCE_INLINE static void call(const Body& body, Value* value, const I&... indices) {
    body(indices..., get_at<P>(*value)...);
  }
  WEFT_DETAIL_CONVERTS_INDICES_END

  WEFT_FORCE_INLINE static Value value_of(const typename Ops::Value&... parts) {
    if constexpr (small) {
      return {{parts}...};
    } else {
      return {{{{parts}...}}};
    }
  }

  WEFT_FUNCTION static constexpr Index width() { return 1; }
  WEFT_FORCE_INLINE void init(Value* value) const { (get_at<P>(operations).init(get_at<P>(*value)), ...); }
  WEFT_FORCE_INLINE void join(Value* into, const Value* from) const {
    (get_at<P>(operations).join(get_at<P>(*into), get_at<P>(*from)), ...);
  }
  WEFT_FUNCTION void finish(Value* value) const {
    (get_at<P>(operations).finalize(get_at<P>(*value)), ...);
    store(true, value);
  }
  bool waits() const { return (!get_at<P>(destinations).on_device || ...); }
  void deliver(const Value* value) const { store(false, value); }

  WEFT_FUNCTION void store(bool on_device, const Value* value) const {
    ((get_at<P>(destinations).on_device == on_device
          ? void(*get_at<P>(destinations).pointer = get_at<P>(*value))
          : void()),
     ...);
  }
};

// Joins an array whose length is known at run time, for a functor with `value_type = T[]` and `value_count`.
template <class T, class Body, class Tag>
struct ArrayReducer {
  using Value = T;
  using Parameters = TypeList<T*>;
  static constexpr bool small = false;

  Body source;
  Index count;
  Destination<T> destination;

  WEFT_DETAIL_CONVERTS_INDICES_BEGIN
  template <class Bound, class... I>
  WEFT_FORCE_INLINE static void call(const Bound& body, T* value, const I&... indices) {
    body(indices..., value);
  }
  WEFT_DETAIL_CONVERTS_INDICES_END

  WEFT_FUNCTION Index width() const { return count; }
  WEFT_FUNCTION void init(T* value) const {
    if constexpr (Has_init<Tag, Body, T*>) {
      call_init<Tag>(source, value);
    } else {
      for (Index i = 0; i < count; ++i) value[i] = reduction_identity<T>::sum();
    }
  }
  WEFT_FUNCTION void join(T* into, const T* from) const {
    if constexpr (Has_join<Tag, Body, T*, const T*>) {
      call_join<Tag>(source, into, from);
    } else {
      for (Index i = 0; i < count; ++i) into[i] += from[i];
    }
  }
  WEFT_FUNCTION void finish(T* value) const {
    if constexpr (Has_final<Tag, Body, T*>) call_final<Tag>(source, value);
    if (destination.on_device) store(value);
  }
  bool waits() const { return !destination.on_device; }
  void deliver(const T* value) const { store(value); }

  WEFT_FUNCTION void store(const T* value) const {
    for (Index i = 0; i < count; ++i) destination.pointer[i] = value[i];
  }
};

template <class Body>
concept ReducesArray = std::is_unbounded_array_v<typename Body::value_type>;

// How many elements a result has room for, or -1 if its type does not tell.
template <class Result>
Index capacity_of([[maybe_unused]] const Result& result) {
  if constexpr (AnyView<Result>) {
    return static_cast<Index>(result.size());
  } else {
    return std::is_bounded_array_v<Result> ? static_cast<Index>(std::extent_v<Result>) : -1;
  }
}

// A functor's own operations apply when it has a single result, and that is not a reducer.
template <class Space, class Tag, class Body, class... Results>
auto make_reducer(std::string_view label, const Body& body, Results&... results) {
  if constexpr (ReducesArray<Body>) {
    static_assert(sizeof...(Results) == 1, "weft: an array reduction has one result");
    const auto count = static_cast<Index>(body.value_count);
    const Index capacity = (capacity_of(results), ...);
    if (count < 0 || (capacity >= 0 && capacity < count)) {
      throw_error(Message() << "kernel " << in_quotes(label) << ": a value_count of " << count
                            << " does not fit a result of " << capacity << " elements");
    }
    return ArrayReducer<std::remove_extent_t<typename Body::value_type>, Body, Tag>{
        body, count, destination_of<Space>(label, results)...};
  } else {
    const auto operations = [&]<class Result>([[maybe_unused]] Result& result) {
      using T = std::remove_pointer_t<decltype(destination_of<Space>(label, result).pointer)>;
      static_assert(
          !std::is_array_v<Result> && !std::is_pointer_v<Result> &&
              (!AnyView<Result> || ViewOfRank<Result, 0>),
          "weft: to reduce into an array, give the functor `using value_type = T[]` and a `value_count`");
      if constexpr (Reducer<std::remove_const_t<Result>>) {
        return Operations<T, std::remove_const_t<Result>>{result};
      } else if constexpr (sizeof...(Results) == 1) {
        return operations_of<T, Tag>(body);
      } else {
        return Operations<T, NoOperations>{};
      }
    };
    return CombinedReducer<std::index_sequence_for<Results...>, decltype(operations(results))...>{
        {{operations(results)}...}, {{destination_of<Space>(label, results)}...}};
  }
}

// The user's body as the `terms` of a reduction.
template <class Body, class Reducer, bool TakesInt = false>
struct BodyTerms {
  static constexpr bool takes_int = TakesInt;

  Body body;

  template <class... I>
  WEFT_FORCE_INLINE void operator()(typename Reducer::Value* value, const I&... indices) const {
    Reducer::call(body, value, indices...);
  }
};

}  // namespace WEFT_NAMESPACE::detail
