#!/usr/bin/env bash
# Installs what the benchmarks need, builds them through a CMake preset and runs them.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source cmake/prerequisites.sh

usage="usage: benchmarks/run.sh [--backend serial|openmp|cuda] [-D<CMake option>=<value>...] [section...]"
weft_read_arguments "$@"
[[ $backend != checked ]] || weft_refuse_argument "--backend checked"
packages=(g++ cmake ninja-build libbenchmark-dev libcli11-dev nlohmann-json3-dev python3-matplotlib)
[[ $backend == cuda ]] || packages+=(libopenblas-openmp-dev)
weft_require "${packages[@]}"

# These would hold OpenBLAS to older kernels than the processor's best.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
export OMP_PROC_BIND=${OMP_PROC_BIND:-spread}
out=build/bench-$backend

# weft-study has the sections "study", its quick set, and "layout". weft_benchmarks has the others.
study='' sections=()
((${#words[@]} > 0)) || study=quick
for word in "${words[@]}"; do
  case $word in
    study) study=quick ;;
    layout) study=${study:-layout} ;;
    all) study=quick sections+=(all) ;;
    *) sections+=("$word") ;;
  esac
done
program=''
((${#words[@]} > 0)) || program=weft_main_benchmarks
((${#sections[@]} == 0)) || program=weft_benchmarks

cmake --preset "bench-$backend" --log-level=WARNING "${options[@]}"
cmake --build --preset "bench-$backend" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}" \
  --target ${study:+weft-study} ${program:+"$program"}

[[ -z $study ]] || "$out/benchmarks/weft-study" "$study" --output "$out/study"
if [[ -n $program ]]; then
  (cd "$out" && "benchmarks/$program" "${sections[@]}")
  echo "The ratios are also in $out/results.json."
  [[ -z $study ]] || echo "The study's report is $out/study.html."
fi
[[ $backend != openmp ]] || ((${#words[@]} > 0)) || benchmarks/compile_time/run.sh
