// LAPACK's symbols of one precision. Those that take factors as arguments call the routines behind weft's
// classes.
#pragma once

#include "precision.hpp"
#include "weft/linalg.hpp"

namespace shim {
namespace {  // NOLINT(misc-anonymous-namespace-in-header): each precision has its own

namespace detail = weft::detail;
using Space = weft::DefaultExecutionSpace;
using weft::Index;

template <class V>
auto columns(const Matrix<V>& a) {
  return detail::as_columns<V>(a.view);
}

// The lower triangle, or the transpose of the upper one, whose factor is the conjugate.
template <class V>
auto lower_columns(Flag uplo, const Matrix<V>& a) {
  return is(uplo, "L") ? columns(a) : detail::transposed_columns(columns(a));
}

template <class V>
void store(const V& view, typename V::value_type* out, int lead = 1) {
  const auto from = detail::as_columns<const typename V::value_type>(view);
  const Matrix to(out, static_cast<int>(from.rows), static_cast<int>(from.columns),
                  std::max(lead, view.extent_int(0)));
  detail::copy_matrix(Space{}, columns(to), from);
}

// LAPACK's info: one more than the first column that `fails`, or 0.
template <class Fails>
int first_failure(const detail::Columns<T>& a, const Fails& fails) {
  const Index k = std::min(a.rows, a.columns);
  const auto diagonal = detail::diagonal_of(Space{}, "info", a.block({0, k}, {0, k}).readonly());
  const auto found = std::ranges::find_if(diagonal, fails);
  return found == diagonal.end() ? 0 : static_cast<int>(found - diagonal.begin()) + 1;
}

void solve_lu(Flag trans, int n, const T* a, int lda, const int* ipiv, const detail::Columns<T>& b) {
  std::vector<Index> pivots;
  pivots.reserve(static_cast<std::size_t>(n));
  for (Index k = 0; k < n; ++k) pivots.push_back(ipiv != nullptr ? ipiv[k] - 1 : k);
  const Matrix factors(a, n, n, lda);
  auto both = columns(factors);
  both.conjugated = is(trans, "C");
  detail::solve_lu(Space{}, "getrs", both, weft::from_vector(pivots).data(), !is(trans, "N"), b);
}

void solve_cholesky(Flag uplo, int n, const T* a, int lda, const detail::Columns<T>& b) {
  const Matrix factor(a, n, n, lda);
  auto l = lower_columns(uplo, factor);
  l.conjugated = is(uplo, "U");
  detail::solve_cholesky(Space{}, "potrs", l, b);
}

template <class Solve>
R rcond(int n, R norm, const Solve& solve) {
  if (n == 0 || norm == 0) return n == 0 ? 1 : 0;
  const R root = std::sqrt(norm);
  return static_cast<R>(1 / (root * detail::estimate_norm<T>(Space{}, "rcond", n, root, solve)));
}

// The first columns of a unitary matrix, and as many more as make `count`.
weft::View<T**, Space::memory_space> completed(const weft::View<T**, weft::LayoutStride>& first, int count) {
  const weft::View<T**, Space::memory_space> all("all", first.extent(0), count);
  const auto out = detail::as_columns<T>(all);
  detail::launch_matrix(Space{}, "identity", out.rows, out.columns, detail::SetIdentity<T>{out, 0});
  weft::QR(first).apply_q(all);
  weft::deep_copy(weft::subview(all, weft::ALL, weft::pair(0, first.extent_int(1))), first);
  return all;
}

// The shim needs no workspace, but the tests give their other routines as much as it asks for.
constexpr int ample_room = 1 << 14;

bool asks_for_room(R* work, int room, int* info) {
  *info = 0;
  if (room == -1) *work = ample_room;
  return room == -1;
}

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage, misc-definitions-in-headers)
extern "C" {

void NAME(getrf)(Int m, Int n, T* a, Int lda, int* ipiv, int* info) {
  const Matrix matrix(a, m, n, lda);
  const weft::View<Index*> pivots("pivots", std::min(m, n));
  detail::factor_lu(Space{}, columns(matrix), pivots.data());
  std::ranges::transform(weft::to_vector(pivots), ipiv, [](Index row) { return static_cast<int>(row) + 1; });
  *info = first_failure(columns(matrix), [](T pivot) { return pivot == T{0}; });
}

void NAME(getrs)(Flag trans, Int n, Int sides, const T* a, Int lda, const int* ipiv, T* b, Int ldb,
                 int* info) {
  solve_lu(trans, n, a, lda, ipiv, columns(Matrix(b, n, sides, ldb)));
  *info = 0;
}

void NAME(gecon)(Flag norm, Int n, const T* a, Int lda, const R& size, R* result, R* /*work*/, void* /*more*/,
                 int* info) {
  *result = rcond(n, size, [&](bool adjoint, const detail::Columns<T>& x) {
    solve_lu(adjoint != is(norm, "I") ? "C" : "N", n, a, lda, nullptr, x);
  });
  *info = 0;
}

void NAME(potrf)(Flag uplo, Int n, T* a, Int lda, int* info) {
  const Matrix matrix(a, n, n, lda);
  weft::View<T**, weft::LayoutStride> lower = matrix.view;
  if (is(uplo, "U")) lower = weft::transpose(lower);
  weft::cholesky_in_place(lower, {.check = false});
  *info = first_failure(columns(matrix), [](T root) { return !(weft::real(root) > 0); });
}

void NAME(potrs)(Flag uplo, Int n, Int sides, const T* a, Int lda, T* b, Int ldb, int* info) {
  solve_cholesky(uplo, n, a, lda, columns(Matrix(b, n, sides, ldb)));
  *info = 0;
}

void NAME(pocon)(Flag uplo, Int n, const T* a, Int lda, const R& size, R* result, R* /*work*/, void* /*more*/,
                 int* info) {
  *result = rcond(n, size,
                  [&](bool /*adjoint*/, const detail::Columns<T>& x) { solve_cholesky(uplo, n, a, lda, x); });
  *info = 0;
}

void NAME(geqrf)(Int m, Int n, T* a, Int lda, T* tau, R* work, Int room, int* info) {
  if (asks_for_room(work, room, info)) return;
  const Matrix matrix(a, m, n, lda);
  const weft::View<R*> scales("scales", n);
  const weft::View<T**, weft::LayoutLeft> gram("gram", detail::qr_gram_rows<T, Space>(m, n), std::min(m, n));
  detail::scale_columns(Space{}, "qr", columns(matrix), scales.data(), 0);
  detail::factor_qr(Space{}, columns(matrix), detail::matrix_of<T>(gram));
  detail::launch_matrix(Space{}, "qr", m, n, detail::UnscaleR<T>{columns(matrix), scales.data()});
  const auto found = weft::create_mirror_view_and_copy(weft::HostSpace{}, gram);
  std::vector<T> weights(gram.extent(1));
  for (int j = 0; T & weight : weights)
    weight = detail::gram_diagonal(found(j % found.extent_int(0), j)), ++j;
  store(weft::from_vector(weights), tau);
}

void NAME(gels)(Flag trans, Int m, Int n, Int sides, const T* a, Int lda, T* b, Int ldb, R* work, Int room,
                int* info) {
  if (asks_for_room(work, room, info)) return;
  const int rows = is(trans, "N") ? m : n;
  with_operand(trans, a, rows, m + n - rows, lda, [&](const auto& matrix) {
    const Matrix<const T> given(b, rows, sides, ldb);
    store(2 * rows >= m + n ? weft::least_squares(matrix, given.view)
                            : weft::least_squares(matrix, given.view, {.rcond = 0}),
          b, ldb);
  });
}

void NAME(gelsd)(Int m, Int n, Int sides, const T* a, Int lda, T* b, Int ldb, R* s, const R& least, int* rank,
                 R* work, Int room, ONLY_COMPLEX(R* real_work) int* whole_work, int* info) {
  if (asks_for_room(work, room, info)) {
    *whole_work = ample_room;
    PICK(*work, *work, *real_work, *real_work) = ample_room;
    return;
  }
  const Matrix matrix(a, m, n, lda);
  store(weft::least_squares(matrix.view, Matrix<const T>(b, m, sides, ldb).view, {.rcond = least}), b, ldb);
  store(weft::svdvals(matrix.view), s);
  *rank =
      static_cast<int>(std::count_if(s, s + std::min(m, n), [&](R value) { return value > least * s[0]; }));
}

void REAL_OR_COMPLEX(syevd, heevd)(Flag jobz, Flag uplo, Int n, T* a, Int lda, R* w, R* work, Int room,
                                   ONLY_COMPLEX(R* /*real_work*/, Int /*real_room*/) int* /*whole_work*/,
                                   Int /*whole_room*/, int* info) {
  if (asks_for_room(work, room, info)) return;
  with_operand(is(uplo, "L") ? "N" : "C", a, n, n, lda, [&](const auto& matrix) {
    if (is(jobz, "N")) return store(weft::eigvalsh(matrix), w);
    const auto [values, vectors] = weft::eigh(matrix);
    store(values, w);
    store(vectors, a, lda);
  });
}

void NAME(gesdd)(Flag jobz, Int m, Int n, T* a, Int lda, R* s, T* u, Int ldu, T* vt, Int ldvt, R* work,
                 Int room, ONLY_COMPLEX(R* /*real_work*/) int* /*whole_work*/, int* info) {
  if (asks_for_room(work, room, info) || m == 0 || n == 0) return;
  const Matrix<const T> matrix(a, m, n, lda);
  if (is(jobz, "N")) return store(weft::svdvals(matrix.view), s);
  const auto found = weft::svd(matrix.view);
  const bool overwrites_u = is(jobz, "O") && m >= n;
  const bool overwrites_vt = is(jobz, "O") && m < n;
  store(found.s, s);
  store(is(jobz, "A") ? completed(found.u, m) : found.u, overwrites_u ? a : u, overwrites_u ? lda : ldu);
  if (is(jobz, "A")) return store(weft::transpose(completed(weft::transpose(found.vh), n)), vt, ldvt);
  store(found.vh, overwrites_vt ? a : vt, overwrites_vt ? lda : ldvt);
}

}  // extern "C"
// NOLINTEND(misc-use-internal-linkage, misc-definitions-in-headers)

}  // namespace shim
