#!/usr/bin/env bash
# Checks that each layer includes only those before it, and that back-end code stays in its folders.
set -euo pipefail
layers=(base backend simd view parallel core kernels tile blas random containers interop array linalg sparse io cccl sort study mpi weft)
declare -A rank
for i in "${!layers[@]}"; do rank[${layers[i]}]=$i; done
status=0
complain() { echo "$*" >&2; status=1; }

# include/weft/tile/host/pack.hpp and include/weft/tile.hpp are both in the layer "tile".
layer_of() {
  local name=${1#include/weft/}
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

backend_code='\b(WEFT_BACKEND_\w+|__CUDA_ARCH\w*|__CUDACC\w*|__NVCC__|_OPENMP|omp_[a-z_]+\(|(__)?asm(__)?\b'
backend_code+='|__(device|global|host|shared)__|__syncthreads|(thread|block)Idx|cuda[A-Z]\w+'
backend_code+='|_mm[0-9]*_\w+|__m(128|256|512)|__builtin_ia32|v\w+q_f(32|64)|__AVX|__ARM_NEON)'
backend_code+='|(pragma\s+|_Pragma\(")omp|intrin\.h|arm_neon\.h|<omp\.h>|<cuda'
while read -r file; do
  while read -r line; do
    complain "$file:$line: back-end code belongs in base/, backend/, tile/host/ or tile/cuda/"
  done < <(sed 's://.*::' "$file" | grep -nE "$backend_code")
done < <(find include examples -type f ! -name CMakeLists.txt |
  grep -vE '^include/(weft/(base|backend|simd|kernels/(cpu|gpu|checked)|tile/(host|cuda))/|kokkos_compat/(Kokkos_Macros|weft_kokkos/spaces).hpp)')

exit "$status"
