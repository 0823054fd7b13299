#!/bin/bash
# no_gpu.sh BUILD_FOLDER OPS.cu: a program that nvcc built says so when it has no driver or no GPU.
set -euo pipefail
command -v nvcc > /dev/null || { echo "skipped: no nvcc"; exit 77; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
nvcc -I"$1/include" -I"$(dirname "$2")" "$(dirname "$0")/no_gpu.c" "$2" -L"$1/lib" -lparac \
  -o "$scratch/no_gpu"
CUDA_VISIBLE_DEVICES='' "$scratch/no_gpu"
