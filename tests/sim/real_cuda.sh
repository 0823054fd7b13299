#!/bin/bash
# The simulator's correct kernels, and hardware.cuh with them, are CUDA that nvcc accepts too.
# Usage: real_cuda.sh SOURCE_DIR
set -eu
command -v nvcc || exit 77
for arch in sm_75 sm_90; do
  nvcc -arch=$arch -Werror all-warnings -cubin -o /dev/null -I"$1" -I"$1/runtime/include" \
    "$1/tests/sim/working.cu"
done

# What resources_test.cpp expects of the simulator is true of nvcc's code.
usage=$(nvcc -arch=sm_90 -cubin -o /dev/null -Xptxas -v -I"$1" "$1/tests/sim/greedy.cu" 2>&1)
used() {
  grep -A3 "entry function '_Z[0-9]*$1P" <<<"$usage" | grep -oP "\d+(?= $2)"
}
set -x
test "$(used declare_40_kib 'bytes smem')" -eq 40960
test "$(used call_for_40_kib 'bytes smem')" -eq 40960
test "$(used choose_40_kib 'bytes smem')" -eq 40960
test -z "$(used rule_out_40_kib 'bytes smem')"
test "$(used hold_16 registers)" -le 64
test "$(used hold_80 registers)" -gt 64
test "$(used hold_80 registers)" -le 128
test "$(used hold_80_within_bounds registers)" -le 64

ptx=$(mktemp)
trap 'rm "$ptx"' EXIT
nvcc -arch=sm_90 -ptx -o "$ptx" -I"$1" "$1/tests/sim/greedy.cu"
bounds=$(grep -oP '\.max(ntid|clusterrank) \K\d+' "$ptx" | sort -n | xargs)
test "$bounds" = "2 64 96 160 224 1024 1024"
