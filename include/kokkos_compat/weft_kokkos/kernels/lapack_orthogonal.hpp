// QR and the singular value decomposition, as KokkosLapack spells them.
#pragma once

#include "lapack_arguments.hpp"
#include "weft/linalg/svd.hpp"

namespace KokkosLapack {
namespace weft_detail {

using weft::detail::ScratchMatrix, weft::detail::transposed_columns;

template <class T>
struct TauFromGram {
  Columns<T> tau;
  Columns<const T> gram;

  // gram_diagonal is its own inverse.
  WEFT_FUNCTION void operator()(Index j, Index /*only*/) const {
    tau(j, 0) = weft::detail::gram_diagonal(gram(j % gram.rows, j));
  }
};

// c = Q c or Qᴴ c, for the first `count` reflectors of geqrf.
template <class Space, class T>
void apply_reflectors(const char* name, const Space& space, const Columns<const T>& v,
                      const Columns<const T>& tau, Index count, bool adjoint, const Columns<T>& c) {
  const ScratchMatrix<Space, T> contiguous(space, count, 1);
  weft::detail::copy_matrix(space, contiguous.matrix(), tau.rows_in({0, count}));
  weft::detail::Reflectors<T>{
      v.columns_in({0, count}), weft::detail::Kernels<Space>::reflector_block, {}, contiguous.matrix().data}
      .apply(space, name, adjoint, c);
}

// Copies orthonormal columns to the first of `to`, and makes its others orthonormal to them.
template <class Space, class T>
void complete_basis(const Space& space, const Columns<T>& to, const Columns<const T>& known) {
  namespace detail = weft::detail;
  detail::copy_matrix(space, to.columns_in({0, known.columns}), known);
  if (to.columns == known.columns) return;
  const ScratchMatrix<Space, T> v(space, known.rows, known.columns);
  const ScratchMatrix<Space, T> gram(space, detail::qr_gram_rows<T, Space>(known.rows, known.columns),
                                     known.columns);
  detail::copy_matrix(space, v.matrix(), known);
  detail::factor_qr(space, v.matrix(), gram.matrix());
  detail::fill_by_columns(space, to.columns_in({known.columns, to.columns}), [&](const Columns<T>& rest) {
    detail::launch_matrix(space, "svd", rest.rows, rest.columns, detail::SetIdentity<T>{rest, known.columns});
    detail::Reflectors<T>{v.matrix().readonly(), gram.matrix().rows, gram.matrix().readonly(), nullptr}.apply(
        space, "svd", false, rest);
  });
}

// Where one side's singular vectors go, as columns. `along` is the dimension of A whose length they have.
template <class Space, class A, class V>
Columns<ValueOf<A>> vectors_for(const Space& space, char job, int along, const A& a, const char* role,
                                const V& view) {
  using T = ValueOf<A>;
  if (job == 'N') return {};
  const auto length = static_cast<Index>(a.extent(along));
  const Index count = job == 'A' ? length : weft::min(length, static_cast<Index>(a.extent(1 - along)));
  if (job != 'O') {
    weft::detail::check_extents("svd", named("A", a), along, named(role, view), along);
    check_least("svd", role, view, 1 - along, count);
  }
  const Columns<T> all =
      job == 'O' ? columns_of<T>("svd", space, "A", a) : columns_of<T>("svd", space, role, view);
  return (along == 0 ? all : transposed_columns(all)).columns_in({0, count});
}

}  // namespace weft_detail

/// Overwrites A with R and the reflectors, as LAPACK stores them. info(0) becomes 0.
template <weft::ExecutionSpace Space, weft_detail::Matrix A, weft_detail::Sides<A> Tau,
          weft_detail::Integers Info>
  requires weft_detail::Vector<Tau>
void geqrf(const Space& space, const A& a, const Tau& tau, const Info& info) {
  namespace detail = weft::detail;
  using T = weft_detail::ValueOf<A>;
  const auto both = weft_detail::columns_of<T>("geqrf", space, "A", a);
  const auto factors = weft_detail::columns_of<T>("geqrf", space, "Tau", tau);
  const weft::Index steps = weft::min(both.rows, both.columns);
  weft_detail::check_least("geqrf", "Tau", tau, 0, steps);
  weft_detail::check_least("geqrf", "Info", info, 0, 1);
  const detail::ProfiledLaunch profiled(space, "geqrf");
  const detail::ScratchMatrix<Space, detail::Real<T>> scales(space, both.columns, 1);
  const detail::ScratchMatrix<Space, T> gram(space, detail::qr_gram_rows<T, Space>(both.rows, both.columns),
                                             steps);
  detail::scale_columns(space, "geqrf", both, scales.matrix().data, 0);
  detail::with_own_layout<A>(detail::matrix_of<T>(a),
                             [&](const auto& matrix) { detail::factor_qr(space, matrix, gram.matrix()); });
  detail::launch_matrix(space, "geqrf", steps, both.columns, detail::UnscaleR<T>{both, scales.matrix().data});
  detail::launch_matrix(space, "geqrf", steps, 1,
                        weft_detail::TauFromGram<T>{factors, gram.matrix().readonly()});
  weft_detail::store_info(space, info, 0);
}

/// C = op(Q) C or C op(Q), for the side L or R and the mode N, T or C.
template <weft::ExecutionSpace Space, weft_detail::Matrix A, weft_detail::Sides<A> Tau,
          weft_detail::Sides<A> C, weft_detail::Integers Info>
  requires weft_detail::Vector<Tau>
void gemqr(const Space& space, const char* side, const char* mode, const A& a, const Tau& tau, const C& c,
           const Info& info) {
  namespace detail = weft_detail;
  using T = detail::ValueOf<A>;
  const bool right = detail::letter_of("gemqr", "side", side, "LR") == 'R';
  const char letter = detail::letter_of("gemqr", "mode", mode, "NTC");
  const auto v = detail::columns_of<const T>("gemqr", space, "A", a);
  const auto factors = detail::columns_of<const T>("gemqr", space, "Tau", tau);
  auto out = detail::columns_of<T>("gemqr", space, "C", c);
  if (right) out = detail::transposed_columns(out);
  if (out.rows != v.rows) weft::detail::throw_mismatch("gemqr", detail::named("A", a), detail::named("C", c));
  weft::detail::check_input("gemqr", detail::named("A", a), detail::named("C", c));
  detail::check_least("gemqr", "Info", info, 0, 1);
  const weft::detail::ProfiledLaunch profiled(space, "gemqr");
  // Every case is Q or Qᴴ on the left of C's transpose, conjugate or adjoint.
  const detail::ScratchMatrix<Space, T> copy(space, out.rows, out.columns);
  const auto move = [&](const detail::Columns<T>& to, detail::Columns<const T> from) {
    from.conjugated = (letter == 'T') != right;
    weft::detail::copy_part(space, "gemqr", to, from);
  };
  move(copy.matrix(), out.readonly());
  detail::apply_reflectors("gemqr", space, v, factors, std::min({v.rows, v.columns, factors.rows}),
                           (letter != 'N') != right, copy.matrix());
  move(out, copy.matrix().readonly());
  detail::store_info(space, info, 0);
}

/// Overwrites A, which must not be wide, with the first columns of the product of its first `count`
/// reflectors.
template <weft::ExecutionSpace Space, weft_detail::Matrix A, weft_detail::Sides<A> Tau,
          weft_detail::Integers Info>
  requires weft_detail::Vector<Tau>
void gegqr(const Space& space, int count, const A& a, const Tau& tau, const Info& info) {
  namespace detail = weft_detail;
  using T = detail::ValueOf<A>;
  const auto out = detail::columns_of<T>("gegqr", space, "A", a);
  const auto factors = detail::columns_of<const T>("gegqr", space, "Tau", tau);
  if (count < 0)
    weft::detail::throw_error(detail::Message() << "gegqr: the number of reflectors is " << count);
  detail::check_least("gegqr", "A", a, 1, count);
  detail::check_least("gegqr", "A", a, 0, out.columns);
  detail::check_least("gegqr", "Tau", tau, 0, count);
  detail::check_least("gegqr", "Info", info, 0, 1);
  const weft::detail::ProfiledLaunch profiled(space, "gegqr");
  const detail::ScratchMatrix<Space, T> q(space, out.rows, out.columns);
  weft::detail::launch_matrix(space, "gegqr", out.rows, out.columns,
                              weft::detail::SetIdentity<T>{q.matrix(), 0});
  detail::apply_reflectors("gegqr", space, out.readonly(), factors, count, false, q.matrix());
  weft::detail::copy_matrix(space, out, q.matrix().readonly());
  detail::store_info(space, info, 0);
}

/// Each job is A for all the vectors, S for the first min(m, n), O to overwrite A with those, or N for none.
/// Throws Error if A is not finite.
template <weft::ExecutionSpace Space, weft_detail::Matrix A, weft_detail::Vector S, weft_detail::Matrix U,
          weft_detail::Matrix Vt>
void svd(const Space& space, const char* u_job, const char* vt_job, const A& a, const S& s, const U& u,
         const Vt& vt) {
  namespace detail = weft_detail;
  using T = detail::ValueOf<A>;
  const char of_u = detail::letter_of("svd", "job for U", u_job, "ASON");
  const char of_vt = detail::letter_of("svd", "job for Vt", vt_job, of_u == 'O' ? "ASN" : "ASON");
  const auto given = detail::columns_of<const T>("svd", space, "A", a);
  const weft::Index count = weft::min(given.rows, given.columns);
  detail::check_least("svd", "S", s, 0, count);
  const auto left = detail::vectors_for(space, of_u, 0, a, "U", u);
  const auto right = detail::vectors_for(space, of_vt, 1, a, "Vt", vt);
  const auto thin = weft::detail::find_singular_values<typename Space::memory_space>(
      space, "svd", detail::named("A", a), given, of_u != 'N' || of_vt != 'N');
  weft::detail::copy_matrix(space, weft::detail::as_columns<typename S::value_type>(s).rows_in({0, count}),
                            weft::detail::as_columns<const typename S::value_type>(thin.s));
  if (of_u != 'N') detail::complete_basis(space, left, weft::detail::as_columns<const T>(thin.u));
  if (of_vt != 'N')
    detail::complete_basis(space, right,
                           detail::transposed_columns(weft::detail::as_columns<const T>(thin.vh)));
  space.fence();
}

WEFT_DETAIL_LAPACK_ON_DEFAULT_INSTANCE(geqrf)
WEFT_DETAIL_LAPACK_ON_DEFAULT_INSTANCE(gemqr)
WEFT_DETAIL_LAPACK_ON_DEFAULT_INSTANCE(gegqr)
WEFT_DETAIL_LAPACK_ON_DEFAULT_INSTANCE(svd)

namespace Experimental {
using KokkosLapack::geqrf;  // NOLINT(misc-unused-using-decls)
}

}  // namespace KokkosLapack
