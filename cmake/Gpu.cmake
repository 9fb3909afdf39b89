# Finds ROCm and CUDA. For each platform found (amd, nvidia) it defines the target runtime_PLATFORM
# and the command line DECODEBENCH_COMPILE_PLATFORM. Kernels are compiled by those commands rather than
# as CMake's HIP and CUDA languages, so that one build can hold the same source for several platforms.
# This file is installed, for decodebench_add_plugin().

set(DECODEBENCH_GPU auto CACHE STRING "The platform of the hip plugins: auto, amd, nvidia, both or off")
set(DECODEBENCH_AMD_TARGETS "" CACHE STRING "Such as gfx1100,gfx942; docs/gpu.md gives the default")
set(DECODEBENCH_CUDA_TARGETS "arch=compute_80,code=[sm_80,compute_80];arch=compute_90a,code=sm_90a"
    CACHE STRING "A list, each for nvcc's -gencode. The default runs on Ampere and later")
set(DECODEBENCH_AMD_FLAGS "" CACHE STRING "Further flags for the compiler of AMD's kernels")
set(DECODEBENCH_CUDA_FLAGS "" CACHE STRING "Further flags for nvcc")

set(DECODEBENCH_GPU_PLATFORMS "")
set(kernel_flags -std=c++20 -O3 -I${DECODEBENCH_INCLUDE_DIR} ${DECODEBENCH_KERNEL_FLAGS})

# By default: this machine's, and DECODEBENCH_USUAL_AMD_TARGETS, which only decodebench itself sets.
function(decodebench_choose_amd_targets result)
  string(REPLACE "," ";" targets "${DECODEBENCH_AMD_TARGETS}")
  if(NOT targets)
    set(targets ${DECODEBENCH_USUAL_AMD_TARGETS} native)
  endif()
  if(native IN_LIST targets AND EXISTS /dev/kfd)
    execute_process(COMMAND ${DECODEBENCH_HIP_COMPILER} -print-prog-name=amdgpu-arch
                    OUTPUT_VARIABLE tool OUTPUT_STRIP_TRAILING_WHITESPACE)
    execute_process(COMMAND ${tool} OUTPUT_VARIABLE found)
    string(REGEX MATCHALL "gfx[0-9a-f]+" found "${found}")
    list(APPEND targets ${found})
  endif()
  list(REMOVE_ITEM targets native)
  list(REMOVE_DUPLICATES targets)
  if(NOT targets)
    set(targets gfx1151)
  endif()
  list(JOIN targets "," targets)
  set(${result} ${targets} PARENT_SCOPE)
endfunction()

# pip must not fail over a toolchain that it found by itself, such as an nvcc that is older than the
# system's GCC. So there this compiles a small kernel with the command line that follows `result`.
function(decodebench_is_usable result)
  set(${result} TRUE PARENT_SCOPE)
  if(NOT (SKBUILD AND DECODEBENCH_GPU STREQUAL auto))
    return()
  endif()
  set(probe ${PROJECT_BINARY_DIR}/probe.hip)
  file(WRITE ${probe} "#include <decodebench/hip.hpp>\n#include <ranges>\n__global__ void probe(int* x) { *x = threadIdx.x; }\n")
  execute_process(COMMAND ${ARGN} -c ${probe} -o ${probe}.o RESULT_VARIABLE failed ERROR_VARIABLE errors)
  if(failed)
    message(WARNING "${ARGV1} cannot compile a kernel, so it is not used:\n${errors}")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

function(decodebench_find_rocm)
  set(roots $ENV{ROCM_PATH} /opt/rocm)
  find_path(DECODEBENCH_HIP_INCLUDE_DIR hip/hip_runtime.h HINTS ${roots} PATH_SUFFIXES include)
  # A user's plugin links the runtime. decodebench itself has a target that finds one at run time.
  set(runtime ${DECODEBENCH_HIP_LOADER})
  if(NOT runtime)
    find_library(DECODEBENCH_HIP_LIBRARY amdhip64 HINTS ${roots} PATH_SUFFIXES lib)
    set(runtime ${DECODEBENCH_HIP_LIBRARY})
  endif()
  find_program(DECODEBENCH_HIP_COMPILER NAMES amdclang++ clang++-19 HINTS ${roots}
               PATH_SUFFIXES bin llvm/bin NAMES_PER_DIR)
  # Debian's own device libraries are too old for RDNA3. `./dev setup-amd` fetches these.
  find_path(DECODEBENCH_HIP_DEVICE_LIBS oclc_isa_version_1151.bc
            HINTS ${roots} ${PROJECT_SOURCE_DIR}/build/rocm
            PATH_SUFFIXES amdgcn/bitcode lib/amdgcn/bitcode lib/llvm/amdgcn/bitcode)
  if(NOT (DECODEBENCH_HIP_INCLUDE_DIR AND runtime AND DECODEBENCH_HIP_COMPILER AND DECODEBENCH_HIP_DEVICE_LIBS))
    return()
  endif()
  get_filename_component(root ${DECODEBENCH_HIP_INCLUDE_DIR} DIRECTORY)

  decodebench_choose_amd_targets(targets)
  set(clang ${DECODEBENCH_HIP_COMPILER} -x hip ${kernel_flags} ${DECODEBENCH_AMD_FLAGS} -fPIC -Wall
      --rocm-path=${root} --rocm-device-lib-path=${DECODEBENCH_HIP_DEVICE_LIBS})
  if(DECODEBENCH_WERROR)
    list(APPEND clang -Werror)
  endif()
  decodebench_is_usable(usable ${clang} --offload-arch=${targets})
  if(NOT usable)
    return()
  endif()
  if(NOT TARGET runtime_amd)
    add_library(runtime_amd INTERFACE)
  endif()
  target_include_directories(runtime_amd SYSTEM INTERFACE ${DECODEBENCH_HIP_INCLUDE_DIR})
  target_compile_definitions(runtime_amd INTERFACE __HIP_PLATFORM_AMD__)
  target_link_libraries(runtime_amd INTERFACE ${runtime})
  set(DECODEBENCH_BUILT_FOR_amd ${targets} PARENT_SCOPE)
  set(DECODEBENCH_COMPILE_amd ${clang} --offload-arch=${targets} PARENT_SCOPE)
  set(DECODEBENCH_GPU_PLATFORMS ${DECODEBENCH_GPU_PLATFORMS} amd PARENT_SCOPE)
endfunction()

function(decodebench_find_cuda)
  find_program(DECODEBENCH_NVCC nvcc HINTS $ENV{CUDA_PATH} /usr/local/cuda PATH_SUFFIXES bin)
  if(NOT DECODEBENCH_NVCC)
    return()
  endif()
  execute_process(COMMAND ${DECODEBENCH_NVCC} --version OUTPUT_VARIABLE banner)
  if(NOT banner MATCHES "release ([0-9]+)" OR CMAKE_MATCH_1 LESS 12) # C++20 came with 12
    return()
  endif()
  get_filename_component(root ${DECODEBENCH_NVCC}/../.. ABSOLUTE)
  find_path(DECODEBENCH_CUDA_INCLUDE_DIR cuda_runtime.h HINTS ${root} PATH_SUFFIXES include)
  find_library(DECODEBENCH_CUDA_LIBRARY cudart_static HINTS ${root} PATH_SUFFIXES lib64 lib)
  find_path(DECODEBENCH_CUDNN_INCLUDE_DIR cudnn_graph.h HINTS ${root} PATH_SUFFIXES include) # 9 on
  if(NOT (DECODEBENCH_CUDA_INCLUDE_DIR AND DECODEBENCH_CUDA_LIBRARY))
    return()
  endif()
  list(TRANSFORM DECODEBENCH_CUDA_TARGETS PREPEND -gencode= OUTPUT_VARIABLE targets)
  set(nvcc ${DECODEBENCH_NVCC} -x cu ${kernel_flags} ${DECODEBENCH_CUDA_FLAGS}
      -Xcompiler=-fPIC -Xfatbin=-compress-all ${targets})
  if(DECODEBENCH_WERROR)
    list(APPEND nvcc -Werror=all-warnings)
  endif()
  decodebench_is_usable(usable ${nvcc})
  if(NOT usable)
    return()
  endif()
  if(NOT TARGET runtime_nvidia)
    add_library(runtime_nvidia INTERFACE)
  endif()
  target_include_directories(runtime_nvidia SYSTEM INTERFACE ${DECODEBENCH_CUDA_INCLUDE_DIR})
  target_link_libraries(runtime_nvidia INTERFACE
    ${DECODEBENCH_CUDA_LIBRARY} Threads::Threads rt ${CMAKE_DL_LIBS})
  string(REGEX MATCHALL "[0-9]+" capabilities "${DECODEBENCH_CUDA_TARGETS}")
  list(SORT capabilities COMPARE NATURAL)
  list(GET capabilities 0 lowest)
  set(DECODEBENCH_BUILT_FOR_nvidia ${lowest} PARENT_SCOPE)
  set(DECODEBENCH_COMPILE_nvidia ${nvcc} PARENT_SCOPE)
  set(DECODEBENCH_GPU_PLATFORMS ${DECODEBENCH_GPU_PLATFORMS} nvidia PARENT_SCOPE)
endfunction()

# Compiles a .hip file into `target`. A platform without a command line is an emulator in plain C++.
function(decodebench_add_kernels target platform source)
  if(NOT DECODEBENCH_COMPILE_${platform})
    set_source_files_properties(${source} PROPERTIES LANGUAGE CXX)
    target_sources(${target} PRIVATE ${source})
    return()
  endif()
  get_filename_component(name ${source} NAME_WE)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${target}_${name}.o)
  # Otherwise ccache would preprocess for one GPU target, and miss a change that only another one sees.
  if(CMAKE_CXX_COMPILER_LAUNCHER STREQUAL ccache)
    set(launcher ${CMAKE_COMMAND} -E env CCACHE_DEPEND=1 ccache)
  endif()
  add_custom_command(OUTPUT ${object}
    COMMAND ${launcher} ${DECODEBENCH_COMPILE_${platform}} -MD -MF ${object}.d -MT ${object} -c ${source} -o ${object}
    DEPENDS ${source} DEPFILE ${object}.d COMMENT "Compiling ${name}.hip for ${platform}" VERBATIM)
  target_sources(${target} PRIVATE ${object})
endfunction()

if(NOT DECODEBENCH_GPU STREQUAL off)
  decodebench_find_rocm()
  decodebench_find_cuda()
endif()

# The one that ships with the program. With both toolchains, pip takes both, and any other build takes
# AMD's only where its driver is loaded.
set(DECODEBENCH_GPU_PLATFORM "")
if(DECODEBENCH_GPU_PLATFORMS STREQUAL "amd;nvidia"
   AND (DECODEBENCH_GPU STREQUAL both OR (SKBUILD AND DECODEBENCH_GPU STREQUAL auto)))
  set(DECODEBENCH_GPU_PLATFORM both)
elseif(DECODEBENCH_GPU IN_LIST DECODEBENCH_GPU_PLATFORMS)
  set(DECODEBENCH_GPU_PLATFORM ${DECODEBENCH_GPU})
elseif(NOT DECODEBENCH_GPU MATCHES "^(auto|off)$")
  message(FATAL_ERROR "DECODEBENCH_GPU is '${DECODEBENCH_GPU}', but no such toolchain was found")
elseif(DECODEBENCH_GPU_PLATFORMS AND EXISTS /dev/kfd)
  list(GET DECODEBENCH_GPU_PLATFORMS 0 DECODEBENCH_GPU_PLATFORM)
elseif(DECODEBENCH_GPU_PLATFORMS)
  list(GET DECODEBENCH_GPU_PLATFORMS -1 DECODEBENCH_GPU_PLATFORM)
endif()
message(STATUS "GPU toolchains: '${DECODEBENCH_GPU_PLATFORMS}'; building for '${DECODEBENCH_GPU_PLATFORM}'")
