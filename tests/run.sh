#!/usr/bin/env bash
# Installs what the tests need, builds them through a CMake preset and runs them.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source cmake/prerequisites.sh

usage="usage: tests/run.sh [--backend serial|openmp|cuda] [-D<CMake option>=<value>...]"
backend=openmp
options=()
while (($# > 0)); do
  case $1 in
    --backend=*) backend=${1#*=} ;;
    --backend) backend=${2-}; (($# > 1)) && shift ;;
    -D?*) options+=("$1") ;;
    -h | --help) echo "$usage"; exit ;;
    *) printf 'Unknown argument "%s".\n%s\n' "$1" "$usage" >&2; exit 2 ;;
  esac
  shift
done

weft_require_backend "$backend"
weft_require g++ cmake ninja-build catch2
weft_require git gfortran || echo "Going on without them: the package tests that need them will be skipped."

jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}
cmake --preset "$backend" "${options[@]}"
cmake --build --preset "$backend" --parallel "$jobs"
ctest --preset "$backend"
