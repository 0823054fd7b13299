#!/bin/bash
# The simulator's correct kernels, and hardware.cuh with them, are CUDA that nvcc accepts too.
# Usage: real_cuda.sh SOURCE_DIR
set -eu
command -v nvcc || exit 77
for arch in sm_75 sm_90; do
  nvcc -arch=$arch -Werror all-warnings -cubin -o /dev/null -I"$1" -I"$1/runtime/include" \
    "$1/tests/sim/working.cu"
done
