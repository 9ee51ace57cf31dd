#!/usr/bin/env bash
# Runs one of the reference BLAS test programs on weft. They exit 0 whatever they find, so this reads what they print.
# usage: judge.sh <folder of the programs> <shim library> <s, d, c or z> <level>
set -euo pipefail
programs=$1 shim=$2 precision=$3 level=$4
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

case $precision$level in
  [sd]1) count=13 ;;
  [cz]1) count=10 ;;
  [sd]2) count=7 ;;
  [cz]2) count=8 ;;
  [sd]3) count=6 ;;
  [cz]3) count=9 ;;
esac

# The programs' own input, without the routines for banded and packed storage.
touch input
((level == 1)) || sed -E 's/^([SDCZ][GSHT][BP][A-Z0-9]+ +)T/\1F/' "$programs/${precision}blat$level.in" >input

run() {
  env "$@" LD_PRELOAD="$shim" "$programs/xblat$level$precision" <input >report 2>&1 || echo "FATAL: status $?" >>report
  ((level == 1)) || cat "${precision}blat$level.out" >>report
}

expect() {
  local found
  found=$(grep -cE -- "$2" report || true)
  ((found == $1)) && return
  head -n 200 report
  echo "Expected $1 lines with \"$2\", but there are $found." >&2
  exit 1
}

passed='PASSED THE COMPUTATIONAL TESTS' failed='FAILED ON CALL'
((level > 1)) || passed='- PASS -' failed='^ +FAIL$'

run
expect "$count" "$passed"
expect 0 'FAIL|FATAL|SUSPECT|\*\*\*'
((level == 1)) || expect "$count" 'PASSED THE TESTS OF ERROR-EXITS'
grep -E 'PASS|subprogram' report

# When the shim spoils its results, every routine must fail. So none of them came from another library.
run WEFT_SABOTAGE=1
expect 0 "$passed"
expect "$count" "$failed"
