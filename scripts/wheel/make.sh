#!/usr/bin/env bash
# Usage: make.sh WORK_FOLDER OUTPUT_FOLDER
# Builds a manylinux_2_28 wheel that holds every library that it needs. WORK_FOLDER/toolchain must have the
# packages of toolchain.txt, as after `./dev wheel`. A second build in the same folder is quick.
set -euo pipefail

work=$(realpath -m "$1")
output=$(realpath -m "$2")
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

toolchain=$work/toolchain
target=$(uname -m)-conda-linux-gnu
# Nothing of the caller's own build settings or Python may reach the wheel.
unset CFLAGS CXXFLAGS CPPFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH CMAKE_ARGS CMAKE_PREFIX_PATH PKG_CONFIG_PATH PYTHONPATH
export PATH=$toolchain/bin:$PATH PYTHONNOUSERSITE=1 CC=$target-gcc CXX=$target-g++
export LDFLAGS=-Wl,-rpath-link,$toolchain/lib PKG_CONFIG_LIBDIR=$toolchain/lib/pkgconfig:$toolchain/share/pkgconfig

rm -rf "$work/stages"
mkdir -p "$work/stages"
python -m pip wheel . --quiet --disable-pip-version-check --no-deps --no-build-isolation --wheel-dir "$work/stages/plain" \
  -C "build-dir=$work/cmake" -C "cmake.define.CMAKE_PREFIX_PATH=$toolchain" -C 'cmake.define.CMAKE_IGNORE_PREFIX_PATH=/;/usr' \
  -C cmake.define.CMAKE_CXX_COMPILER_LAUNCHER=ccache
python -m wheel unpack "$work"/stages/plain/*.whl --dest "$work/stages/unpacked" >/dev/null
python -B scripts/wheel/carry.py "$toolchain" "$work"/stages/unpacked/*/decodebench/_prefix
python -m wheel pack "$work"/stages/unpacked/* --dest-dir "$work/stages" >/dev/null
# With every library in place, this only checks the wheel against the standard, and gives it the tag.
auditwheel repair --plat "manylinux_2_28_$(uname -m)" --only-plat --wheel-dir "$work/stages/tagged" "$work"/stages/*.whl 2>"$work/stages/log" ||
  { cat "$work/stages/log" >&2 && false; }
mkdir -p "$output"
rm -f "$output"/decodebench-*.whl
mv "$work"/stages/tagged/*.whl "$output"
echo "The wheel is" "$output"/decodebench-*.whl >&2
