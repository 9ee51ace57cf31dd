#!/usr/bin/env bash
# Checks a whole MPI program from outside: programs.sh guard|heat|conjugate_gradients|petsc <program>
set -euo pipefail
program=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() { echo "FAILED: $*" >&2; exit 1; }
on() { timeout 60 "${MPIEXEC:-mpirun}" -n "$1" "$program" "${@:2}"; }

# The output on 1, 2, 3 and 4 ranks must have the MD5 digest $1, which is that of one core.
expect_same_output() {
  local ranks
  for ranks in 1 2 3 4; do
    on "$ranks" "${@:2}" >output
    [[ $(md5sum <output) == "$1 "* ]] || fail "on $ranks ranks, the digest is $(md5sum <output): $(<output)"
    [[ ! -e saved.npy ]] || mv saved.npy "$ranks.npy"
  done
}

check_guard() {
  local caught status
  for caught in "" caught; do
    status=0
    on 3 $caught >output 2>&1 || status=$?
    ((status == 1)) || fail "the job ended with status $status: $(<output)"
    grep -q 'rank 1 ends the job: .*on rank 1: it went wrong' output || fail "the cause is missing: $(<output)"
  done
}

check_heat() {
  expect_same_output f30ad84100760d479dfe065034dffd4d 17 20 - saved.npy
  on 4 17 12 - half.npy
  on 3 17 8 half.npy restarted.npy
  local file
  for file in {2,3,4,restarted}.npy; do cmp 1.npy "$file"; done
}

check_conjugate_gradients() { expect_same_output 157e45ac79fb3ffdbea9a7045b2f0c14; }

# The program compares PETSc's solution with the exact one, so it must fail if PETSc stops early.
check_petsc() {
  local ranks
  for ranks in 1 2 3 4; do on "$ranks"; done
  if on 2 -ksp_rtol 0.1 >output 2>&1; then fail "a rough solution passed: $(<output)"; fi
}

"check_$1"
