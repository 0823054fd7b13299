#!/bin/bash
# Checks PARAC_SEED, PARAC_REPORT, PARAC_SIM_ARCH and what happens at exit. Usage: process.sh PROGRAM
set -eux
program=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset PARAC_SEED PARAC_SIM_ARCH

# The order of threads is repeatable, and follows the seed.
test "$("$program")" = "$("$program")"
test "$(PARAC_SEED=7 "$program")" = "$(PARAC_SEED=7 "$program")"
test "$(PARAC_SEED=7 "$program")" != "$(PARAC_SEED=8 "$program")"

PARAC_REPORT="$scratch/a report.json" "$program"
grep -F '"launches": 1,' "$scratch/a report.json"

# Blocks of 60 KiB fit three to an SM of an H100, two on an A100, and one on a T4.
test "$("$program" card)" = "227 KiB, clusters of 8, 396 blocks"
test "$(PARAC_SIM_ARCH=sm_80 "$program" card)" = "163 KiB, clusters of 1, 216 blocks"
test "$(PARAC_SIM_ARCH=sm_75 "$program" card)" = "64 KiB, clusters of 1, 40 blocks"
PARAC_SIM_ARCH=T4 "$program" card | grep -F "PARAC_SIM_ARCH is 'T4', not an architecture"

# A kernel's limits are known without symbols.
strip -o "$scratch/stripped" "$program"
"$scratch/stripped" refusals | grep -F 'exceeds __launch_bounds__(64)'
"$scratch/stripped" refusals | grep -F 'beside 16384 of __shared__ variables'

# Host code that touches device memory fails the next call, or is reported at exit.
fault='process.parac:5: error: host access to device memory: host code touches byte 8 of'
"$program" ask | grep -F "cudaErrorIllegalAddress: $fault"
"$program" ignore 2>&1 | grep -F "$fault"

# The program's own crash stays a segmentation fault.
status=0
(ulimit -c 0 && "$program" crash) || status=$?
test $status = 139
