# shellcheck shell=bash disable=SC2154 # common.sh sets the variables.
# The stages that try a sample of the tests on other compilers, libraries and warnings.

# Builds the sample at -O3 with the compiler $2 from $tools/$1, and runs it with that compiler's own libraries.
test_compiler() {
  local compiler=$tools/$1/bin/$2 libraries=-Wl,-rpath,$tools/$1/lib
  conda_require catch2-3 catch2=3 cmake=4
  configure "$1" openmp "-O3 -DNDEBUG" -DCMAKE_CXX_COMPILER="$compiler" -DCMAKE_EXE_LINKER_FLAGS="$libraries" \
    -DCatch2_DIR="$tools/catch2-3/lib/cmake/Catch2" -DWEFT_OPTIMIZE_ALL=ON -DWEFT_SLOW_TESTS=OFF -DWEFT_BUILD_EXAMPLES=OFF
  test_folders "$1" captures simd view team concurrency same_bits
  "$compiler" -std=c++20 -O2 -Iinclude -fopenmp "${warnings[@]}" "$libraries" "$features" -o "$out/$1/features"
  (cd "$out/$1" && ./features)
}

stage_new_gcc() {
  conda_require gcc-16 gxx_linux-64=16
  test_compiler gcc-16 x86_64-conda-linux-gnu-g++
}

stage_new_clang() {
  conda_require clang-23 clangxx=23 llvm-openmp=23
  test_compiler clang-23 clang++
}

stage_mpich() {
  conda_require mpich mpich=5
  # Over shared memory and loopback alone.
  export MPICH_CXX=g++ HYDRA_IFACE=lo UCX_TLS=self,sm FI_PROVIDER=tcp FI_TCP_IFACE=lo
  configure mpich openmp -O1 -DCMAKE_CXX_COMPILER=g++ -DWEFT_BUILD_MPI=ON -DWEFT_SLOW_TESTS=OFF \
    -DWEFT_BUILD_EXAMPLES=OFF -DMPI_CXX_COMPILER="$tools/mpich/bin/mpicxx" -DMPIEXEC_EXECUTABLE="$tools/mpich/bin/mpiexec"
  cmake --build "$out/mpich" --target tests/mpi/all
  ctest --test-dir "$out/mpich" --no-tests=error -R '^mpi/'
}

# With plain -I, weft's headers are no system headers, and a user's warning flags reach them.
stage_conversions() {
  weft_require g++ "${clang[@]}"
  local flags=(-std=c++20 -Iinclude "${warnings[@]}" -Wconversion -Wsign-conversion "$features")
  printf '%s\n' "g++ -fopenmp -o $out/features" "clang++-19 -fopenmp -fsyntax-only" \
    "g++ -DWEFT_BACKEND_CHECKED -fsyntax-only" | sed "s|\$| ${flags[*]}|" | for_each_split env
  (cd "$out" && ./features)
}
