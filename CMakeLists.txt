cmake_minimum_required(VERSION 3.25)
project(decodebench VERSION 0.1.0 LANGUAGES NONE)
include(cmake/Compilers.cmake)

option(DECODEBENCH_WERROR "Treat compiler warnings as errors" OFF)
option(DECODEBENCH_DECODERS "Build the VAE decoders and the GPU devices" ON)
option(BUILD_TESTING "Build the tests" ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 20)

# The build tree has the shape of an installed prefix. core/base/locations.cpp knows it too.
set(DECODEBENCH_PRIVATE_DIR lib/decodebench)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# Zero is a meant value for the descriptor fields that an initialiser leaves out.
# A switch that lacks a kind of layer is an error in every build.
set(warnings -Werror=switch -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # False alarms from inside std::string, std::variant and std::optional.
  list(APPEND warnings -Wno-restrict -Wno-maybe-uninitialized -Wno-array-bounds
       -Wno-stringop-overflow)
endif()
if(DECODEBENCH_WERROR)
  list(APPEND warnings -Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${warnings}>")

# -O3 costs build time, so only the targets with hot loops ask for it. They are too slow to test
# under sanitizers without any optimisation.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(DECODEBENCH_HOT "$<$<NOT:$<CONFIG:Debug>>:-O3>")
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  set(DECODEBENCH_HOT -O1)
endif()

include(cmake/Dependencies.cmake)
include(cmake/AddPlugin.cmake)
include(cmake/Embed.cmake)
include(cmake/Ship.cmake)
if(DECODEBENCH_DECODERS)
  set(DECODEBENCH_INCLUDE_DIR ${PROJECT_SOURCE_DIR}/core/include)
  set(DECODEBENCH_KERNEL_FLAGS -I${PROJECT_SOURCE_DIR}/plugins)
  set(DECODEBENCH_USUAL_AMD_TARGETS gfx1100 gfx1151 gfx1201 gfx90a gfx942)
  set(DECODEBENCH_HIP_LOADER amd_runtime)
  include(cmake/Gpu.cmake)
  include(cmake/Vulkan.cmake)
endif()

add_subdirectory(core)
add_subdirectory(cli)
add_subdirectory(reports)
add_subdirectory(kit)
add_subdirectory(plugins)
add_subdirectory(python)
add_subdirectory(benchmarks)
if(BUILD_TESTING)
  if(DECODEBENCH_GPU_PLATFORM STREQUAL both)
    message(FATAL_ERROR "The tests build each platform by themselves; with DECODEBENCH_GPU=both, give -DBUILD_TESTING=OFF")
  endif()
  enable_testing()
  add_subdirectory(tests)
endif()

# For clang-tidy, which needs their headers and no other part of a build.
get_property(shader_targets GLOBAL PROPERTY DECODEBENCH_SHADER_TARGETS)
add_custom_target(shaders DEPENDS ${shader_targets})

include(cmake/Package.cmake)
