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

# When the shim spoils its results, the path must fail. So they did not come from another library.
judge() {
  local report
  report=$("${@:2}" | run "$1")
  if ! grep -i 'passed the threshold' <<<"$report" || grep -qiE 'failed|fatal|\*\*\*' <<<"$report"; then
    head -n 100 <<<"$report"
    exit 1
  fi
  report=$("${@:2}" | WEFT_SABOTAGE=1 run "$1")
  grep -qE 'failed to pass|result +[0-9]+ is' <<<"$report" || { echo "${*:2} passed with spoilt results." >&2; exit 1; }
}

judge xlintst linear_input GE\ 11 T F 70
judge xlintst linear_input PO\ 9 T F 70
judge xlintst linear_input QR\ 8 T F 40
judge xlintst linear_input LS\ 6 F T 20
judge xeigtst symmetric_input
judge xeigtst singular_input
