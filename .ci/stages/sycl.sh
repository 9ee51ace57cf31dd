# shellcheck shell=bash disable=SC2154 # common.sh sets the variables.
# The stages that run SYCL kernels on this processor, through Intel's OpenCL driver.

# The driver compiles each kernel at its first launch, which takes most of these stages' time.
use_sycl() {
  conda_require sycl dpcpp_linux-64=2025.3 intel-opencl-rt=2025.3 gxx_linux-64=14
  export PATH=$PATH:$tools/sycl/bin LD_LIBRARY_PATH=$tools/sycl/lib CXX=icpx
  sycl_options=(-DCMAKE_CXX_COMPILER=icpx -DWEFT_SYCL_KEEP_LOOPS=ON -DWEFT_SLOW_TESTS=OFF)
}

# The tests and examples, with sub-groups of 32.
stage_sycl() {
  use_sycl
  use_components
  weft_require "${mpi[@]}"
  configure sycl sycl "-O1 -DNDEBUG" "${sycl_options[@]}" "${component_options[@]}" -DWEFT_BUILD_MPI=ON
  cmake --build "$out/sycl"
  ctest --test-dir "$out/sycl" --no-tests=error --timeout 7200
}

# What depends on the width, at the other two; and the report for the owner of a GPU.
stage_sycl_widths() {
  use_sycl
  local width
  for width in 16 64; do
    configure "sycl-$width" sycl "-O1 -DNDEBUG" "${sycl_options[@]}" -DWEFT_SYCL_SUB_GROUP_SIZE="$width"
    test_folders "sycl-$width" parallel team tile kernels same_bits
  done
  tests/report.sh --backend sycl "${sycl_options[@]}" -DCMAKE_CXX_FLAGS_RELEASE="-O1 -DNDEBUG" --quick bounds
  tar tzf build/weft-report-sycl.tar.gz | grep -q results.json || fail "The report has no results of the benchmarks."
}
