#!/bin/bash
# Every macro that a generated file sees is also a legal name, of a variable and of a function.
source "$(dirname "$0")/nvcc.sh"

printf '#include <parac/%s.cuh>\n' generated half > "$scratch/headers.cu"
nvcc -E -Xcompiler -dM -I"$build/include" "$scratch/headers.cu" |
  awk '$2 !~ /^(__|_Bool$|parac_)/ { print $2 }' | sort -u > "$scratch/macros"
{
  sed -n 's/^\(\w*\)(.*/int \1(int v) { return v + 1; }/p' "$scratch/macros"
  echo 'kernel macros(inout int y[N]) { for (i in N) { int v = y[i];'
  sed -n 's/^\(\w*\)(.*/v = \1(v);/p; s/^\w*$/{ int & = v * v; v = & + i; }/p' "$scratch/macros"
  echo 'y[i] = v; } }'
} > "$scratch/macros.parac"
"$build/bin/paracc" "$scratch/macros.parac" -o "$scratch/macros.cu"
build_quietly "$scratch/macros.cu"
