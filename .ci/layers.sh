#!/usr/bin/env bash
# Checks that each layer includes only those before it, that back-end code stays in its folders, and that
# no routine forks on the back end.
set -euo pipefail
layers=(base backend simd view parallel core small graph kernels vectorized tile blas random algorithms containers interop array linalg io
  sparse cccl sort study mpi fft hdf5 dlpack python weft)
declare -A rank
for i in "${!layers[@]}"; do rank[${layers[i]}]=$i; done
status=0
complain() { echo "$*" >&2; status=1; }

# include/weft/tile/policy.hpp and include/weft/tile.hpp are both in the layer "tile". simd.hpp also has the loops.
layer_of() {
  local name=${1#include/weft/}
  [[ $name != simd.hpp ]] || name=vectorized
  echo "${name%%[/.]*}"
}

while read -r header; do
  layer=$(layer_of "$header")
  if [[ ! -v rank[$layer] ]]; then
    complain "$header: \"$layer\" is not in the list of layers in $0"
    continue
  fi
  while read -r name; do
    included=include/$name
    [[ -f $included ]] || included=$(realpath -m --relative-to=. "${header%/*}/$name")
    [[ -f $included ]] || continue
    other=$(layer_of "$included")
    if ((${rank[$other]:-${#layers[@]}} > ${rank[$layer]})); then
      complain "$header: includes $name, but the layer $other comes after $layer"
    fi
  done < <(sed -nE 's/^\s*#\s*include\s*[<"]([^>"]+)[>"].*/\1/p' "$header")
done < <(find include/weft -type f)

# The default stages compile only some back ends, so a header that has moved would go unnoticed in the others' files.
while IFS=: read -r file name; do
  [[ -f include/$name ]] || complain "$file: includes $name, which does not exist"
done < <(grep -rE '^#include [<"]weft/' include benchmarks examples tests | sed -E 's/#include .([^>"]+).*/\1/')

backend_code='\b(WEFT_BACKEND_\w+|__CUDA_ARCH\w*|__CUDACC\w*|__NVCC__|__HIP\w*|hip[A-Z]\w+|__SYCL\w*|sycl::|_OPENMP|omp_[a-z_]+\(|(__)?asm(__)?\b'
backend_code+='|__(device|global|host|shared)__|__syncthreads|(thread|block)Idx|cuda[A-Z]\w+'
backend_code+='|_mm[0-9]*_\w+|__m(128|256|512)|__builtin_ia32|v\w+q_f(32|64)|__AVX|__ARM_NEON)'
backend_code+='|(pragma\s+|_Pragma\(")omp|intrin\.h|arm_neon\.h|<omp\.h>|<cuda'
while read -r file; do
  while read -r line; do
    complain "$file:$line: back-end code belongs in base/, backend/, simd/ or a back end's folder of kernels/"
  done < <(sed 's://.*::' "$file" | grep -nE "$backend_code")
done < <(find include examples -type f ! -name CMakeLists.txt |
  grep -vE '^include/weft/(base/|backend/|simd/instruction_sets|kernels/(cpu/|gpu/atoms/|[a-z_]+\.hpp))' |
  grep -vE '^include/kokkos_compat/(Kokkos_Macros|weft_kokkos/spaces).hpp')

fork='\b(on_host|simulates_device|HostExecutionSpace|WEFT_IF_(HOST|DEVICE)|WEFT_DETAIL_(NVCC|ON_SIDE)|(Cpu|Gpu|Checked)Kernels)\b'
fork+='|weft/(backend|kernels)/(host|serial|openmp|cpu|gpu|cuda|cuda_hip|hip|sycl|checked)/'
while read -r line; do
  complain "$line: a routine reaches what differs between back ends only through Kernels<Space>"
done < <(grep -rnE "$fork" include/weft/{blas,linalg,sparse,array,sort,random,algorithms,fft}{,.hpp})

exit "$status"
