// Many matrix products of one shape, on views whose first index is the batch.
#pragma once

#include "weft/blas/gemm.hpp"

namespace WEFT_NAMESPACE {
namespace blas {

/// A rank-3 view like the output, or one matrix that all batches share.
template <class M, class Out>
concept BatchFor = InputLike<M, Out> || MatrixFor<M, Out>;

}  // namespace blas

namespace detail {

template <class Element, class M>
auto first_matrix_of(const M& operand) {
  if constexpr (ViewOfRank<M, 3>) {
    const auto shape = ViewAccess::geometry(operand);
    return Matrix<Element, walks_left<M>>{operand.data(), shape.extent[1], shape.extent[2], shape.stride[1],
                                          shape.stride[2]};
  } else {
    return matrix_of<Element>(operand);
  }
}

inline void check_batched(const Named& a, const Named& b, const Named& c) {
  const int a_row = a.place.shape.rank - 2;
  const int b_row = b.place.shape.rank - 2;
  check_extents("gemm_batched", a, a_row + 1, b, b_row);
  check_extents("gemm_batched", a, a_row, c, 1);
  check_extents("gemm_batched", b, b_row + 1, c, 2);
  check_writable("gemm_batched", c);
  for (const Named* input : {&a, &b}) {
    if (input->place.shape.rank == 3) check_extents("gemm_batched", *input, 0, c, 0);
    check_input("gemm_batched", *input, c);
  }
}

inline Index batch_step_of(const Named& view) {
  return view.place.shape.rank == 3 ? view.place.shape.stride[0] : 0;
}

// Runs the products unless they are large enough for tiles, and says whether it did.
template <bool Interleaved, class Space, class T>
bool run_small_batches(const Space& space, const SmallProducts<T>& job) {
  if (job.a.columns == 0 || job.alpha == T{0}) {
    scale_output(space, "gemm_batched", job.beta, job.out, job.batches);
  } else if (Interleaved || (job.batches.count > 1 && job.batches.out_step < job.out.row_stride)) {
    Kernels<Space>::interleaved_products(space, "gemm_batched", job);
  } else if constexpr (!Interleaved) {
    if (max(job.a.rows, job.b.columns) > Kernels<Space>::largest_small_edge ||
        job.a.columns > Kernels<Space>::largest_small_depth)
      return false;
    Kernels<Space>::small_products(space, "gemm_batched", job);
  }
  return true;
}

}  // namespace detail

namespace blas {

/// A view of a batch with each matrix transposed. Nothing is copied.
template <ViewOfRank<3> V>
auto transpose_each(const V& view) {
  const detail::Geometry<3> shape = detail::ViewAccess::geometry(view);
  return detail::ViewAccess::derive<typename detail::Reshaped<V, 3, LayoutStride>::type>(
      detail::ViewAccess::tracker(view), view.data(),
      detail::Geometry<3>{{shape.extent[0], shape.extent[2], shape.extent[1]},
                          {shape.stride[0], shape.stride[2], shape.stride[1]}});
}

/// C(k) = alpha A(k) B(k) + beta C(k) for each first index k, by the rules of `gemm`.
template <Output<3> C, BatchFor<C> A, BatchFor<C> B, SpaceFor<C> Space>
void gemm_batched(const Space& space, detail::ScalarFor<C> alpha, const A& a, const B& b,
                  detail::ScalarFor<C> beta, const C& c) {
  using T = typename C::value_type;
  const detail::Named all[] = {detail::named("A", detail::view_of(a)), detail::named("B", detail::view_of(b)),
                               detail::named("C", c)};
  detail::check_batched(all[0], all[1], all[2]);
  if (c.size() == 0) return;
  if (detail::is_recording())
    return detail::record_call(space, "gemm_batched", [=](std::string_view /*label*/) {
      blas::gemm_batched(space, alpha, a, b, beta, c);
    });
  const detail::ProfiledLaunch profiled(space, "gemm_batched");
  const detail::Batches batches{all[2].place.shape.extent[0], detail::batch_step_of(all[0]),
                                detail::batch_step_of(all[1]), detail::batch_step_of(all[2])};
  const auto first_a = detail::first_matrix_of<const T>(a);
  const auto first_b = detail::first_matrix_of<const T>(b);
  const auto first_c = detail::first_matrix_of<T>(c);
  constexpr bool interleaved = std::is_same_v<typename C::array_layout, LayoutLeft>;
  if (detail::run_small_batches<interleaved>(
          space, detail::make_small_products(T{alpha}, first_a, first_b, T{beta}, first_c, batches))) {
    return;
  }
  if constexpr (!interleaved) {
    detail::multiply_in_own_layouts<A, B, C>(space, "gemm_batched", T{alpha}, first_a, first_b, T{beta},
                                             first_c, batches);
  }
}

template <Output<3> C, BatchFor<C> A, BatchFor<C> B>
void gemm_batched(detail::ScalarFor<C> alpha, const A& a, const B& b, detail::ScalarFor<C> beta, const C& c) {
  blas::gemm_batched(typename C::execution_space{}, alpha, a, b, beta, c);
}

}  // namespace blas
}  // namespace WEFT_NAMESPACE
