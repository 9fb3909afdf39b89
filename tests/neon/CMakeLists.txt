# Builds the CPU's kernels and decoders, and tests of them, for 64-bit ARM. It is a project of its own, which run.sh
# configures, because the whole of decodebench would need many more libraries for ARM than ARM_ROOT holds.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
project(neon CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 20)
set(CMAKE_SKIP_RPATH ON)
set(DECODEBENCH_HOT -O3 -DNDEBUG)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
include_directories(SYSTEM ${ARM_ROOT}/usr/include)
link_directories(${ARM_ROOT}/usr/lib/aarch64-linux-gnu)
add_link_options(-Wl,-rpath-link,${ARM_ROOT}/usr/lib/aarch64-linux-gnu)

# These stand for the targets that the project's own folders link.
find_package(OpenMP REQUIRED)
foreach(target fmt::fmt imported::dnnl imported::hwy imported::xxhash)
  string(REGEX REPLACE ".*::" "" library ${target})
  add_library(${target} INTERFACE IMPORTED)
  target_link_libraries(${target} INTERFACE ${library})
endforeach()
add_library(nlohmann_json::nlohmann_json INTERFACE IMPORTED) # The machine's own headers serve.
add_library(decodebench::plugin INTERFACE IMPORTED)
target_include_directories(decodebench::plugin INTERFACE ${root}/core/include)
function(decodebench_bundle_plugin name)
  add_library(${name} MODULE ${ARGN})
endfunction()
foreach(folder core/diskcache core/tensorfile plugins/kernels plugins/vae)
  add_subdirectory(${root}/${folder} ${folder} EXCLUDE_FROM_ALL)
endforeach()

set(sources tests/neon/decoders_test tests/vae/kernels_test tests/vae/winograd_test
  core/base/error core/base/files core/base/text core/base/units)
list(TRANSFORM sources REPLACE ".+" "${root}\\0.cpp")
add_executable(neon_tests ${sources})
target_include_directories(neon_tests PRIVATE ${root})
target_compile_definitions(neon_tests PRIVATE DECODEBENCH_SOURCE="${root}")
target_link_libraries(neon_tests PRIVATE vae_cpu_decoders gmock_main gmock gtest)
