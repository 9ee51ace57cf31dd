# shellcheck shell=bash disable=SC2154 # common.sh sets the variables.
# The stages in which Clang compiles kernels, for AMD's GPUs and for NVIDIA's. They need no GPU.

# Debian has HIP's headers and runtime, but its device libraries are too old for this Clang.
use_hip() {
  weft_require clang-22 clang-tools-22 lld-22 libamdhip64-dev python3
  conda_require rocm --no-deps rocm-device-libs=6.4
  export HIP_DEVICE_LIB_PATH=$tools/rocm/lib/amdgcn/bitcode
}

# Compiles a file for the GPU $1, whose wavefronts have $2 lanes.
compile_for_amd() {
  clang++-22 -std=c++20 -Iinclude -DWEFT_BACKEND_HIP -x hip --offload-arch="$1" -DWEFT_HIP_WARP_LANES="$2" \
    -D__AMDGCN_WAVEFRONT_SIZE="$2" -O3 -DNDEBUG "${warnings[@]}" -Wno-pass-failed "${@:3}"
}

check_amd_assembly() {
  compile_for_amd "$1" 64 --cuda-device-only -S -Wno-unused-command-line-argument tests/package/assembly/kernels.cpp \
    -o "$out/hip/$1.s" "${@:2}" && python3 .ci/hip_assembly.py "$out/hip/$1.s"
}

# Debian's CMake does not find Debian's HIP, so ctest skips this case.
check_hip_language() {
  weft_require libclang-rt-14-dev
  conda_require cmake-4 cmake=4
  CMAKE=$tools/cmake-4/bin/cmake AMDDeviceLibs_DIR=$tools/rocm CXX=clang++-22 BACKEND=hip \
    HIPFLAGS=-D__AMDGCN_WAVEFRONT_SIZE=64 RUN_WITH_GPU=$out/hip/run_with_gpu tests/package/check.sh hip_language
}

# The tests and examples compile and link for MI200 and MI300, and each kind of kernel for RDNA 3.
stage_hip() {
  use_hip
  use_components
  weft_require "${mpi[@]}" libbenchmark-dev
  # Neither Debian nor conda-forge has hipFFT.
  configure hip hip "-O1 -DNDEBUG" -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_HIP_ARCHITECTURES='gfx90a;gfx942' \
    "${component_options[@]}" -DWEFT_BUILD_FFT=OFF -DWEFT_BUILD_MPI=ON -DWEFT_BUILD_BENCHMARKS=ON
  check_amd_assembly gfx90a
  check_amd_assembly gfx942
  local output fault
  ! output=$(check_amd_assembly gfx90a -DWEFT_STRICT_FP -munsafe-fp-atomics 2>&1) || fail "The planted faults were not found."
  for fault in 'doubles: lacks v_mfma' 'floats: lacks v_mfma' 'doubles: spills' 'sum: has atomic_add'; do
    grep -q "$fault" <<<"$output" || fail "No report matches \"$fault\": $output"
  done
  compile_for_amd gfx1100 32 -c "$features" -o /dev/null
  cmake --build "$out/hip"
  ctest --test-dir "$out/hip" --no-tests=error
  check_hip_language
}

# Each kind of kernel and a sample of the tests, with a CUDA Toolkit that this Clang knows.
stage_clang_cuda() {
  weft_require clang-22 clang-tools-22
  conda_require cuda-12.8 cuda-version=12.8 cuda-nvcc-tools cuda-nvcc-dev_linux-64 cuda-nvvm-impl cuda-cudart-dev \
    cuda-cudart-static cuda-cccl cuda-nvtx-dev libcurand-dev
  # Clang and CMake expect the folders of NVIDIA's own installer.
  local toolkit=$tools/cuda-12.8/targets/x86_64-linux
  ln -sf ../../../bin/{ptxas,fatbinary,nvlink} "$toolkit/bin"
  clang++-22 -std=c++20 -Iinclude -x cuda --cuda-path="$toolkit" --offload-arch=sm_75 -O1 "${warnings[@]}" \
    -Wno-pass-failed -c "$features" -o /dev/null
  configure clang_cuda cuda -O1 -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_CUDA_COMPILER=clang++-22 \
    -DCUDAToolkit_ROOT="$toolkit" -DCMAKE_CUDA_FLAGS_RELEASE=-O1 -DCMAKE_CUDA_ARCHITECTURES=90-real -DWEFT_UNITY_BUILD=ON \
    -DWEFT_BUILD_EXAMPLES=OFF
  test_folders clang_cuda parallel team tile concurrency
}
