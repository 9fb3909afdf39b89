#!/usr/bin/env bash
# Usage: make-gpu-bundle.sh BUILD_FOLDER BUNDLE_FOLDER
# Gathers what the GPU check needs into one folder that runs wherever there is a GPU driver.
set -euo pipefail
build=$(realpath "$1")
bundle=$(realpath -m "$2")
cd "$(dirname "${BASH_SOURCE[0]}")/.."

shopt -s nullglob
devices=("$build"/lib/decodebench/plugins/lib{[h]ip,[v]ulkan}.so)
if ((${#devices[@]} == 0)); then
  echo "This build has neither a hip nor a vulkan device. See docs/gpu.md and docs/vulkan.md." >&2
  exit 1
fi
rm -rf "$bundle"
mkdir -p "$bundle/lib/carried"

# The CPU decoders stay behind: oneDNN alone is 40 MB.
(cd "$build" && cp --parents -t "$bundle" bin/decodebench lib/decodebench/decodebench-worker \
  lib/decodebench/plugins/lib{calibration,cpu,conv2d,resize_grad,vae,*hip,*vulkan}.so \
  tests/fixtures/libtoy.so tests/*/{hip,vulkan}_tests tests/hip/gpu/*.so tests/vulkan/lib[g]iven_operands.so)
(cd "$build" && cp -rL --parents -t "$bundle" lib/decodebench/{libworker.so,python,plugins/vae_decode-pytorch.py})
cp --parents -t "$bundle" configs/*.yaml tests/golden/*.safetensors tests/python/package/{known,on_gpu}.py
cp scripts/gpu-check.sh "$bundle/check"

# Every library that these load, but for the C and C++ runtimes and the GPU's own.
find "$bundle" -type f \( -name '*.so' -o -name 'decodebench*' -o -name '*_tests' \) -print0 |
  while IFS= read -r -d '' program; do
    strip --strip-unneeded "$program"
    ldd "$program"
  done |
  awk '$1 ~ /^lib(absl|boost|fmt|gomp|png|re2|sqlite3|xxhash|yaml-cpp|z\.|gtest|gmock)/ { print $3 }' | sort -u |
  xargs -r -d '\n' cp -L -t "$bundle/lib/carried"

megabytes=$(du -s --block-size=1MB "$bundle" | cut -f1)
echo "The bundle is $bundle ($megabytes MB)." >&2
if ((megabytes >= 50)); then
  echo "That is over the limit of 50 MB." >&2
  exit 1
fi
