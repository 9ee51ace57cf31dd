// A host-only file that holds, passes and copies views of the default memory space.
#include "mixed.hpp"

#ifdef __CUDACC__
#error "nvcc compiles a file that is marked WEFT_HOST_ONLY"
#endif

weft::View<double*> make_twos(weft::Index n) {
  weft::View<double*> x("x", n);
  const auto on_host = weft::create_mirror_view(x);
  for (weft::Index i = 0; i < n; ++i) on_host(i) = 1;
  weft::deep_copy(x, on_host);
  scale(x, 2);
  return x;
}

std::vector<double> download(const weft::View<double*>& x) {
  const auto on_host = weft::create_mirror_view_and_copy(weft::HostSpace{}, x);
  return {on_host.data(), on_host.data() + on_host.size()};
}
