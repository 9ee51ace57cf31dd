// The gmres of Kokkos Kernels, on weft's.
#pragma once

#include "KokkosKernels_Handle.hpp"
#include "KokkosSparse_Preconditioner.hpp"

namespace KokkosSparse::Experimental {

/// Solves A x = b from the guess in x, and leaves the outcome in the handle.
template <class Handle, weft_detail::AnyCrsMatrix A, weft::ViewOfRank<1> B, weft::ViewOfRank<1> X>
void gmres(Handle* handle, const A& a, const B& b, const X& x,
           std::type_identity_t<Preconditioner<A>>* preconditioner = nullptr) {
  using Own = typename Handle::GMRESHandleType;
  Own& own = weft_detail::required(handle->get_gmres_handle(), "gmres");
  const auto restart = static_cast<double>(own.get_m());
  const double most = restart * (static_cast<double>(own.get_max_restart()) + 1);
  weft::SolverOptions options{own.get_tol(), static_cast<int>(std::clamp(most, 0.0, 2e9)),
                              static_cast<int>(std::min(restart, 2e9))};
  if (own.get_verbose())
    options.progress = [](int iteration, double residual) {
      std::cout << "Iteration " << iteration << ": relative residual " << residual << '\n';
    };
  const auto matrix = weft_detail::weft_matrix(a);
  const weft::SolverReport report =
      preconditioner == nullptr ? weft::gmres(matrix, b, x, options)
                                : weft::gmres(matrix, b, x, options, [&](const auto& in, const auto& out) {
                                    preconditioner->apply(in, out);
                                  });
  own.set_stats(report.iterations, static_cast<typename Own::float_t>(report.residual),
                report.converged                               ? Own::Conv
                : report.status == weft::SolverStatus::stalled ? Own::LOA
                                                               : Own::NoConv);
}

}  // namespace KokkosSparse::Experimental
