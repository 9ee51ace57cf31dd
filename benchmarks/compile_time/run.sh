#!/usr/bin/env bash
# Times the compiler on a first program, with weft and in plain OpenMP: the round of nine whose ratio is the median.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

for _ in {1..9}; do
  for name in with_weft with_openmp; do
    start=$(date +%s%N)
    "${CXX:-c++}" -std=c++20 -O3 -fopenmp -I../../include -c $name.cpp -o "$out/$name.o"
    printf '%d ' $((($(date +%s%N) - start) / 1000000))
  done
  echo
done >"$out/rounds"
for name in with_weft with_openmp; do
  "${CXX:-c++}" -fopenmp "$out/$name.o" -o "$out/$name"
  "$out/$name"
done
export LC_ALL=C
awk '{ print $1 / $2, $1, $2 }' "$out/rounds" | sort -g | awk 'NR == 5 {
  printf "\nCompiling a first program: %d ms with weft/core.hpp, %d ms in plain OpenMP, %.2f times as long\n", $2, $3, $1
}'
