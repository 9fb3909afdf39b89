#!/usr/bin/env bash
# Usage: check_hip7.sh COMPILER HIP_7_FOLDER DEVICE_LIBRARIES
# Compiles every source that includes HIP's headers, for the host and for one GPU, against those of
# HIP 7. It stops before the optimiser, whose work does not depend on them.
set -euo pipefail
compiler=$1 hip=$2 libraries=$3
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

flags=(-std=c++20 -Wall -Werror -fsyntax-only -Iplugins -Icore/include -isystem "$hip/include")
# The system may have older headers, which must not be the ones that are read.
"$compiler" "${flags[@]}" -D__HIP_PLATFORM_AMD__ -x c++ - <<'END'
#include <decodebench/hip.hpp>
static_assert(HIP_VERSION_MAJOR == 7);
END
"$compiler" "${flags[@]}" -D__HIP_PLATFORM_AMD__ -DDECODEBENCH_VERSION='""' -DDECODEBENCH_BUILT_FOR='""' \
  plugins/devices/hip/*.cpp
"$compiler" "${flags[@]}" --rocm-path="$hip" --rocm-device-lib-path="$libraries" --offload-arch=gfx1151 \
  -x hip plugins/{kernels,vae}/hip/*.hip plugins/resize_grad/*.hip
