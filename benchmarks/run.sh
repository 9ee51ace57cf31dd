#!/usr/bin/env bash
# Installs what the benchmarks need, builds them through a CMake preset and runs them.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source cmake/prerequisites.sh

usage="usage: benchmarks/run.sh [--backend serial|openmp|cuda] [-D<CMake option>=<value>...] [section...]"
weft_read_arguments "$@"
packages=(g++ cmake ninja-build libbenchmark-dev)
[[ $backend == cuda ]] || packages+=(libopenblas-openmp-dev)
weft_require "${packages[@]}"

cmake --preset "bench-$backend" --log-level=WARNING "${options[@]}"
cmake --build --preset "bench-$backend" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}"

# These would hold OpenBLAS to older kernels than the processor's best.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
export OMP_PROC_BIND=${OMP_PROC_BIND:-spread}
(cd "build/bench-$backend" && benchmarks/weft_benchmarks "${words[@]}")
echo "The ratios are also in build/bench-$backend/results.json."
[[ $backend != openmp ]] || ((${#words[@]} > 0)) || benchmarks/compile_time/run.sh
