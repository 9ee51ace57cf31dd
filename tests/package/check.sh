#!/usr/bin/env bash
# Runs one test of weft as a dependency, in a fresh folder outside the checkout. CMakeLists.txt sets the environment.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
checkout=$(cd "$here/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$here"/*/ "$work"
cd "$work"
export LC_ALL=C CMAKE_GENERATOR=Ninja CMAKE_EXPORT_COMPILE_COMMANDS=ON
unset CXXFLAGS CFLAGS FFLAGS CUDAFLAGS CMAKE_BUILD_TYPE

case $BACKEND in
  serial) space=Serial ;;
  openmp) space=OpenMP ;;
  cuda) space=Cuda ;;
  hip) space=Hip ;;
  sycl) space=Sycl ;;
  checked) space=Checked ;;
esac
# A GPU of another vendor, in Kokkos's spelling.
foreign_gpu=AMD_GFX90A
[[ $BACKEND != hip ]] || foreign_gpu=INTEL_PVC
# weft::weft's flags for C++ and CUDA, as a regular expression.
weft_flags='-fopenmp|-ffp-contract|--fmad|-march|-std=|--extended-lambda|-Xcompiler'

fail() { echo "FAILED: $*" >&2; exit 1; }
skip_without() { command -v "$1" >/dev/null || { echo "skipped, as $1 is not installed"; exit 77; }; }
configure() { "$CMAKE" -S "$1" -B build -DWEFT_BACKEND="$BACKEND" "${@:2}"; }
build() { "$CMAKE" --build build; }
expect() { grep -Eq -- "$1" <<<"$2" || fail "no match for '$1' in: $2"; }
refuse() { if [[ -z $2 ]] || grep -Eq -- "$1" <<<"$2"; then fail "expected text without '$1', but got: $2"; fi; }

# Prints the commands that compile a file; the argument is a regular expression for the end of its object's path.
command_for() { grep -E "\"command\":.*$1\.o\b" build/compile_commands.json || fail "nothing compiles $1"; }

# Runs a command that must fail and say something that matches $1, however its lines wrap.
expect_failure() {
  local output
  ! output=$("${@:2}" 2>&1) || fail "this succeeded: ${*:2}"
  expect "$1" "$(tr -s ' \n' ' ' <<<"$output")"
}

# Runs a program that must print the back end's execution space and the number $2.
expect_result() {
  local output status=0
  output=$(${RUN_WITH_GPU:+"$RUN_WITH_GPU"} "$1") || status=$?
  if ((status == 77)); then
    echo "$1 compiled and linked; its run was $output"
  elif ((status != 0)) || [[ $output != "$space $2" ]]; then
    fail "$1 printed '$output' and returned $status; expected '$space $2'"
  fi
}

copy_weft() { mkdir weft && cp -R "$checkout"/{CMakeLists.txt,LICENSE,cmake,include,examples,tests} weft; }

# Installs from a serial build, then deletes the sources and moves the install: neither may matter.
install_weft() {
  copy_weft
  "$CMAKE" -S weft -B weft/build -DWEFT_BACKEND=serial >/dev/null
  "$CMAKE" --install weft/build --prefix "$work/first" >/dev/null
  rm -rf weft
  mv first "moved prefix"
  export CMAKE_PREFIX_PATH="$work/moved prefix"
}

check_as_subproject() {
  configure simple -DENABLE_CUDA="${CUDACXX:+ON}" "$@"
  build
  expect_result build/app 499500
  [[ $(grep -c '"command":' build/compile_commands.json) == 1 ]] || fail "weft added programs of its own"
  refuse ' -W|=-W|-march' "$(command_for main.cpp | sed 's/ -Wno-pass-failed//')"
  "$CMAKE" --install build --prefix "$work/prefix"
  [[ ! -e prefix ]] || fail "weft installed itself with its parent"
}

case_kokkos_package() {
  install_weft
  expect_failure 'package configuration file provided by "Kokkos"' configure kokkos
  local root=-DKokkos_ROOT="$CMAKE_PREFIX_PATH/share/weft/kokkos" wanted output has_hip=FALSE
  [[ $BACKEND != hip ]] || has_hip=TRUE
  expect_failure 'compatible with requested version "6"' configure kokkos "$root" -DWANTED=6
  for wanted in 3.0=4.6.1 3.7...\<4=3.7.0 '4.2;EXACT=4.2.0' 5.1=5.1.0; do
    output=$(configure kokkos "$root" -DWANTED="${wanted%=*}")
    expect "version: ${wanted#*=}, devices: .*SERIAL, HIP: $has_hip" "$output"
  done
  expect 'WEFT_KOKKOS_VERSION=50100' "$(command_for main.cpp)"
  build
  expect_result build/app 499500
}

# The option that chooses this back end in Kokkos's spelling.
kokkos_option() {
  [[ $BACKEND != checked ]] || { echo -DWEFT_BACKEND=checked && return; }
  echo "-DKokkos_ENABLE_${BACKEND^^}=ON"
}

# A copy of the installed folder stands alone, and a link may lead to the install or to a checkout.
case_kokkos_subdirectory() {
  install_weft
  cp -R "$CMAKE_PREFIX_PATH/share/weft/kokkos" kokkos/copy
  ln -s "$CMAKE_PREFIX_PATH/share/weft/kokkos" kokkos/link
  ln -s "$checkout/cmake/kokkos" kokkos/checkout
  ln -s "$checkout" kokkos/Kokkos
  local bundled=("$CMAKE" -S kokkos -B build "$(kokkos_option)" -DKokkos_ENABLE_DEBUG_BOUNDS_CHECK=ON) folder output
  for folder in link checkout Kokkos copy; do
    [[ $folder != copy ]] || rm -rf "$CMAKE_PREFIX_PATH"
    output=$("${bundled[@]}" -DKOKKOS_SOURCE=$folder)
    expect "the back end is $BACKEND" "$output"
  done
  expect '-DWEFT_BOUNDS_CHECK' "$(command_for main.cpp)"
  build
  expect_result build/app 499500
  "${bundled[@]}" -DKokkos_ARCH_NATIVE=ON
  expect '-march=native' "$(command_for main.cpp)"
  expect_failure "Kokkos_ARCH_$foreign_gpu is on, but" "${bundled[@]}" "-DKokkos_ARCH_$foreign_gpu=ON"
  expect_failure 'Kokkos_ENABLE_HPX is on, but' "${bundled[@]}" -DKokkos_ENABLE_HPX=ON
  expect_failure 'Kokkos_ENABLE_CUDA is on, but WEFT_BACKEND is serial' \
    "${bundled[@]}" -DKokkos_ENABLE_{HPX,HIP,SYCL}=OFF -DKokkos_ENABLE_CUDA=ON -DWEFT_BACKEND=serial
}

case_kokkos_makefile() {
  skip_without make
  local make=(make -C kokkos KOKKOS_PATH="$checkout/cmake/kokkos") devices=(KOKKOS_DEVICES="\"$space\"")
  [[ $BACKEND != checked ]] || devices=(WEFT_BACKEND=checked)
  local architecture=${CUDAARCHS:+Hopper90}
  [[ $BACKEND != hip ]] || architecture=Vega90A
  "${make[@]}" "${devices[@]}" KOKKOS_ARCH="$architecture"
  expect_result kokkos/app 499500
  expect 'KOKKOS_ARCH_HOPPER90 -DKOKKOS_ARCH_HOPPER ' "$("${make[@]}" -nB KOKKOS_DEVICES=Cuda KOKKOS_ARCH=Hopper90)"
  expect 'KOKKOS_ARCH_INTEL_PVC -DKOKKOS_ARCH_INTEL_GPU ' "$("${make[@]}" -nB KOKKOS_DEVICES=SYCL KOKKOS_ARCH=Intel_PVC)"
  expect_failure "KOKKOS_DEVICES is HPX, but" "${make[@]}" KOKKOS_DEVICES=HPX
  expect_failure "KOKKOS_ARCH has VEGA90A" "${make[@]}" KOKKOS_ARCH=Vega90A
}

case_find_package() {
  install_weft
  configure simple
  build
  expect_result build/app 499500
}

case_add_subdirectory() {
  copy_weft
  check_as_subproject -DWEFT_FOLDER="$work/weft"
}

case_fetch_content() {
  skip_without git
  unset "${!GIT_@}"
  export GIT_CONFIG_GLOBAL=/dev/null
  copy_weft
  git -C weft init -q -b main
  git -C weft add .
  git -C weft -c user.name=weft -c user.email= commit -q -m "Copy the checkout"
  check_as_subproject -DWEFT_URL="file://$work/weft"
}

case_mixed_project() {
  install_weft
  configure mixed -DCMAKE_BUILD_TYPE=Debug -DWEFT_STRICT_FP=ON "$@"
  build
  expect_result build/app 5150
  build/bystander
  expect '-fwrapv' "$(command_for main.cpp)"
}

case_mixed_project_with_fortran() {
  skip_without gfortran
  case_mixed_project -DWITH_FORTRAN=ON
  refuse "$weft_flags" "$(command_for total.f90)"
}

case_options() {
  install_weft
  configure options -G "Ninja Multi-Config"
  expect "-DWEFT_BACKEND_${BACKEND^^} " "$(command_for Release/kernel.cpp)"
  expect '-DWEFT_BOUNDS_CHECK' "$(command_for Debug/kernel.cpp)"
  refuse 'WEFT_BOUNDS_CHECK|WEFT_STRICT_FP|-ffp-contract|-march' "$(command_for Release/kernel.cpp)"
  [[ $BACKEND != serial ]] || refuse '-fopenmp' "$(command_for kernel.cpp)"
  [[ $BACKEND != openmp ]] || expect '-fopenmp' "$(command_for kernel.cpp)"

  configure options -DWEFT_BOUNDS_CHECK=OFF
  refuse 'WEFT_BOUNDS_CHECK' "$(command_for Debug/kernel.cpp)"

  configure options -DWEFT_BOUNDS_CHECK=ON -DWEFT_STRICT_FP=ON -DWEFT_NATIVE=ON
  local flag
  for flag in -DWEFT_BOUNDS_CHECK -DWEFT_STRICT_FP -ffp-contract=off -march=native ${CUDACXX:+--fmad=false}; do
    expect "$flag" "$(command_for Release/kernel.cpp)"
  done
  refuse "$weft_flags" "$(command_for plain.c)"

  [[ $BACKEND == openmp ]] || return 0
  expect 'back end is openmp' "$("$CMAKE" -S options -B default)"
  expect 'back end is serial' "$("$CMAKE" -S options -B bare -DCMAKE_DISABLE_FIND_PACKAGE_OpenMP=ON)"
  expect_failure 'has no OpenMP' "$CMAKE" -S options -B bare -DWEFT_BACKEND=openmp
}

case_bad_backend() {
  install_weft
  expect_failure 'WEFT_BACKEND is "gpu", but must be one of: serial, openmp, cuda, hip, sycl, checked' \
    configure simple -DWEFT_BACKEND=gpu
}

case_two_backends() {
  local compile=("$CXX" -std=c++20 -I"$checkout/include" -c) other=(-DWEFT_BACKEND_OPENMP -fopenmp)
  if [[ $BACKEND == cuda ]]; then
    compile=("$CUDACXX" -std=c++20 -I"$checkout/include" -c)
    other=(-DWEFT_BACKEND_CUDA -x cu --extended-lambda --expt-relaxed-constexpr)
  elif ! "$CXX" -fopenmp -E -x c++ -include omp.h /dev/null >/dev/null 2>&1; then
    echo "skipped, as this compiler has only one back end"
    exit 77
  fi
  "${compile[@]}" -DWEFT_BACKEND_SERIAL two_backends/caller.cpp -o caller.o
  "${compile[@]}" -DWEFT_BACKEND_SERIAL two_backends/callee.cpp -o same.o
  "${compile[@]}" "${other[@]}" two_backends/callee.cpp -o other.o
  "${compile[0]}" caller.o same.o -o same
  ./same
  expect_failure 'undefined.*is_empty' "${compile[0]}" caller.o other.o -o other
}

compile_as_hip() {
  # shellcheck disable=SC2086 # HIPFLAGS holds several words.
  "$CXX" -std=c++20 -I"$checkout/include" -x hip --offload-arch=gfx942 -D__AMDGCN_WAVEFRONT_SIZE=64 $HIPFLAGS "$@" \
    simple/main.cpp -lamdhip64 -o app
}

case_without_cmake() {
  ln -s "$checkout/include" include
  case $BACKEND in
    serial) "$CXX" -std=c++20 -Iinclude simple/main.cpp -o app ;;
    checked) "$CXX" -std=c++20 -Iinclude -DWEFT_BACKEND_CHECKED simple/main.cpp -o app ;;
    openmp) "$CXX" -std=c++20 -Iinclude -fopenmp simple/main.cpp -o app ;;
    cuda) "$CUDACXX" -std=c++20 -Iinclude -x cu --extended-lambda --expt-relaxed-constexpr simple/main.cpp -o app ;;
    hip) compile_as_hip -DWEFT_BACKEND_HIP ;;
    sycl) "$CXX" -std=c++20 -Iinclude -DWEFT_BACKEND_SYCL -fsycl -fp-model=precise simple/main.cpp -o app ;;
  esac
  expect_result ./app 499500
}

case_cuda_not_enabled() {
  copy_weft
  expect_failure 'target "app".*simple/CMakeLists.txt: enable_language\(CUDA\)' \
    configure simple -DWEFT_FOLDER="$work/weft"
}

case_cuda_architectures() {
  install_weft
  unset CUDAARCHS
  configure simple -DENABLE_CUDA=ON
  if "$RUN_WITH_GPU" "$(type -P true)"; then
    skip_without nvidia-smi
    local present
    present=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader | tr -d . | paste -sd '|')
    expect "sm_($present)" "$(command_for main.cpp)"
  else
    expect 'sm_80.*sm_90a' "$(command_for main.cpp)"
    refuse 'sm_[5-7][0-9]' "$(command_for main.cpp)"
  fi

  # 75 is also nvcc 13's default, which weft replaces unless the user asked for it.
  rm -rf build
  configure simple -DENABLE_CUDA=ON -DCMAKE_CUDA_ARCHITECTURES=75
  expect 'sm_75' "$(command_for main.cpp)"
  refuse 'sm_[89]0' "$(command_for main.cpp)"
  rm -rf build
  CUDAARCHS=86 configure simple
  configure simple
  expect 'sm_86' "$(command_for main.cpp)"
  refuse 'sm_[89]0' "$(command_for main.cpp)"
}

case_hip_architectures() {
  install_weft
  configure simple -DCMAKE_HIP_ARCHITECTURES=gfx1100
  expect 'WARP_LANES=32 .*--offload-arch=gfx1100' "$(command_for main.cpp)"
  expect_failure 'both 64 and 32 lanes' configure simple -DCMAKE_HIP_ARCHITECTURES='gfx90a;gfx1100'
  expect_failure 'cannot compile a HIP kernel' configure simple -DCMAKE_HIP_ARCHITECTURES=gfx999
  rm -rf build
  expect_failure 'needs ROCm.s amdclang' configure simple -DCMAKE_CXX_COMPILER=g++
  rm -rf build
  "$CMAKE" -S kokkos -B build -DKOKKOS_SOURCE="$checkout/cmake/kokkos" -DKokkos_ENABLE_HIP=ON -DKokkos_ARCH_AMD_GFX942=ON \
    -DKokkos_ENABLE_HIP_RELOCATABLE_DEVICE_CODE=ON
  expect 'KOKKOS_ARCH_AMD_GFX942 .*--offload-arch=gfx942 .*-fgpu-rdc' "$(command_for main.cpp)"
  build
  expect_result build/app 499500
}

# A file in CMake's HIP language is compiled with the options that a C++ file gets.
case_hip_language() {
  export HIPCXX=$CXX
  mkdir probe && echo 'cmake_minimum_required(VERSION 3.25)
project(probe HIP)' >probe/CMakeLists.txt
  "$CMAKE" -S probe -B probe/build -DCMAKE_HIP_ARCHITECTURES=gfx90a || { echo "skipped, as CMake cannot enable HIP"; exit 77; }
  install_weft
  configure simple -DMAIN_IS_HIP=ON -DCMAKE_HIP_ARCHITECTURES=gfx90a -DWEFT_STRICT_FP=ON -DWEFT_NATIVE=ON \
    -DCMAKE_HIP_FLAGS="$HIPFLAGS -fgpu-rdc"
  expect '-ffp-contract=off .*-march=native .*-Wno-pass-failed .*-x hip' "$(command_for main.cpp)"
  build
  expect_result build/app 499500
}

# Kokkos's variables and macros describe the build, though ROCm's own settings chose its GPUs and flags.
case_hip_kokkos_names() {
  local root=-DKokkos_ROOT="$checkout/cmake/kokkos"
  expect 'GPUs: gfx90a:xnack-;gfx942, MI300: ON, and relocatable: TRUE' \
    "$(configure kokkos "$root" -DGPU_TARGETS='gfx90a:xnack-;gfx942' -DCMAKE_HIP_FLAGS="$HIPFLAGS -fgpu-rdc")"
  "$CMAKE" --build build --target CMakeFiles/app.dir/macros.cpp.o
  rm -rf build
  expect 'GPUs: gfx1100, MI300: , and relocatable: FALSE' "$(configure kokkos "$root" -DKokkos_ARCH_NAVI1100=ON)"
  "$CMAKE" --build build --target CMakeFiles/app.dir/macros.cpp.o
  expect_failure 'Kokkos_ARCH_HOPPER90 is on, but WEFT_BACKEND is hip' configure kokkos -DKokkos_ARCH_HOPPER90=ON
}

case_hip_without_gpu() {
  install_weft
  configure simple
  build
  expect_failure 'HIP failed to find a GPU: no usable GPU' env HIP_VISIBLE_DEVICES=-1 build/app
}

case_hip_makefile() {
  skip_without make
  local make=(make -C kokkos KOKKOS_PATH="$checkout/cmake/kokkos" KOKKOS_DEVICES=HIP)
  expect_failure 'must name a GPU' "${make[@]}"
  expect_failure 'both 64 and 32 lanes' "${make[@]}" KOKKOS_ARCH=AMD_GFX90A,AMD_GFX1100
  expect 'DWEFT_HAS_OPENMP' "$("${make[@]}" -n KOKKOS_ARCH=AMD_GFX942 KOKKOS_DEVICES=HIP,OpenMP)"
  expect 'offload-arch=gfx1100 .*-fgpu-rdc .*WARP_LANES=32' "$("${make[@]}" KOKKOS_ARCH=AMD_GFX1100 KOKKOS_HIP_OPTIONS=rdc)"
  expect_result kokkos/app 499500
}

# A program that has kernels of its own may keep weft's on the CPU. Only the macro moves them.
case_hip_file_on_cpu() {
  compile_as_hip
  RUN_WITH_GPU='' space=Serial expect_result ./app 499500
  "$CXX" -fopenmp -E -x c++ -include omp.h /dev/null >/dev/null 2>&1 || return 0
  compile_as_hip -fopenmp
  RUN_WITH_GPU='' space=OpenMP expect_result ./app 499500
}

case_sycl_file_on_cpu() {
  "$CXX" -std=c++20 -I"$checkout/include" -fsycl simple/main.cpp -o app
  space=Serial expect_result ./app 499500
}

case_sycl_without_device() {
  case_without_cmake
  expect_failure 'SYCL failed to start a device: no usable device' env ONEAPI_DEVICE_SELECTOR='!*:*' ./app
}

case_sycl_options() {
  install_weft
  expect_failure 'WEFT_SYCL_SUB_GROUP_SIZE is "8", but must be' configure simple -DWEFT_SYCL_SUB_GROUP_SIZE=8
  configure simple -DWEFT_SYCL_SUB_GROUP_SIZE=16
  expect 'SUB_GROUP_SIZE=16 .*-fsycl' "$(command_for main.cpp)"
  rm -rf build
  expect_failure "needs Intel's icpx" configure simple -DCMAKE_CXX_COMPILER=g++
}

case_sycl_kokkos_options() {
  configure kokkos -DKokkos_ROOT="$checkout/cmake/kokkos" -DKokkos_ENABLE_SYCL_RELOCATABLE_DEVICE_CODE=ON \
    -DKokkos_ARCH_INTEL_PVC=ON -DCMAKE_CXX_FLAGS=-O1
  expect 'KOKKOS_ARCH_INTEL_GPU .*TERM_IN_LIBRARY' "$(command_for main.cpp)"
  build
  expect_result build/app 499500
  expect_failure 'Kokkos_ARCH_HOPPER90 is on, but WEFT_BACKEND is sycl' configure kokkos -DKokkos_ARCH_HOPPER90=ON
}

case_same_names() {
  install_weft
  configure same_names
  build
  expect_result build/app 2211
}

case_host_only_launch() {
  install_weft
  configure simple -DHOST_ONLY=ON
  refuse 'nvcc|-xhip' "$(command_for main.cpp)"
  expect_failure 'static assertion failed.*: weft: a host-only file cannot launch' build
}

case_host_calls() {
  install_weft
  configure host_calls -DWEFT_HOST_CALLS_AS_ERRORS=ON
  local message='calling a __host__ function'
  expect_failure "error: $message\\(\"[^\"]*twice" "$CMAKE" --build build --target from_lambda
  expect_failure "error: $message\\(\"[^\"]*Total::join" "$CMAKE" --build build --target from_weft
  configure host_calls -DWEFT_HOST_CALLS_AS_ERRORS=OFF
  local output
  output=$("$CMAKE" --build build --target from_lambda 2>&1)
  expect "warning.*$message" "$output"
}

# Linking weft::mpi is enough to bring MPI in, and a project that does not link it never looks for MPI.
case_mpi() {
  install_weft
  configure simple
  refuse MPI_CXX "$(<build/CMakeCache.txt)"
  rm -rf build
  configure with_mpi
  build
  expect 'libmpi' "$(ldd build/app)"
  expect_failure 'component mpi needs MPI' configure with_mpi -DCOMPONENT=mpi -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON
}

# Asking for a component or linking it brings its library in. Nothing else looks for that.
case_components() {
  install_weft
  configure simple
  refuse 'WEFT_(FFTW|HDF5|DLPACK)' "$(<build/CMakeCache.txt)"
  rm -rf build
  local hidden=(-DCMAKE_FIND_ROOT_PATH="$work/nothing" -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY -DENABLE_CUDA="${CUDACXX:+ON}")
  expect_failure 'fft needs FFTW .* no fftw3.h.*hdf5 needs HDF5 .*dlpack needs dlpack/dlpack.h.*no component "ftt"' \
    configure with_components "${hidden[@]}" -DWANTED='COMPONENTS;fft;hdf5;dlpack;ftt'
  expect_failure 'found: 0.*"app" links weft::fft, but the component fft needs FFTW' \
    configure with_components -DWANTED='OPTIONAL_COMPONENTS;fft'
  expect 'found: 1' "$(configure with_components -DCMAKE_FIND_ROOT_PATH= -DWANTED='COMPONENTS;fft;hdf5;dlpack' 2>&1)"
  build
  expect_result build/app 6
  rm -rf build
  configure with_components -DWEFT_FOLDER="$checkout" -DENABLE_CUDA="${CUDACXX:+ON}"
  expect 'libfftw3f.*libhdf5' "$(grep LINK_LIBRARIES build/build.ninja)"
}

"case_$1"
