#!/bin/bash
# Prints library_names.inc: the global names that an exported C function cannot have. They are the
# symbols of the C library, and whatever the headers of a generated file declare otherwise.
# Needs nvcc and glibc.
set -euo pipefail
export LC_ALL=C
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

printf '#include <%s>\n' atomic cooperative_groups.h cuda_bf16.h cuda_fp16.h dlpack/dlpack.h math.h \
  stdio.h > headers.cu
nvcc -E -Xcompiler -dM headers.cu | awk '{ print $2 }' > macros
sed 's/(.*//' macros | sort -u > macro_names
nvcc -E headers.cu | grep -v '^#' | grep -oE '\b[A-Za-z]\w*' | sort -u | comm -23 - macro_names |
  grep -vE '^cuda[A-Z]' > candidates

# Line N of the probe declares candidate N, so the lines with errors are the names that are taken.
{
  cat headers.cu
  echo '#line 1 "probe"'
  sed 's/.*/extern "C" void* &(char, char, char*);/' candidates
} > probe.cu
nvcc -c -Xcudafe --error_limit=100000 probe.cu > errors 2>&1 || true

echo '// Written by library_names.sh.'
{
  sed -nE 's/^probe\(([0-9]+)\): error.*/\1p/p' errors | sed -n -f - candidates
  sed -n 's/^\([a-z].*\)(.*/\1/p' macros
  for library in libc.so.6 libm.so.6; do
    nm -D --defined-only "$(cc -print-file-name=$library)" | sed -n 's/.* \([a-z].*\)@@.*/\1/p'
  done
  printf '%s\n' _exit _tolower _toupper main parac std
} | sort -u | xargs | fold -s -w 96 | sed 's/ *$//; s/.*/" & "/'
