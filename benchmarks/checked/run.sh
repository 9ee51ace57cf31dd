#!/usr/bin/env bash
# Times one stencil on the checked back end and on serial, in turn, at 10^6 to 10^7 points.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
out=build/bench-checked
mkdir -p "$out"
for backend in SERIAL CHECKED; do
  "${CXX:-c++}" -std=c++20 -O3 -DNDEBUG -Iinclude "-DWEFT_BACKEND_$backend" benchmarks/checked/stencil.cpp -o "$out/$backend"
done

printf '%10s %12s %12s %8s %14s %14s\n' points 'serial, ms' 'checked, ms' times 'serial, MiB' 'checked, MiB'
for edge in 100 147 216; do
  read -r serial serial_memory expected < <("$out/SERIAL" "$edge")
  read -r checked checked_memory found < <("$out/CHECKED" "$edge")
  [[ $found == "$expected" ]] || { echo "The results differ: $found and $expected." >&2; exit 1; }
  printf '%10d %12s %12s %8.0f %14s %14s\n' $((edge ** 3)) "$serial" "$checked" \
    "$(awk "BEGIN { print $checked / $serial }")" "$serial_memory" "$checked_memory"
done
