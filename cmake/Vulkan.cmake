# Finds what the vulkan plugins are built with: the system's, or those of `./dev setup`.
# DECODEBENCH_HAS_VULKAN says whether all are there and new enough. The loader is not needed.

set(DECODEBENCH_VULKAN auto CACHE STRING "Whether to build the vulkan plugins: auto, on or off")
set(DECODEBENCH_HAS_VULKAN OFF)
if(DECODEBENCH_VULKAN STREQUAL off)
  return()
endif()

function(has_cooperative_matrices result folder)
  file(STRINGS ${folder}/vulkan/vulkan_core.h found REGEX "define VK_(KHR_cooperative_matrix|EXT_layer_settings) 1")
  list(LENGTH found count)
  if(NOT count EQUAL 2)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

function(compiles_cooperative_matrices result program)
  set(probe ${PROJECT_BINARY_DIR}/probe.comp)
  file(WRITE ${probe} "#version 460\n#extension GL_KHR_cooperative_matrix : require\nvoid main() {}\n")
  execute_process(COMMAND ${program} --target-env=vulkan1.2 ${probe} -o ${probe}.spv RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

macro(find_vulkan_tools)
  find_path(DECODEBENCH_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS ${ARGN} PATH_SUFFIXES include
            VALIDATOR has_cooperative_matrices)
  find_path(DECODEBENCH_VMA_INCLUDE_DIR vk_mem_alloc.h HINTS ${ARGN} PATH_SUFFIXES include include/vma vma)
  find_program(DECODEBENCH_GLSLC glslc HINTS ${ARGN} PATH_SUFFIXES bin VALIDATOR compiles_cooperative_matrices)
endmacro()
find_vulkan_tools(${PROJECT_SOURCE_DIR}/build/vulkan $ENV{VULKAN_SDK})

# pip has installed py-rattler for this, as pyproject.toml asks.
if(SKBUILD AND NOT (DECODEBENCH_VULKAN_INCLUDE_DIR AND DECODEBENCH_VMA_INCLUDE_DIR AND DECODEBENCH_GLSLC))
  file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/vulkan-tools.txt tools)
  execute_process(COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/conda_forge.py
                          ${PROJECT_BINARY_DIR}/vulkan ${tools})
  find_vulkan_tools(${PROJECT_BINARY_DIR}/vulkan)
endif()

if(DECODEBENCH_VULKAN_INCLUDE_DIR AND DECODEBENCH_VMA_INCLUDE_DIR AND DECODEBENCH_GLSLC)
  set(DECODEBENCH_HAS_VULKAN ON)
  add_library(vulkan_headers INTERFACE)
  target_include_directories(vulkan_headers SYSTEM INTERFACE
    ${DECODEBENCH_VULKAN_INCLUDE_DIR} ${DECODEBENCH_VMA_INCLUDE_DIR})
  target_compile_definitions(vulkan_headers INTERFACE VK_NO_PROTOTYPES)
else()
  set(level NOTICE)
  if(DECODEBENCH_VULKAN STREQUAL on)
    set(level FATAL_ERROR)
  endif()
  if(SKBUILD)
    set(remedy " They could not be fetched from conda-forge. To do without, give pip -C cmake.define.DECODEBENCH_VULKAN=off.")
  endif()
  message(${level}
    "There will be no vulkan device: it takes glslc, Vulkan's headers and VMA. See docs/vulkan.md.${remedy}")
endif()
