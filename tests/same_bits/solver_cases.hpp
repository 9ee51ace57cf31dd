// The dense solvers under WEFT_STRICT_FP, on every machine against one core.
#pragma once

#include "linalg/kinds.hpp"
#include "support/instruction_sets.hpp"

namespace test {

template <class Space, class T>
std::vector<Dense<T>> factors_on(const Space& space, const Dense<T>& general, const Dense<T>& definite,
                                 bool left) {
  const auto placed = [&](const Dense<T>& a) {
    const weft::View<T**, weft::LayoutStride, typename Space::memory_space> view(
        "a", weft::LayoutStride(a.rows, left ? 1 : a.columns, a.columns, left ? a.rows : 1));
    weft::deep_copy(
        view, weft::View<const T**, weft::LayoutRight, weft::HostSpace>(a.values.data(), a.rows, a.columns));
    return view;
  };
  const auto b = weft::subview(placed(general), weft::ALL, weft::pair(0, 5));
  const auto lu = weft::lu_in_place(space, placed(general));
  const auto cholesky = weft::cholesky_in_place(space, placed(definite));
  const auto qr = weft::qr_in_place(space, placed(general));
  const auto corner = weft::subview(placed(definite), weft::pair(0, 70), weft::pair(0, 70));
  const auto singular = weft::svd(space, weft::subview(placed(general), weft::ALL, weft::pair(0, 50)));
  const auto read = [&](const auto& view) {
    space.fence();
    return dense_of(view);
  };
  return {read(lu.factors()),      read(lu.solve(b)), read(cholesky.l()),
          read(cholesky.solve(b)), read(qr.r()),      read(qr.solve(b)),
          read(singular.u),        read(singular.vh), read(weft::eigh(space, corner).vectors)};
}

template <class T>
void check_same_factors() {
  std::mt19937 random(1);
  const auto general = random_matrix<T>(300, 300, random);
  auto definite = general;
  for (weft::Index i = 0; i < 300; ++i) definite(i, i) = 40;
  const auto expected = factors_on(weft::Serial{}, general, definite, true);
  int threads = 4;
  for_each_instruction_set([&] {
#ifdef WEFT_BACKEND_OPENMP
    const weft::OpenMP space(threads);
#else
    const weft::DefaultExecutionSpace space;
#endif
    const auto found = factors_on(space, general, definite, --threads % 2 == 0);
    for (std::size_t k = 0; k < found.size(); ++k) {
      CAPTURE(k, threads);
      CHECK(found[k].same_bits(expected[k]));
    }
  });
}

}  // namespace test
