# shellcheck shell=bash disable=SC2154 # common.sh sets the variables.
# The stages that build and run programs with Debian's compilers.

# The programs and files of each release still work.
stage_released() {
  weft_require g++ cmake ninja-build libeigen3-dev gfortran python3-matplotlib "${mpi[@]}"
  cmake -S tests/released -B "$out/released" -G Ninja -DCMAKE_CXX_COMPILER=g++ -DWEFT_BACKEND=openmp
  cmake --build "$out/released"
  ctest --test-dir "$out/released" --no-tests=error
}

# What a user runs: g++, OpenMP, Release, and Debian's Catch2 and CMake.
stage_gcc() {
  weft_require git gfortran libeigen3-dev python3-numpy libblas-test liblapack-test
  CXX=g++ tests/run.sh --backend openmp -DWEFT_WARNINGS_AS_ERRORS=ON
}

# Loops and reductions as GCC builds them for Intel's AVX-512, on whatever vectors this processor has.
stage_wide() {
  configure wide openmp -O3 -DCMAKE_CXX_COMPILER=g++ -DWEFT_NATIVE=ON -DCMAKE_CXX_FLAGS=-DWEFT_DETAIL_WIDE_LOOPS
  test_folders wide same_bits
}

# The CMake package with CMake 4, clang and the checked back end.
stage_package() {
  weft_require git
  use_clang_and_recent_tools
  configure package checked -O0 "${recent[@]}" -DCMAKE_DISABLE_FIND_PACKAGE_OpenMP=ON
  ctest --test-dir "$out/package" --no-tests=error -L package
}

stage_neon() {
  weft_require g++-aarch64-linux-gnu qemu-user
  configure neon serial -O1 --toolchain "$PWD/.ci/aarch64.cmake"
  test_folders neon simd tile blas same_bits
}

# Over shared memory and loopback, on threads and on the simulated GPU.
stage_mpi() {
  weft_require "${mpi[@]}"
  local backend
  for backend in openmp checked; do
    configure "mpi-$backend" openmp -O1 -DCMAKE_CXX_COMPILER=g++ -DWEFT_BACKEND="$backend" -DWEFT_BUILD_MPI=ON \
      -DWEFT_SLOW_TESTS="$([[ $backend == openmp ]] && echo ON || echo OFF)"
    cmake --build "$out/mpi-$backend" --target tests/mpi/all examples/mpi/all
    ctest --test-dir "$out/mpi-$backend" --no-tests=error -R '^mpi/'
  done
  ctest --test-dir "$out/mpi-openmp" --no-tests=error -R '^package/mpi$'
}

stage_petsc() {
  weft_require "${mpi[@]}" pkg-config libpetsc-real-dev
  local backend
  for backend in openmp checked; do
    configure "petsc-$backend" openmp -O0 -DCMAKE_CXX_COMPILER=g++ -DWEFT_BACKEND="$backend" -DWEFT_BUILD_MPI=ON \
      -DWEFT_BUILD_PETSC_EXAMPLE=ON
    cmake --build "$out/petsc-$backend" --target example_mpi_petsc
    ctest --test-dir "$out/petsc-$backend" --no-tests=error -R '^mpi/petsc$'
  done
}

stage_benchmarks() {
  weft_require "${benchmark_libraries[@]}" "${mpi[@]}" valgrind
  configure benchmarks bench-openmp -O0 -DCMAKE_CXX_COMPILER=g++ -DWEFT_BUILD_TESTS=ON -DWEFT_BUILD_MPI=ON
  cmake --build "$out/benchmarks" --target benchmarks/all
  ctest --test-dir "$out/benchmarks" --no-tests=error -R '^weft(-study|_sweep)/'
}
