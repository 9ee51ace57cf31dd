// Prints its execution space and the sum of 0 to 999, knowing only Kokkos.
#include <Kokkos_Core.hpp>

#ifdef TERM_IN_LIBRARY
#include "term.hpp"
#else
namespace {
KOKKOS_INLINE_FUNCTION long term(int i) { return i; }
}  // namespace
#endif

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard guard(argc, argv);
#ifdef WEFT_STATIC_CONCURRENCY
  if (Kokkos::DefaultHostExecutionSpace::concurrency() != Kokkos::num_threads()) return 1;
#endif
  long total = 0;
  Kokkos::parallel_reduce(1000, KOKKOS_LAMBDA(int i, long& sum) { sum += term(i); }, total);
  Kokkos::printf("%s %ld\n", Kokkos::DefaultExecutionSpace::name(), total);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
