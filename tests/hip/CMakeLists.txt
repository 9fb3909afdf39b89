find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)

# Shared, so that the device plugin and the decoders see one card.
add_library(hip_emulator SHARED
  emulator/amd_instructions.cpp emulator/fibres.cpp emulator/instructions.cpp emulator/runtime.cpp)
target_include_directories(hip_emulator PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(hip_emulator PRIVATE Boost::context tensorfile)
target_compile_options(hip_emulator PRIVATE ${DECODEBENCH_HOT})

function(add_odd_variant platform folder)
  decodebench_add_plugin(odd_${platform})
  decodebench_add_kernels(odd_${platform} ${platform} ${CMAKE_CURRENT_SOURCE_DIR}/odd.hip)
  target_link_libraries(odd_${platform} PRIVATE gpu_${platform})
  set_target_properties(odd_${platform} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder} LINKER_LANGUAGE CXX)
  add_dependencies(hip_tests odd_${platform})
endfunction()

test_program(hip_tests SOURCES decoders device doctor runtime workloads)
target_include_directories(hip_tests PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
string(REPLACE ";" " " platforms "${DECODEBENCH_GPU_PLATFORMS}")
target_compile_definitions(hip_tests PRIVATE
  DECODEBENCH_GPU_PLATFORMS="${platforms}" DECODEBENCH_GPU_PLATFORM="${DECODEBENCH_GPU_PLATFORM}")

add_library(attention_test OBJECT attention_test.cpp)
target_include_directories(attention_test PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(attention_test PUBLIC GTest::gtest_main tensorfile)

# As in plugins/.
set(CMAKE_UNITY_BUILD OFF)

# Each emulator poses as a target by that target's macros. wave64 has no matrix instructions.
set(macros_gfx11 __GFX11__)
set(macros_gfx12 __gfx1201__)
set(macros_cdna2 __GFX9__ __gfx90a__)
set(macros_cdna3 __GFX9__ __gfx942__)
set(macros_wave64 __GFX9__)
# Narrow blocks use Ampere's instructions there too, so this covers both generations.
set(macros_sm90 __CUDA_ARCH__=900 __CUDA_ARCH_FEAT_SM90_ALL)
# Kernels without matrix instructions differ only in the width of a wavefront, so they are built twice.
set(basics_gfx12 gfx11)
set(basics_sm90 gfx11)
set(basics_cdna3 wave64)
set(basics_cdna2 wave64)
foreach(emulator gfx11 gfx12 cdna2 cdna3 sm90 wave64)
  set(DECODEBENCH_BUILT_FOR_${emulator} emulator,gfx90a:xnack-)
  add_library(runtime_${emulator} INTERFACE)
  target_link_libraries(runtime_${emulator} INTERFACE hip_emulator)
  target_compile_options(runtime_${emulator} INTERFACE -include${CMAKE_CURRENT_SOURCE_DIR}/emulator/hip_runtime.hpp)
  target_compile_definitions(runtime_${emulator} INTERFACE DECODEBENCH_HIP_EMULATOR ${macros_${emulator}})
  # Kernels read one type's memory as another's, as GPU code does.
  target_compile_options(runtime_${emulator} INTERFACE -fno-strict-aliasing -Wno-unknown-pragmas -Wno-psabi)
  decodebench_add_gpu_plugins(${emulator} ${emulator} ${basics_${emulator}})
  add_dependencies(hip_tests gpu_plugins_${emulator})
  add_executable(attention_${emulator} $<TARGET_OBJECTS:attention_test>)
  target_link_libraries(attention_${emulator} PRIVATE GTest::gtest_main kernels_${emulator})
  set_target_properties(attention_${emulator} PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
  add_test(NAME Hip.FusedAttention/${emulator} COMMAND attention_${emulator})
endforeach()
# Without matrix instructions every product widens two halves, which is very slow in software.
file(STRINGS /proc/cpuinfo has_f16c REGEX " f16c " LIMIT_COUNT 1)
if(has_f16c)
  target_compile_options(runtime_wave64 INTERFACE -mf16c)
endif()
# clang-tidy would otherwise read the same files again for each emulator.
set_target_properties(gpu_wave64 device_wave64 plain_kernels_wave64 kernels_gfx12 kernels_cdna2 kernels_cdna3
  kernels_wave64 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_odd_variant(gfx11 gfx11)

foreach(platform amd nvidia)
  if(platform STREQUAL DECODEBENCH_GPU_PLATFORM)
    add_odd_variant(${platform} gpu)
  elseif(platform IN_LIST DECODEBENCH_GPU_PLATFORMS)
    decodebench_add_gpu_plugins(${platform} ${platform})
    add_dependencies(hip_tests gpu_plugins_${platform})
  endif()
endforeach()

decodebench_add_plugin(switch_alone $<TARGET_OBJECTS:platform_switch>)
set_target_properties(switch_alone PROPERTIES LIBRARY_OUTPUT_DIRECTORY switch LINKER_LANGUAGE CXX)
target_link_libraries(switch_alone PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(hip_tests switch_alone)
if(amd IN_LIST DECODEBENCH_GPU_PLATFORMS)
  add_library(stand_in_runtime MODULE stand_in_runtime.cpp)
  target_include_directories(stand_in_runtime SYSTEM PRIVATE ${DECODEBENCH_HIP_INCLUDE_DIR})
  target_compile_definitions(stand_in_runtime PRIVATE __HIP_PLATFORM_AMD__)
  set_target_properties(stand_in_runtime PROPERTIES LIBRARY_OUTPUT_DIRECTORY stand-in CXX_VISIBILITY_PRESET default)
  add_dependencies(hip_tests stand_in_runtime)
endif()

# It is skipped, for the reason given, unless `condition` holds.
function(add_toolchain_test name condition reason)
  if(${condition})
    add_test(NAME Hip.${name} COMMAND ${ARGN})
  else()
    add_skipped_test(Hip.${name} "${reason}")
  endif()
endfunction()

set(no_amd "there is no compiler for AMD GPUs; ./dev setup-amd installs one")
foreach(target IN LISTS DECODEBENCH_USUAL_AMD_TARGETS)
  # A default build must carry them all.
  set(wanted OFF)
  if(DECODEBENCH_COMPILE_amd AND (NOT DECODEBENCH_AMD_TARGETS OR DECODEBENCH_AMD_TARGETS MATCHES ${target}))
    set(wanted ON)
  endif()
  set(reason "DECODEBENCH_AMD_TARGETS leaves this target out")
  if(NOT DECODEBENCH_COMPILE_amd)
    set(reason "${no_amd}")
  endif()
  add_toolchain_test(CodeFor_${target}_KeepsItsRules ${wanted} "${reason}"
    python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/check_code.py ${target} ${DECODEBENCH_HIP_COMPILER}
    $<TARGET_FILE:vae_hip_amd> $<TARGET_FILE:resize_grad_hip_amd>)
endforeach()

set(hip7 ${PROJECT_SOURCE_DIR}/build/hip7)
set(wanted OFF)
if(DECODEBENCH_COMPILE_amd AND EXISTS ${hip7}/include/hip)
  set(wanted ON)
endif()
add_toolchain_test(CompilesAgainstTheHeadersOfHip7 ${wanted} "HIP 7's headers are missing; ./dev setup-amd installs them"
  ${CMAKE_CURRENT_SOURCE_DIR}/check_hip7.sh ${DECODEBENCH_HIP_COMPILER} ${hip7} ${DECODEBENCH_HIP_DEVICE_LIBS})
# The wheel's kernels are compiled against the same headers, so this can wait for ./dev test-full.
set_tests_properties(Hip.CompilesAgainstTheHeadersOfHip7 PROPERTIES LABELS full)
