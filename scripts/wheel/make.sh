#!/usr/bin/env bash
# Usage: make-wheel.sh WORK_FOLDER OUTPUT_FOLDER
# Builds a wheel that holds every library that it needs. A second build in the same folder is quick.
set -euo pipefail

work=$(realpath -m "$1")
output=$(realpath -m "$2")
cd "$(dirname "${BASH_SOURCE[0]}")/.."

if [[ ! -x $work/tools/bin/auditwheel ]]; then
  python3 -m venv "$work/tools"
  "$work/tools/bin/pip" install --quiet --disable-pip-version-check auditwheel patchelf scikit-build-core
fi
PATH=$work/tools/bin:$PATH
rm -rf "$work/plain"
pip wheel . --quiet --disable-pip-version-check --no-deps --no-build-isolation --wheel-dir "$work/plain" \
  --config-settings "build-dir=$work/cmake" --config-settings cmake.define.DECODEBENCH_CARRY=--rasteriser-only
auditwheel repair "$work"/plain/*.whl --wheel-dir "$output"
