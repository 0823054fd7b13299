#!/bin/bash
# nvcc has nothing to say of generated code, however odd the program.
source "$(dirname "$0")/nvcc.sh"

"$build/bin/paracc" "$here/oddities.parac" -o "$scratch/odd.cu" 2> "$scratch/log" ||
  { cat "$scratch/log"; exit 1; }
build_quietly -gencode arch=compute_75,code=sm_75 -gencode arch=compute_90,code=sm_90 "$scratch/odd.cu"
build_quietly -arch=sm_75 "$here/../runtime/atomics_test.cu"

# Its header is strict C, even after headers that have macros named like the parameters.
"$build/bin/paracc" "$here/../programs/codegen/names.parac" -o "$scratch/names.cu"
cc -std=c99 -Wall -Wextra -Wpedantic -Werror -fsyntax-only -I"$build/include" -include complex.h \
  -include errno.h -x c "$scratch/names.h"
