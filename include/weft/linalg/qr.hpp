// The QR factorisation of a matrix, and least-squares fits through it.
#pragma once

#include "weft/linalg/qr_panels.hpp"
#include "weft/linalg/rank_check.hpp"
#include "weft/linalg/scaling.hpp"

namespace WEFT_NAMESPACE {
namespace detail {

inline void check_fit(const Named& a, const Named& b) {
  check_extents("least_squares", a, 0, b, 0);
  check_readable("least_squares", b);
  const Shape& shape = a.place.shape;
  if (shape.extent[0] < shape.extent[1]) {
    throw_error(Message() << "least_squares: " << a << " is " << shape.extents() << ", so column "
                          << shape.extent[0]
                          << " depends on the columns before it, and the fit is rank-deficient");
  }
}

}  // namespace detail

/// A = Q R for an m × n matrix, by blocked Householder reflections. With k = min(m, n), R is k × n and upper
/// triangular, with a real diagonal. Copies share the factors. All work is in order on the instance given.
template <blas::Scalar T, ExecutionSpace Space = DefaultExecutionSpace,
          detail::MemoryFor<Space> Memory = typename Space::memory_space>
class QR {
  using Stored = View<T**, LayoutLeft, Memory>;
  using Real = detail::Real<T>;
  using Scales = View<Real*, Memory>;

 public:
  /// Factors a copy of `a`, of any layout.
  template <detail::MatrixIn<T, Memory> A>
  QR(const Space& space, const A& a) : space_(space), label_(detail::view_of(a).label()) {
    detail::check_readable("qr", detail::named("A", detail::view_of(a)));
    const detail::ProfiledLaunch profiled(space_, "qr");
    const auto given = detail::as_columns<const T>(a);
    factors_ = detail::new_factors<T, Memory>(space, "QR", given.rows, given.columns, true);
    detail::copy_part(space, "qr", detail::as_columns<T>(factors_), given);
    scales_ = factor(detail::as_columns<T>(factors_));
    r_ = extracted_r();
  }

  template <detail::MatrixIn<T, Memory> A>
  explicit QR(const A& a) : QR(Space{}, a) {}

  /// What `qr_in_place` calls.
  template <detail::MatrixIn<T, Memory> A>
  QR(detail::InPlace /*tag*/, const Space& space, const A& a)
      : space_(space), label_(a.label()), factors_(a) {
    detail::check_writable("qr_in_place", detail::named("A", a));
    const detail::ProfiledLaunch profiled(space_, "qr");
    detail::check_finite(space, "qr_in_place", detail::named("A", a), stored());
    detail::with_own_layout<A>(detail::matrix_of<T>(a), [&](const auto& matrix) {
      const Scales scales = factor(matrix);
      detail::launch_matrix(space, "qr", steps(), matrix.columns,
                            detail::UnscaleR<T>{detail::as_columns<T>(a), scales.data()});
    });
  }

  /// R itself, with zeros below its diagonal.
  View<const T**, LayoutLeft, Memory> r() const { return r_.is_allocated() ? r_ : extracted_r(); }

  /// A new m × k view of Q's first columns, which are orthonormal.
  View<T**, LayoutLeft, Memory> q() const {
    const detail::ProfiledLaunch profiled(space_, "qr");
    const Stored q(view_alloc("Q", space_, WithoutInitializing), factors_.extent(0), steps());
    const auto out = detail::matrix_of<T>(q);
    detail::launch_matrix(space_, "qr", out.rows, out.columns, detail::SetIdentity<T>{out, 0});
    reflectors().apply(space_, "qr", false, out, true);
    return q;
  }

  /// b = Q b, with the whole m × m Q. Throws Error unless b has m rows.
  template <detail::ColumnsOf<T, Memory> B>
    requires WritableView<B>
  void apply_q(const B& b) const {
    apply("apply_q", false, b);
  }

  /// b = Qᴴ b, likewise.
  template <detail::ColumnsOf<T, Memory> B>
    requires WritableView<B>
  void apply_adjoint_q(const B& b) const {
    apply("apply_adjoint_q", true, b);
  }

  /// A new view of the x that minimises ‖A x - b‖, for a vector b or each column of a matrix. Throws Error,
  /// naming the column, if A's columns are not independent to within rounding. The first call waits to see.
  template <detail::ColumnsOf<T, Memory> B>
  detail::ResultView<T, B::rank.value, Memory> solve(const B& b) const {
    constexpr const char* name = "least_squares";
    detail::check_fit(named_a(), detail::named("b", b));
    const detail::ProfiledLaunch profiled(space_, name);
    const auto r = stored().rows_in({0, steps()});
    const auto from = detail::as_columns<const T>(b);
    if (r.columns > 0 && weft::atomic_load(checked_.data()) == 0)
      detail::check_full_rank(space_, r, from.rows, label_);
    weft::atomic_store(checked_.data(), 1);
    const auto x = detail::new_result<T, B::rank.value, Memory>(space_, "x", r.columns, from.columns);
    if (x.size() == 0) return x;
    const detail::ScratchMatrix<Space, T> copy(space_, from.rows, from.columns);
    const auto top = copy.matrix().rows_in({0, r.columns});
    const detail::ScratchMatrix<Space, Real> scales(space_, from.columns, 1);
    const auto solve_r = [&](const detail::Columns<T>& y) {
      detail::with_memory_order(r, [&](const auto& upper) {
        detail::run_triangular<true, false>(space_, name, upper, false, false, T{1}, y);
      });
    };
    detail::copy_matrix(space_, copy.matrix(), from);
    detail::scale_columns(space_, name, copy.matrix(), scales.matrix().data,
                          detail::highest_right_side<Real>);
    reflectors().apply(space_, name, true, copy.matrix());
    // The right side is scaled only as long as R is.
    if (scales_.is_allocated()) solve_r(top);
    detail::launch_matrix(space_, name, top.rows, top.columns,
                          detail::Unscale<T>{top, top.readonly(), scales_.data(), scales.matrix().data});
    if (!scales_.is_allocated()) solve_r(top);
    detail::copy_matrix(space_, detail::as_columns<T>(x), top.readonly());
    return x;
  }

 private:
  detail::Columns<const T> stored() const { return detail::as_columns<const T>(factors_); }
  Index steps() const { return detail::min(stored().rows, stored().columns); }

  detail::Reflectors<T> reflectors() const {
    const auto gram = detail::matrix_of<const T>(gram_);
    return {stored().columns_in({0, steps()}), gram.rows, gram, nullptr};
  }

  detail::Named named_a() const {
    detail::Named a = detail::named("A", factors_);
    a.label = label_.c_str();
    return a;
  }

  template <bool Left>
  Scales factor(const detail::Matrix<T, Left>& a) {
    const Scales scales(view_alloc("scales", space_, WithoutInitializing), a.columns);
    gram_ = Stored(view_alloc("L", space_, WithoutInitializing),
                   detail::qr_gram_rows<T, Space>(a.rows, a.columns), steps());
    detail::scale_columns(space_, "qr", a.template with_layout<true>(), scales.data(), 0);
    detail::factor_qr(space_, a, detail::matrix_of<T>(gram_));
    return scales;
  }

  Stored extracted_r() const {
    const Stored r(view_alloc("R", space_, WithoutInitializing), steps(), factors_.extent(1));
    detail::launch_matrix(space_, "qr", steps(), stored().columns,
                          detail::ExtractR<T>{detail::matrix_of<T>(r), stored(), scales_.data()});
    return r;
  }

  template <class B>
  void apply(const char* name, bool adjoint, const B& b) const {
    detail::check_extents(name, named_a(), 0, detail::named("b", b), 0);
    detail::check_writable(name, detail::named("b", b));
    detail::check_input(name, named_a(), detail::named("b", b));
    if (b.size() == 0) return;
    const detail::ProfiledLaunch profiled(space_, name);
    const auto out = detail::as_columns<T>(b);
    const bool in_place = out.row_stride == 1;
    const detail::ScratchMatrix<Space, T> copy(space_, out.rows, in_place ? 0 : out.columns);
    const detail::ScratchMatrix<Space, Real> scales(space_, out.columns, 1);
    const detail::Columns<T> work = in_place ? out : copy.matrix();
    if (!in_place) detail::copy_matrix(space_, work, out.readonly());
    detail::scale_columns(space_, name, work, scales.matrix().data, detail::highest_right_side<Real>);
    reflectors().apply(space_, name, adjoint, work);
    detail::launch_matrix(space_, name, out.rows, out.columns,
                          detail::Unscale<T>{out, work.readonly(), nullptr, scales.matrix().data});
  }

  Space space_;
  std::string label_;
  // A copy keeps the factors of A times `scales_`, which are in range even where R is not.
  View<T**, LayoutStride, Memory> factors_;
  Scales scales_;
  Stored gram_;
  Stored r_;
  View<int, HostSpace> checked_{"full rank"};
};

template <DenseMatrix A>
QR(const A&) -> QR<detail::DenseElement<A>, detail::DenseSpace<A>, detail::DenseMemory<A>>;

template <ExecutionSpace Space, DenseMatrix A>
QR(const Space&, const A&) -> QR<detail::DenseElement<A>, Space, detail::DenseMemory<A>>;

namespace detail::qualified_only {

/// Overwrites `a` with R and the reflectors, and returns a QR that shares them. It needs room for a few
/// panels only. It waits, and throws Error if `a` is not finite.
template <WritableDenseMatrix A, blas::SpaceFor<A> Space>
QR<DenseElement<A>, Space, DenseMemory<A>> qr_in_place(const Space& space, const A& a) {
  return {InPlace{}, space, a};
}

template <WritableDenseMatrix A>
auto qr_in_place(const A& a) {
  return qualified_only::qr_in_place(DenseSpace<A>{}, a);
}

/// `QR(a).solve(b)`: the x that minimises ‖A x - b‖. Throws Error, naming the column, if A is rank-deficient.
template <DenseMatrix A, blas::SpaceFor<A> Space, SidesFor<A> B>
auto least_squares(const Space& space, const A& a, const B& b) {
  check_fit(named("A", view_of(a)), named("b", b));
  return QR(space, a).solve(b);
}

template <DenseMatrix A, SidesFor<A> B>
auto least_squares(const A& a, const B& b) {
  return qualified_only::least_squares(DenseSpace<A>{}, a, b);
}

}  // namespace detail::qualified_only
}  // namespace WEFT_NAMESPACE
