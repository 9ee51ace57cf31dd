// Runs loops, reductions and scans on the simulated GPU: as Serial does, with each iteration watched.
#pragma once

#include "weft/backend/checked/captures.hpp"
#include "weft/backend/checked/watcher.hpp"
#include "weft/backend/host/partials.hpp"
#include "weft/backend/host/reduce.hpp"
#include "weft/backend/host/scan.hpp"

namespace WEFT_NAMESPACE::detail {

template <class Call, class... I>
[[gnu::always_inline]] inline void as_iteration(const Call& call, I... indices) {
  Watcher& running = *watcher;
  running.schedule.enter_iteration(indices...);
  call();
  running.leave();
}

template <class Body>
struct WatchedBody {
  Body body;

  WEFT_DETAIL_CONVERTS_INDICES_BEGIN
  template <class... I>
  [[gnu::noinline]] void operator()(I... indices) const {
    as_iteration([&] { body(indices...); }, indices...);
  }
  WEFT_DETAIL_CONVERTS_INDICES_END
};

// A scan's two calls for an index are one iteration.
template <class Terms>
struct WatchedTerms {
  Terms terms;

  template <class Value, class... I>
  [[gnu::noinline]] void operator()(Value* value, I... indices) const {
    as_iteration([&] { terms(value, indices...); }, indices...);
  }

  template <class Value>
  [[gnu::noinline]] void operator()(Value* value, Index i, bool final) const {
    as_iteration([&] { terms(value, i, final); }, i);
  }
};

template <int Rank, class Body, class Launch>
void watch(std::string_view label, const Body& body, const Point<Rank>& begin, const Point<Rank>& extent,
           bool left, const Launch& launch) {
  Watcher running(label, Rank, begin.data(), extent.data(), left);
  warn_of_host_memory(label, body);
  launch();
  running.finish();
}

template <class Body>
void launch_range(const Checked& /*space*/, std::string_view label, const Range& range, const Body& body) {
  watch<1>(label, body, {range.begin}, {range.count}, true,
           [&] { launch_range(Serial{}, label, range, WatchedBody<Body>{body}); });
}

template <int Rank, bool Left, class Body>
void launch_box(const Checked& /*space*/, std::string_view label, const Box<Rank, Left>& box,
                const Body& body) {
  watch<Rank>(label, body, box.begin, box.extent, Left,
              [&] { launch_box(Serial{}, label, box, WatchedBody<Body>{body}); });
}

template <class Terms, class Reducer>
void launch_reduce(const Checked& /*space*/, std::string_view label, const Range& range, const Terms& terms,
                   const Reducer& reducer) {
  watch<1>(label, terms, {range.begin}, {range.count}, true,
           [&] { launch_reduce(Serial{}, label, range, WatchedTerms<Terms>{terms}, reducer); });
}

// In the first stage of these two reductions, the user's iteration is a term, not an accumulator or a partial
// result.
template <class Terms, class Reducer>
void launch_range(const Checked& /*space*/, std::string_view label, const Range& accumulators,
                  const AccumulateGroup<Terms, Reducer>& job) {
  watch<1>(label, job, {job.begin}, {job.order.count}, true, [&] {
    launch_range(Serial{}, label, accumulators,
                 AccumulateGroup<WatchedTerms<Terms>, Reducer>{
                     job.begin, job.order, {job.terms}, job.reducer, job.accumulators});
  });
}

template <int Rank, bool Left, class Terms, class Reducer>
void launch_box(const Checked& /*space*/, std::string_view label, const Box<Rank, Left>& partials,
                const AccumulatePartial<Rank, Terms, Reducer>& job) {
  watch<Rank>(label, job, job.begin, job.order.extent, Left, [&] {
    launch_box(Serial{}, label, partials,
               AccumulatePartial<Rank, WatchedTerms<Terms>, Reducer>{
                   job.begin, job.order, {job.terms}, job.reducer, job.partials});
  });
}

template <class Terms, class Reducer>
void launch_scan(const Checked& /*space*/, std::string_view label, const Range& range, const Terms& terms,
                 const Reducer& reducer, bool wants_total) {
  watch<1>(label, terms, {range.begin}, {range.count}, true, [&] {
    watcher->revisits_iterations = true;
    launch_scan(Serial{}, label, range, WatchedTerms<Terms>{terms}, reducer, wants_total);
  });
}

}  // namespace WEFT_NAMESPACE::detail
