#!/usr/bin/env bash
# Runs LAPACK's test programs on weft, at a threshold of 30. They exit 0 whatever they find, so this reads what they print.
# usage: judge_lapack.sh <folder of the programs> <shim library> <s, d, c or z>
set -euo pipefail
programs=$1 shim=$2 precision=$3 letter=${3^^}
export OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1

# Prints the input of the linear tests: a path, whether to test its routines and its drivers, and the largest size.
linear_input() {
  printf '%s\n' title 5 "0 1 2 9 $4" 5 "0 1 2 9 $4" 2 '1 5' 1 20 1 1 50 30.0 "$2" "$3" F "$letter$1"
}

# The same for a path of the eigenvalue tests, which has only drivers that reach weft.
symmetric_input() { printf '%s\n' SEP: 6 '0 1 2 3 5 35' 1 10 2 1 30.0 F T F 1 'SEP 21'; }
singular_input() {
  printf '%s\n' SVD: 9 '0 1 1 2 3 10 16 35 30' '3 1 2 1 3 16 10 35 12' 1 20 2 1 2 30.0 F T F 1 'SVD 16'
}

# Prints the report of a program, given its input.
run() { LD_PRELOAD=$shim "$programs/$1$precision" 2>&1 | tr -d '\0' || echo "FATAL: status $?"; }

failed_tests() { { grep -oE '(test ?\(|result) *[0-9]+' || true; } | grep -oE '[0-9]+' | sort -u || true; }

# A path also tests the system's own routines, some of which need a threshold of 50. The tests that judge weft are
# those that fail, or fail differently, when the shim spoils its results.
# There must be some, and they must pass when it does not.
judge() {
  local report ours
  report=$("${@:2}" | run "$1")
  ours=$("${@:2}" | WEFT_SABOTAGE=1 run "$1" | { grep -vxF -- "$report" || true; } | failed_tests)
  [[ -n $ours ]] || { echo "${*:2} passed with spoilt results." >&2; exit 1; }
  if ! grep -E 'pass(ed)? the threshold' <<<"$report" || grep -qiE 'fatal|error|\*\*\*' <<<"$report" ||
    failed_tests <<<"$report" | grep -xF "$ours"; then
    head -n 100 <<<"$report"
    exit 1
  fi
  echo "Of those, these judge weft: ${ours//$'\n'/ }"
}

judge xlintst linear_input GE\ 11 T F 70
judge xlintst linear_input PO\ 9 T F 70
judge xlintst linear_input QR\ 8 T F 40
judge xlintst linear_input LS\ 6 F T 20
judge xeigtst symmetric_input
judge xeigtst singular_input
