// The reducer with which a team joins its members' values.
#pragma once

#include "weft/backend/host/teams.hpp"
#include "weft/backend/rolled.hpp"
#include "weft/parallel/combined_reducer.hpp"

namespace WEFT_NAMESPACE::detail {

// A reducer for results that a kernel holds: variables to sum into, or reducers.
template <class Result>
WEFT_FORCE_INLINE auto operations_in_kernel([[maybe_unused]] const Result& result) {
  if constexpr (Reducer<Result>) {
    return Operations<typename Result::value_type, Result>{result};
  } else if constexpr (ViewOfRank<Result, 0>) {
    return Operations<typename Result::value_type, NoOperations>{};
  } else {
    return Operations<Result, NoOperations>{};
  }
}

template <class Result>
WEFT_FORCE_INLINE auto& variable_of(Result& result) {
  if constexpr (Reducer<std::remove_const_t<Result>>) {
    return result.reference();
  } else if constexpr (ViewOfRank<Result, 0>) {
    return result();
  } else {
    return result;
  }
}

template <class... Results>
WEFT_FORCE_INLINE auto reducer_in_kernel(Results&... results) {
  return CombinedReducer<std::index_sequence_for<Results...>, decltype(operations_in_kernel(results))...>{
      {{operations_in_kernel(results)}...}, {{{&variable_of(results), false}}...}};
}

template <std::size_t Position, class Value>
WEFT_FORCE_INLINE auto& get_at(Rolled<Value>& value) {
  return get_at<Position>(value.held);
}
template <std::size_t Position, class Value>
WEFT_FORCE_INLINE const auto& get_at(const Rolled<Value>& value) {
  return get_at<Position>(value.held);
}

// A CombinedReducer whose values are Rolled.
template <class Combined>
struct RolledReducer {
  using Value = Rolled<typename Combined::Value>;
  using Parameters = typename Combined::Parameters;

  Combined combined;

  template <class Body>
  WEFT_FORCE_INLINE static void call(const Body& body, Value* value, Index i) {
    Combined::call(body, &value->held, i);
  }

  template <class Part>
  WEFT_FORCE_INLINE static Value value_of(const Part& part) {
    Value value;
    copy_value(get_at<0>(value), part);
    return value;
  }

  WEFT_FORCE_INLINE void init(Value* value) const { combined.init(&value->held); }
  WEFT_FORCE_INLINE void join(Value* into, const Value* from) const {
    combined.join(&into->held, &from->held);
  }
  WEFT_FORCE_INLINE void finish(Value* value) const { combined.finish(&value->held); }
  WEFT_FORCE_INLINE void store(bool on_device, const Value* value) const {
    combined.store(on_device, &value->held);
  }
};

template <class Team, class Combined>
WEFT_FORCE_INLINE auto team_reducer(const Combined& combined) {
  if constexpr (std::derived_from<Team, HostTeam> || is_worth_unrolling<typename Combined::Value>) {
    return combined;
  } else {
    return RolledReducer<Combined>{combined};
  }
}

}  // namespace WEFT_NAMESPACE::detail
