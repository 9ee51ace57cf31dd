#!/usr/bin/env bash
# Times the compiler on a first program, with weft and in plain OpenMP: the best of five turns each.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

declare -A best
for _ in 1 2 3 4 5; do
  for name in with_weft with_openmp; do
    start=$(date +%s%N)
    "${CXX:-c++}" -std=c++20 -O3 -fopenmp -I../../include -c $name.cpp -o "$out/$name.o"
    spent=$((($(date +%s%N) - start) / 1000000))
    ((spent >= ${best[$name]:-spent + 1})) || best[$name]=$spent
  done
done
for name in with_weft with_openmp; do
  "${CXX:-c++}" -fopenmp "$out/$name.o" -o "$out/$name"
  "$out/$name"
done
awk -v ours="${best[with_weft]}" -v plain="${best[with_openmp]}" 'BEGIN {
  printf "\nCompiling a first program: %d ms with weft/core.hpp, %d ms in plain OpenMP, %.2f times as long\n", ours, plain, ours / plain
}'
