# shellcheck shell=bash disable=SC2034 # The stages read these variables.
# The settings and helpers that CI's stages share.
out=$PWD/build/ci
tools=$out/tools
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
warnings=(-Wall -Wextra -Wpedantic -Wshadow -Werror)
nvcc_flags=(-std=c++20 -Iinclude -x cu --extended-lambda --expt-relaxed-constexpr --Werror=all-warnings)
clang=(clang-19 libomp-19-dev)
mpi=(libopenmpi-dev openmpi-bin)
benchmark_libraries=(libbenchmark-dev libopenblas-openmp-dev libeigen3-dev libcli11-dev nlohmann-json3-dev python3-matplotlib)
# A user's program with each kind of kernel.
features=tests/package/features/main.cpp
export CMAKE_BUILD_PARALLEL_LEVEL=$jobs CTEST_PARALLEL_LEVEL=$jobs CTEST_OUTPUT_ON_FAILURE=1
# Tests run side by side, so idle OpenMP threads must not spin.
export OMP_WAIT_POLICY=passive

fail() { echo "$*" >&2; exit 1; }

# Runs a command once per line of standard input, with that line as its last argument.
for_each() { xargs -d '\n' -n 1 -P "$jobs" "$@"; }

# The same, with the words of that line as its last arguments.
for_each_split() { xargs -L 1 -P "$jobs" "$@"; }

cuda_include() { nvcc --dryrun -x cu -c /dev/null 2>&1 | sed -nE 's/^#\$ INCLUDES="-I([^"]+)".*/\1/p'; }

# Configures $out/<name> from a preset. The third argument stands in for the flags of a Release build.
configure() {
  weft_require g++ cmake ninja-build catch2 libeigen3-dev libmpfr-dev gfortran python3-numpy
  cmake --preset "$2" -B "$out/$1" -DWEFT_WARNINGS_AS_ERRORS=ON -DCMAKE_CXX_FLAGS_RELEASE="$3" "${@:4}"
}

# Builds and runs some folders of tests in $out/<name>.
test_folders() {
  local build=$out/$1
  shift
  cmake --build "$build" --target "${@/#/test_}"
  ctest --test-dir "$build" --no-tests=error -R "^($(IFS='|' && echo "$*"))\$"
}

# Installs packages from conda-forge in $tools/<name>, unless they are there.
conda_require() {
  local prefix=$tools/$1
  [[ ! -e $prefix/installed ]] || return 0
  command -v micromamba >/dev/null || fail "This stage needs micromamba, to install: ${*:2}"
  echo "Installing with micromamba, in $prefix: ${*:2}"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "${@:2}"
  touch "$prefix/installed"
}

# Puts CMake 4 on PATH, and sets `recent` to the options for clang and Catch2 3. Debian 12 has neither version.
use_clang_and_recent_tools() {
  weft_require "${clang[@]}" libclang-rt-19-dev
  conda_require catch2-3 catch2=3 cmake=4
  PATH=$tools/catch2-3/bin:$PATH
  # That Catch2 needs the newer libstdc++ beside it, which only the loader finds.
  recent=(-DCMAKE_CXX_COMPILER=clang++-19 -DCatch2_DIR="$tools/catch2-3/lib/cmake/Catch2"
    -DCMAKE_EXE_LINKER_FLAGS="-Wl,--allow-shlib-undefined")
}
