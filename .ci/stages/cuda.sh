# shellcheck shell=bash disable=SC2154 # common.sh sets the variables.
# The stages that compile with nvcc. They need no GPU.

# Each kind of kernel, for the H100 and for the oldest GPU of this nvcc, which take different paths.
stage_cuda() {
  weft_require g++ cmake ninja-build
  weft_require_backend cuda
  # Nothing here runs on a GPU, so device code is not optimised either.
  printf '%s\n' "-gencode=arch=compute_90a,code=sm_90a -o $out/features-sm_90a" "-arch=sm_75 --cubin -o $out/features-sm_75.cubin" |
    for_each_split nvcc "${nvcc_flags[@]}" --Ofast-compile=max -Xcompiler=-fopenmp,-Wall,-Wextra,-Werror "$features"
  configure cuda-package cuda -O0 -DCMAKE_CXX_COMPILER=g++ -DCMAKE_CUDA_ARCHITECTURES=90-real -DWEFT_BUILD_EXAMPLES=OFF
  cmake --build "$out/cuda-package" --target run_with_gpu
  ctest --test-dir "$out/cuda-package" --no-tests=error -R '^(package/(find_package|host_calls|kokkos_subdirectory)|compile_errors/.*)$'
}

# Compiles one program as a CUDA file and as a host-only file, with the headers in $1, and compares its functions.
compare_file_kinds() {
  local program=tests/package/file_kinds/main.cpp work=$out/file_kinds flags folders
  read -ra folders < <(mpicxx --showme:incdirs)
  flags=("-I$1" "-I$1/kokkos_compat" "${folders[@]/#/-I}" "${component_includes[@]}")
  g++ -std=c++20 "${flags[@]}" -DWEFT_BACKEND_CUDA -isystem "$(cuda_include)" -g1 -S "$program" -o "$work/host.s" &&
    nvcc "${flags[@]}" "${nvcc_flags[@]}" -arch=sm_90 --Ofast-compile=max --cuda "$program" -o "$work/cuda.ii" &&
    g++ -std=c++20 -w -S "$work/cuda.ii" -o "$work/cuda.s" &&
    python3 .ci/file_kinds.py "$work/cuda.s" "$work/host.s" "$1"
}

# A function whose code depends on the kind of file has a symbol for each kind.
stage_file_kinds() {
  weft_require g++ python3 "${mpi[@]}"
  weft_require_backend cuda
  use_components
  local planted=$out/file_kinds/include output fault
  rm -rf "$out/file_kinds"
  mkdir -p "$out/file_kinds"
  compare_file_kinds include

  cp -r include "$planted"
  sed -i '/namespace WEFT_DETAIL_FILE_KIND/d' "$planted/weft/interop.hpp"
  sed -i 's/WEFT_DETAIL_PER_FILE_KIND//' "$planted/weft/containers/hash_map.hpp"
  echo 'void unused(const auto& view) { weft::deep_copy(view, view); }' >"$planted/weft/planted.hpp"
  ! output=$(compare_file_kinds "$planted") || fail "The planted faults were not found."
  for fault in 'needs .*::to_vector<' 'needs .*HashMap<.*::clear\(' 'planted.hpp:1: '; do
    grep -qE "$fault" <<<"$output" || fail "No report matches \"$fault\": $output"
  done
}

# Everything compiles and links for sm_90, and the tile kernels for the cards that take other paths.
stage_cuda_suite() {
  weft_require_backend cuda
  weft_require "${benchmark_libraries[@]}" "${mpi[@]}" git gfortran
  local options=(-DCMAKE_CXX_COMPILER=g++ '-DCMAKE_CUDA_FLAGS_RELEASE=-O0 --Ofast-compile=max')
  configure cuda cuda -O0 "${options[@]}" -DCMAKE_CUDA_ARCHITECTURES=90a-real -DWEFT_BUILD_BENCHMARKS=ON \
    -DWEFT_SLOW_TESTS=OFF -DWEFT_BUILD_MPI=ON -DWEFT_UNITY_BUILD=ON
  cmake --build "$out/cuda"
  ctest --test-dir "$out/cuda" --no-tests=error
  configure cuda-older cuda -O0 "${options[@]}" -DCMAKE_CUDA_ARCHITECTURES='75-real;80-real'
  cmake --build "$out/cuda-older" --target test_tile tests/CMakeFiles/test_blas.dir/blas/gemm_complex_double.cpp.o
}

# The oldest nvcc that weft supports, also with no -arch, which means sm_52. The one before it is refused by name.
stage_old_nvcc() {
  local runtime=(cuda-cudart-dev cuda-cudart-static cuda-cccl gxx_linux-64=12) output
  conda_require nvcc-12.2 cuda-nvcc=12.2 cuda-version=12.2 "${runtime[@]}"
  conda_require nvcc-12.1 cuda-nvcc=12.1 cuda-version=12.1 "${runtime[@]}"
  configure old_nvcc cuda -O0 -DCMAKE_CXX_COMPILER=g++ -DCMAKE_CUDA_COMPILER="$tools/nvcc-12.2/bin/nvcc" \
    -DCMAKE_CUDA_FLAGS_RELEASE=-O0 -DCMAKE_CUDA_ARCHITECTURES=90-real -DWEFT_UNITY_BUILD=ON -DWEFT_BUILD_EXAMPLES=OFF
  cmake --build "$out/old_nvcc" --target test_simd test_team test_tile
  printf '%s\n' "-o $out/old_nvcc/features" "-arch=sm_90 -o $out/old_nvcc/features-sm_90" |
    for_each_split "$tools/nvcc-12.2/bin/nvcc" -ccbin g++ "${nvcc_flags[@]}" "$features"

  local older=$tools/nvcc-12.1/bin/nvcc
  ! output=$("$older" -ccbin g++ "${nvcc_flags[@]}" -c tests/package/simple/main.cpp -o /dev/null 2>&1) ||
    fail "nvcc 12.1 was accepted."
  grep -q 'error.*needs nvcc 12.2 or later' <<<"$output" || fail "nvcc 12.1 failed for another reason: $output"
  ! output=$(cmake --fresh -B "$out/older_nvcc" -DWEFT_BACKEND=cuda -DCMAKE_CUDA_COMPILER="$older" 2>&1) ||
    fail "CMake accepted nvcc 12.1."
  grep -q 'needs nvcc 12.2 or later' <<<"$output" || fail "CMake failed for another reason: $output"
}
