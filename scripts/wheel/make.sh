#!/usr/bin/env bash
# Usage: make.sh WORK_FOLDER OUTPUT_FOLDER
# Builds a manylinux_2_28 wheel that holds every library that it needs. WORK_FOLDER must have the compilers that
# `./dev wheel` installs there. A second build in the same folder is quick.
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

# The wheel has the kernels of both vendors. Their host code is compiled against the toolchain's headers.
cuda=$work/cuda/targets/x86_64-linux
gpu_settings=()
for setting in GPU=both AMD_TARGETS=gfx1100,gfx1151,gfx1201 "HIP_COMPILER=$work/clang/bin/clang++-19" \
  "HIP_INCLUDE_DIR=$PWD/build/hip7/include" "HIP_DEVICE_LIBS=$PWD/build/rocm/lib/amdgcn/bitcode" \
  "AMD_FLAGS=--target=$target;--gcc-toolchain=$toolchain;--sysroot=$toolchain/$target/sysroot" \
  "NVCC=$work/cuda/bin/nvcc" "CUDA_FLAGS=-ccbin=$toolchain/bin/$CXX" "CUDA_INCLUDE_DIR=$cuda/include" \
  "CUDA_LIBRARY=$cuda/lib/libcudart_static.a" "CUDNN_INCLUDE_DIR=$work/cuda/include"; do
  gpu_settings+=(-C "cmake.define.DECODEBENCH_$setting")
done

rm -rf "$work/stages"
mkdir -p "$work/stages"
python -m pip wheel . --quiet --disable-pip-version-check --no-deps --no-build-isolation --wheel-dir "$work/stages/plain" \
  -C "build-dir=$work/cmake" -C "cmake.define.CMAKE_PREFIX_PATH=$toolchain" -C 'cmake.define.CMAKE_IGNORE_PREFIX_PATH=/;/usr' \
  -C cmake.define.CMAKE_CXX_COMPILER_LAUNCHER=ccache "${gpu_settings[@]}"
python -m wheel unpack "$work"/stages/plain/*.whl --dest "$work/stages/unpacked" >/dev/null
python -B scripts/wheel/carry.py "$toolchain" "$work/cuda" "$work"/stages/unpacked/*/decodebench/_prefix
python -m wheel pack "$work"/stages/unpacked/* --dest-dir "$work/stages" >/dev/null
# With every library in place, this only checks the wheel against the standard, and gives it the tag.
auditwheel repair --plat "manylinux_2_28_$(uname -m)" --only-plat --wheel-dir "$work/stages/tagged" "$work"/stages/*.whl 2>"$work/stages/log" ||
  { cat "$work/stages/log" >&2 && false; }
if (($(stat --format=%s "$work"/stages/tagged/*.whl) >= 100000000)); then
  echo "The wheel is over its limit of 100 MB." >&2
  exit 1
fi
mkdir -p "$output"
rm -f "$output"/decodebench-*.whl
mv "$work"/stages/tagged/*.whl "$output"
echo "The wheel is" "$output"/decodebench-*.whl >&2
