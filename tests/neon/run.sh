#!/usr/bin/env bash
# run.sh ARM_ROOT BUILD: builds the tests of the CPU's kernels and decoders for ARM in BUILD, and runs them under qemu.
set -euo pipefail
arm_root=$1 build=$2

if ! command -v aarch64-linux-gnu-g++ >/dev/null || ! command -v qemu-aarch64 >/dev/null || [[ ! -d $arm_root ]]; then
  printf 'Skipped\n%s\n[  SKIPPED ]\n' "./dev test-full installs qemu, and a compiler and libraries for ARM"
  exit
fi

options=(-DARM_ROOT="$arm_root")
if command -v ccache >/dev/null; then options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
cmake -S "$(dirname "${BASH_SOURCE[0]}")" -B "$build" "${options[@]}"
cmake --build "$build" --parallel "$(nproc)"
# This processor has NEON and no SVE.
qemu-aarch64 -cpu neoverse-n1 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH="$arm_root/usr/lib/aarch64-linux-gnu" \
  "$build/neon_tests"
