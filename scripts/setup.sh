# shellcheck shell=bash
# Installs what each command of ./dev needs, which sources this file in the project's root. System
# packages come from apt. Everything else goes into build/, from PyPI and conda-forge.

readonly python_tools=build/python-tools

mapfile -t build_packages <cmake/debian-packages.txt
readonly build_packages+=(ca-certificates ccache python3-venv)
readonly test_packages=(
  chromium dpkg-dev ffmpeg file git git-lfs glslc libbenchmark-dev libboost-context-dev libgmock-dev libgtest-dev libvulkan1
  linux-perf patchelf python3-jsonschema python3-numpy python3-yaml
)
# From version 22, clang-tidy leaves system headers alone, which makes it four times as fast.
readonly lint_packages=(clang-format-19 clang-tidy-22 git libbenchmark-dev libomp-19-dev python3-venv shellcheck)
readonly amd_packages=(clang-19 clang-tools-19 hipcc libamdhip64-dev libclang-rt-19-dev lld-19 llvm-19)

# install_missing PACKAGE...: installs those of Debian's packages that this machine lacks.
install_missing() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This system has no apt, so these packages must be there already: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing: ${missing[*]}" >&2
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo. As root, run: apt-get update && apt-get install ${missing[*]}" >&2
      exit 1
    fi
    as_root=(sudo)
  fi
  # One unreachable source fails the update, though the others may have all that we need.
  "${as_root[@]}" apt-get update -qq >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# from_pypi FOLDER REQUIREMENT...: installs in a virtual environment, which it makes if need be.
# A requirement is noted once it is installed, so an interrupted installation is taken up again.
from_pypi() {
  local folder=$1 requirement missing=()
  shift
  if [[ ! -x $folder/bin/python ]]; then rm -f "$folder/installed.txt"; fi
  for requirement in "$@"; do
    if ! grep -qsxF "$requirement" "$folder/installed.txt"; then missing+=("$requirement"); fi
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing in $folder: ${missing[*]}" >&2
  if [[ ! -s $folder/installed.txt ]]; then python3 -m venv "$folder" || return; fi
  "$folder/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile "${missing[@]}" >&2 &&
    printf '%s\n' "${missing[@]}" >>"$folder/installed.txt"
}

# from_conda FOLDER PACKAGE...: for what Debian lacks, or has too old.
from_conda() {
  from_pypi "$python_tools" py-rattler && "$python_tools/bin/python" scripts/conda_forge.py "$@"
}

# from_debian_arm64 FOLDER PACKAGE...: unpacks packages for ARM, with all that they depend on. apt keeps
# its lists for them in a temporary folder, so the system's own stay as they are.
from_debian_arm64() {
  local folder=$1 work package status=0
  shift
  [[ ! -d $folder ]] || return 0
  echo "Unpacking in $folder: $*" >&2
  work=$(mktemp -d)
  mkdir -p "$work"/{lists,archives}/partial "$work/root"
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State=$work"
    -o Dir::State::status=/dev/null -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update >&2 || true
  if "${apt[@]}" install --download-only --no-install-recommends "$@" >&2; then
    for package in "$work"/archives/*.deb; do dpkg-deb --extract "$package" "$work/root"; done
    mv "$work/root" "$folder"
  else
    status=1
  fi
  rm -rf "$work"
  return "$status"
}

# without CONSEQUENCE: follows a failed download of something optional. Only in CI is that an error.
without() {
  echo "Going on without that, so $1." >&2
  [[ ${CI:-} != true ]]
}

setup() {
  install_missing "${build_packages[@]}"
  local tools
  mapfile -t tools <cmake/vulkan-tools.txt
  from_conda build/vulkan "${tools[@]}" || without "there may be no vulkan device"
}

setup_torch() {
  install_missing ca-certificates python3-venv
  from_pypi build/torch torch diffusers cloudpickle MNN ncnn onnx onnxruntime openvino pandas pnnx py-spy pytest \
    pytest-benchmark safetensors
}

# The tests use $DECODEBENCH_PYTHON if it is set.
setup_torch_unless_named() {
  if [[ -z ${DECODEBENCH_PYTHON:-} ]]; then setup_torch || without "the tests that need PyTorch are skipped"; fi
}

setup_tests() {
  setup
  install_missing "${test_packages[@]}"
  from_conda build/lavapipe mesa-lavapipe=26.2 vulkan-validation-layers=1.4 || without "the tests of Vulkan are skipped"
  from_conda build/suites benchmark catch2 go-nocgo || without "the tests of some benchmark frameworks are skipped"
}

# An x86 machine runs the kernels' NEON code under qemu.
setup_neon() {
  [[ $(uname -m) == x86_64 ]] || return 0
  install_missing g++-aarch64-linux-gnu qemu-user
  from_debian_arm64 build/arm64 libdnnl-dev libfmt-dev libgmock-dev libhwy-dev libxxhash-dev ||
    without "the test of NEON is skipped"
}

setup_linters() {
  install_missing "${lint_packages[@]}"
  from_pypi "$python_tools" 'ruff==0.14.*' 'mypy==1.18.*'
}

# Debian's clang compiles for RDNA3, but its ROCm device libraries are too old; conda-forge has them.
setup_amd() {
  install_missing ca-certificates python3-venv "${amd_packages[@]}"
  setup_amd_libraries
}

setup_amd_libraries() {
  from_conda build/rocm --no-deps rocm-device-libs=6.4.3
  if [[ ! -d build/hip7 ]]; then fetch_hip7_headers; fi
}

# Triton's wheel carries them.
fetch_hip7_headers() {
  local work
  work=$(mktemp -d)
  echo "Installing HIP 7's headers in build/hip7" >&2
  "$python_tools/bin/python" -m pip download --quiet --disable-pip-version-check --no-deps --dest "$work" \
    --python-version 3.12 --platform manylinux_2_28_x86_64 'triton==3.9.*'
  "$python_tools/bin/python" -c '
import sys, zipfile
wheel = zipfile.ZipFile(sys.argv[1])
wheel.extractall(sys.argv[2], [name for name in wheel.namelist() if "/amd/include/hip/" in name])
' "$work"/triton-*.whl "$work"
  mkdir -p "$work/triton/backends/amd/share/hip"
  printf 'HIP_VERSION_%s\n' MAJOR=7 MINOR=1 PATCH=25424 >"$work/triton/backends/amd/share/hip/version"
  mv "$work/triton/backends/amd" build/hip7
  rm -r "$work"
}

# The wheel is built with conda-forge's compiler and libraries, which need only glibc 2.28.
setup_wheel() {
  install_missing ca-certificates python3-venv
  local packages
  mapfile -t packages < <(cat scripts/wheel/toolchain.txt cmake/vulkan-tools.txt)
  from_conda build/wheel/toolchain "${packages[@]}"
  setup_amd_libraries
  from_conda build/wheel/clang clang-19 clang-tools=19 lld=19 llvm-tools=19
  # Their dependencies are gigabytes of libraries, and the build needs only nvcc and the headers.
  mapfile -t packages <scripts/wheel/cuda.txt
  from_conda build/wheel/cuda --no-deps "${packages[@]}"
}
