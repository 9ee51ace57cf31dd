// A kernel that Fortran calls on its own arrays, with its own indices.
#include <cstdio>
#include <weft/core.hpp>

// u is u(0:m+1, 0:n+1), and out is out(m, n). No exception may cross into Fortran: an error returns 1.
extern "C" int laplacian(int m, int n, const double* u, double* out) try {
  using weft::HostSpace;
  using weft::LayoutLeft;
  const weft::DefaultExecutionSpace space;
  const auto in = weft::create_mirror_view_and_copy(
      space, weft::View<const double**, LayoutLeft, HostSpace>(u, m + 2, n + 2));
  const weft::OffsetView<double**, LayoutLeft, HostSpace> theirs(
      weft::View<double**, LayoutLeft, HostSpace>(out, m, n), {1, 1});
  const auto ours = weft::create_mirror_view(space, theirs);
  weft::parallel_for(
      "laplacian", weft::MDRangePolicy<weft::Rank<2, weft::Iterate::Left>>(ours.begins(), ours.ends()),
      WEFT_LAMBDA(int i, int j) {
        ours(i, j) = in(i - 1, j) + in(i + 1, j) + in(i, j - 1) + in(i, j + 1) - 4 * in(i, j);
      });
  weft::deep_copy(theirs, ours);
  return 0;
} catch (const weft::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
