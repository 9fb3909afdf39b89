#!/usr/bin/env bash
# Usage: check_assembly.sh INSTRUCTION PLUGINS_FOLDER COMPILER...
# Compiles and links every kernel for the compiler's one AMD target, and looks for the instruction.
# On RDNA3, where spilled registers show as scratch accesses, there must be none, and code that has
# the instruction must have 128-bit loads, from memory and from the block's shared memory.
set -euo pipefail
instruction=$1
folder=$2
shift 2

objdump=$("$1" -print-prog-name=llvm-objdump)
code=$(mktemp)
trap 'rm -f "$code"' EXIT

found=0
for source in "$folder"/{kernels,vae}/hip/*.hip; do
  "$@" --cuda-device-only --no-gpu-bundle-output -c "$source" -o "$code"
  assembly=$("$objdump" --disassemble "$code")
  found=$((found + $(grep -c "$instruction" <<<"$assembly" || true)))
  if [[ $instruction == v_wmma* ]] && grep -m 1 'scratch_store' <<<"$assembly"; then
    echo "$source spills registers"
    exit 1
  fi
  if [[ $instruction == v_wmma* && $assembly == *"$instruction"* ]] &&
    [[ $assembly != *global_load_b128* || $assembly != *ds_load_b128* ]]; then
    echo "$source has no wide loads"
    exit 1
  fi
done
echo "$instruction occurs $found times"
((found > 0))
