// What the routines for batches of linear systems accept, and the steps that they all take.
#pragma once

#include "weft/blas/arguments.hpp"
#include "weft/kernels/batched_systems.hpp"

namespace WEFT_NAMESPACE::detail {

template <class A>
concept BatchOfMatrices = ViewOfRank<A, 3> && blas::Scalar<typename A::non_const_value_type>;

template <class A>
concept WritableBatch = BatchOfMatrices<A> && WritableView<A>;

template <class V, class T, class A>
concept HoldsBeside = std::is_same_v<typename V::non_const_value_type, T> &&
                      std::is_same_v<typename V::memory_space, typename A::memory_space>;

template <class P, class A>
concept BatchPivots = ViewOfRank<P, 2> && HoldsBeside<P, int, A>;

template <class P, class A>
concept WritablePivots = BatchPivots<P, A> && WritableView<P>;

template <class S, class A>
concept BatchStatus = ViewOfRank<S, 1> && WritableView<S> && HoldsBeside<S, int, A>;

// One right side for each matrix, or several as columns.
template <class B, class A>
concept BatchSides = (ViewOfRank<B, 2> || ViewOfRank<B, 3>) && WritableView<B> &&
                     HoldsBeside<B, typename A::non_const_value_type, A>;

// The pivots of a Cholesky factorisation, and the status of a call that throws.
struct NotGiven {};

template <class T, class V>
MatrixBatch<T> batch_of([[maybe_unused]] const V& view) {
  if constexpr (std::is_same_v<V, NotGiven>) {
    return {};
  } else {
    const Shape shape = ViewAccess::geometry(view);
    const auto extent = [&](int r) { return r < shape.rank ? shape.extent[r] : 1; };
    const auto stride = [&](int r) { return r < shape.rank ? shape.stride[r] : 0; };
    return {{view.data(), extent(1), extent(2), stride(1), stride(2)}, stride(0)};
  }
}

// The arguments of one call. The first is the batch of matrices, to whose first extents the others' must be
// equal.
class BatchArguments {
 public:
  // `band` is the length of a stored row, or 0 for square matrices.
  BatchArguments(const char* operation, const Named& a, bool is_written, Index band) : operation_(operation) {
    const Shape& shape = a.place.shape;
    if (band == 0 && shape.extent[1] != shape.extent[2]) {
      throw_error(Message() << operation << ": " << a << " is " << shape.extents()
                            << ", so its matrices are not square");
    }
    if (band != 0 && shape.extent[2] != band) {
      throw_error(Message() << operation << ": " << a << " is " << shape.extents()
                            << ", but its last extent must be " << band);
    }
    add(a, is_written);
  }

  template <class V>
  BatchArguments& with([[maybe_unused]] const char* role, [[maybe_unused]] const V& view,
                       [[maybe_unused]] bool is_written) {
    if constexpr (!std::is_same_v<V, NotGiven>) add(named(role, view), is_written);
    return *this;
  }

 private:
  void add(const Named& view, bool is_written) {
    views_[count_] = view;
    written_[count_] = is_written;
    const Shape& shape = view.place.shape;
    for (int r = 0; r < shape.rank; ++r) {
      if (r < 2) check_extents(operation_, views_[0], r, view, r);
      if (r == 0 || shape.extent[r] <= Index{1} << 30) continue;
      throw_error(Message() << operation_ << ": " << view << " is " << shape.extents()
                            << ", but a matrix of a batch has at most 2^30 rows and columns");
    }
    is_written ? check_writable(operation_, view) : check_readable(operation_, view);
    for (int earlier = 0; earlier < count_; ++earlier) {
      if (is_written) check_input(operation_, views_[earlier], view);
      if (written_[earlier]) check_input(operation_, view, views_[earlier]);
    }
    ++count_;
  }

  const char* operation_;
  Named views_[3] = {};
  bool written_[3] = {};
  int count_ = 0;
};

struct ClearStatus {
  MatrixBatch<int> status;

  WEFT_FUNCTION void operator()(Index number) const { status[number](0, 0) = 0; }
};

// The value is the matrix, and the location its status.
struct FirstFailure {
  const int* status;

  WEFT_FUNCTION void operator()(Index number, ValLocScalar<Index, int>& first) const {
    if (status[number] != 0 && number < first.val) first = {number, status[number]};
  }
};

[[noreturn, gnu::cold]] inline void throw_batch_failure(const char* operation, const Named& a, Index number,
                                                        int status, BatchMethod method) {
  const char* const problem = status < 0                        ? "not finite"
                              : method == BatchMethod::cholesky ? "not positive definite"
                                                                : "singular";
  throw_error(Message() << operation << ": matrix " << number << " of " << a << " is " << problem
                        << " at column " << (status < 0 ? -status : status) - 1);
}

// Calls run(statuses) unless the matrices are empty. With no view for those, it waits, and throws for the
// first that is not 0.
template <class Space, class A, class Status, class Run>
void run_with_status(const Space& space, const char* operation, [[maybe_unused]] BatchMethod method,
                     const A& a, [[maybe_unused]] const Status& status, const Run& run) {
  constexpr bool throws = std::is_same_v<Status, NotGiven>;
  const auto count = static_cast<Index>(a.extent(0));
  if (throws) refuse_recording("run", operation, "give it a view for the statuses, so that it need not wait");
  if (count == 0) return;
  if (is_recording()) {
    return record_call(space, operation, [=](std::string_view /*label*/) {
      run_with_status(space, operation, method, a, status, run);
    });
  }
  const ProfiledLaunch profiled(space, operation);
  if constexpr (throws) {
    if (a.size() == 0) return;
    const Workspace room(space, static_cast<std::size_t>(count) * sizeof(int));
    run(MatrixBatch<int>{{room.template as<int>(), 1, 1, 0, 0}, 1});
    ValLocScalar<Index, int> first{};
    weft::parallel_reduce(operation, RangePolicy<Space>(space, 0, count),
                          FirstFailure{room.template as<int>()}, MinLoc(first));
    if (first.val < count) throw_batch_failure(operation, named("A", a), first.val, first.loc, method);
  } else if (a.size() == 0) {
    launch_range(space, operation, Range{0, count}, ClearStatus{batch_of<int>(status)});
  } else {
    run(batch_of<int>(status));
  }
}

constexpr Index factored_band(BatchMethod method) { return method == BatchMethod::tridiagonal ? 4 : 0; }

template <BatchMethod Method, class Space, class A, class Pivots, class Status>
void factor_batch(const Space& space, const char* operation, const A& a, const Pivots& pivots,
                  const Status& status) {
  using T = typename A::value_type;
  BatchArguments(operation, named("A", a), true, factored_band(Method))
      .with("pivots", pivots, true)
      .with("status", status, true);
  run_with_status(space, operation, Method, a, status, [=](const MatrixBatch<int>& statuses) {
    Kernels<Space>::factor_batch(space, operation,
                                 BatchFactors<T, Method>{static_cast<Index>(a.extent(0)), batch_of<T>(a),
                                                         batch_of<int>(pivots), statuses});
  });
}

template <BatchMethod Method, class Space, class A, class Pivots, class B>
void solve_factored_batch(const Space& space, const char* operation, const A& a, const Pivots& pivots,
                          const B& b) {
  using T = typename B::value_type;
  BatchArguments(operation, named("A", a), false, factored_band(Method))
      .with("pivots", pivots, false)
      .with("b", b, true);
  if (b.size() == 0) return;
  if (is_recording()) {
    return record_call(space, operation, [=](std::string_view /*label*/) {
      solve_factored_batch<Method>(space, operation, a, pivots, b);
    });
  }
  const ProfiledLaunch profiled(space, operation);
  Kernels<Space>::solve_batch(space, operation,
                              BatchSolves<T, Method>{static_cast<Index>(a.extent(0)), batch_of<const T>(a),
                                                     batch_of<const int>(pivots), batch_of<T>(b)});
}

}  // namespace WEFT_NAMESPACE::detail
