// The vendor's dense solvers: cuSOLVER's, or the LAPACK of the selected library.
#include "support/vendor_solvers.hpp"

#include "support/vendor_calls.hpp"

#ifdef WEFT_BACKEND_CUDA
#include <cusolverDn.h>
#endif

namespace bench {

#ifdef WEFT_BACKEND_CUDA
template <class T>
std::function<void()> vendor_solver(Solver solver, int m, int n, T* a_data, RealOf<T>* values) {
  using Theirs = std::conditional_t<std::is_same_v<T, Complex>, cuDoubleComplex, T>;
#define ROUTINE(real, complex) by_type<T>(cusolverDnS##real, cusolverDnD##real, cusolverDnZ##complex)
  constexpr auto lower = CUBLAS_FILL_MODE_LOWER;
  constexpr auto with_vectors = CUSOLVER_EIG_MODE_VECTOR;
  auto* const handle = lasting<cusolverDnHandle_t, cusolverDnCreate>();
  auto* const a = reinterpret_cast<Theirs*>(a_data);
  int room = 0;
  require_zero(solver == Solver::lu ? ROUTINE(getrf_bufferSize, getrf_bufferSize)(handle, m, n, a, m, &room)
               : solver == Solver::cholesky
                   ? ROUTINE(potrf_bufferSize, potrf_bufferSize)(handle, lower, n, a, m, &room)
               : solver == Solver::qr ? ROUTINE(geqrf_bufferSize, geqrf_bufferSize)(handle, m, n, a, m, &room)
               : solver == Solver::eigh ? ROUTINE(syevd_bufferSize, heevd_bufferSize)(
                                              handle, with_vectors, lower, n, a, m, values, &room)
                                        : ROUTINE(gesvd_bufferSize, gesvd_bufferSize)(handle, m, n, &room));
  const weft::View<T*> workspace("work", room);
  const weft::View<T*> results("results", solver == Solver::svd ? (Index{m} + n) * n : n);
  const weft::View<int*> pivots("pivots", n);
  const weft::View<int> info("info");
  return [=] {
    auto* const work = reinterpret_cast<Theirs*>(workspace.data());
    auto* const out = reinterpret_cast<Theirs*>(results.data());
    require_zero(
        solver == Solver::lu ? ROUTINE(getrf, getrf)(handle, m, n, a, m, work, pivots.data(), info.data())
        : solver == Solver::cholesky ? ROUTINE(potrf, potrf)(handle, lower, n, a, m, work, room, info.data())
        : solver == Solver::qr       ? ROUTINE(geqrf, geqrf)(handle, m, n, a, m, out, work, room, info.data())
        : solver == Solver::eigh
            ? ROUTINE(syevd, heevd)(handle, with_vectors, lower, n, a, m, values, work, room, info.data())
            : ROUTINE(gesvd, gesvd)(handle, 'S', 'S', m, n, a, m, values, out, m, out + Index{m} * n, n, work,
                                    room, nullptr, info.data()));
  };
}

#else
namespace {

// Fortran takes every argument by address, and then the length of each string.
template <class T, class... Arguments>
void call_lapack(const char* real_name, const char* complex_name, Arguments*... arguments) {
  const std::string name =
      std::string(by_type<T>("s", "d", "z")) + by_type<T>(real_name, real_name, complex_name) + "_";
  auto* const routine =
      reinterpret_cast<void (*)(Arguments*..., int*, std::size_t, std::size_t)>(vendor_symbol(name.c_str()));
  if (routine == nullptr) throw std::runtime_error("The vendor's library has no " + name);
  int info = 0;
  routine(arguments..., &info, 1, 1);
  require_zero(info);
}

}  // namespace

template <class T>
std::function<void()> vendor_solver(Solver solver, int m, int n, T* a, RealOf<T>* values) {
  constexpr bool is_real = !std::is_same_v<T, Complex>;
  // More than any of the libraries asks for. Pages that it does not touch cost nothing.
  const bool has_vectors = solver == Solver::eigh || solver == Solver::svd;
  const int room =
      (has_vectors ? 8 * n * n + 2 * m * n : 0) + 512 * n + (solver == Solver::qr ? 128 * m : 0) + 4096;
  const int whole_room = 8 * n + 3;
  const weft::View<T*> work(weft::view_alloc("work", weft::WithoutInitializing), room);
  const weft::View<RealOf<T>*> reals(weft::view_alloc("reals", weft::WithoutInitializing),
                                     is_real ? 0 : room);
  const weft::View<T*> results("results", solver == Solver::svd ? (Index{m} + n) * n : n);
  const weft::View<int*> wholes("wholes", whole_room);
  return [=] {
    T* const out = results.data();
    if (solver == Solver::lu) return call_lapack<T>("getrf", "getrf", &m, &n, a, &m, wholes.data());
    if (solver == Solver::cholesky) return call_lapack<T>("potrf", "potrf", "L", &n, a, &m);
    if (solver == Solver::qr) return call_lapack<T>("geqrf", "geqrf", &m, &n, a, &m, out, work.data(), &room);
    const auto eigh = [&](auto*... more) {
      call_lapack<T>("syevd", "heevd", "V", "L", &n, a, &m, values, work.data(), &room, more...,
                     wholes.data(), &whole_room);
    };
    const auto svd = [&](auto*... more) {
      call_lapack<T>("gesdd", "gesdd", "S", &m, &n, a, &m, values, out, &m, out + Index{m} * n, &n,
                     work.data(), &room, more..., wholes.data());
    };
    if (solver == Solver::eigh) return is_real ? eigh() : eigh(reals.data(), &room);
    is_real ? svd() : svd(reals.data());
  };
}

#endif

template std::function<void()> vendor_solver(Solver, int, int, float*, float*);
template std::function<void()> vendor_solver(Solver, int, int, double*, double*);
template std::function<void()> vendor_solver(Solver, int, int, Complex*, double*);

}  // namespace bench
