# What the nvcc_*.sh tests share. Their one argument is the build folder.
set -euo pipefail
command -v nvcc > /dev/null || { echo "skipped: no nvcc"; exit 77; }
build=$1
here=$(dirname "$0")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Anything that nvcc prints is a failure.
build_quietly() {
  nvcc -c -I"$build/include" -Xcompiler -Wall,-Wextra,-O2 "$@" -o "$scratch/out.o" \
    > "$scratch/log" 2>&1 && [ ! -s "$scratch/log" ] || { head -n 60 "$scratch/log"; return 1; }
}
