find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)

# Shared, so that the device plugin and the decoders see one card.
add_library(hip_emulator SHARED emulator/fibres.cpp emulator/instructions.cpp emulator/runtime.cpp)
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

test_program(hip_tests SOURCES decoders device workloads LINKS Threads::Threads)
target_include_directories(hip_tests PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
string(REPLACE ";" " " platforms "${DECODEBENCH_GPU_PLATFORMS}")
target_compile_definitions(hip_tests PRIVATE
  DECODEBENCH_GPU_PLATFORMS="${platforms}" DECODEBENCH_GPU_PLATFORM="${DECODEBENCH_GPU_PLATFORM}")

# As in plugins/.
set(CMAKE_UNITY_BUILD OFF)

# Each emulator poses as a target by that target's macro.
set(emulators gfx11 sm90 wave64)
set(macros __GFX11__ __CUDA_ARCH__=900 __GFX9__)
foreach(emulator macro IN ZIP_LISTS emulators macros)
  add_library(runtime_${emulator} INTERFACE)
  target_link_libraries(runtime_${emulator} INTERFACE hip_emulator)
  target_compile_options(runtime_${emulator} INTERFACE -include${CMAKE_CURRENT_SOURCE_DIR}/emulator/hip_runtime.hpp)
  target_compile_definitions(runtime_${emulator} INTERFACE DECODEBENCH_HIP_EMULATOR ${macro})
  # Kernels read one type's memory as another's, as GPU code does.
  target_compile_options(runtime_${emulator} INTERFACE -fno-strict-aliasing -Wno-unknown-pragmas -Wno-psabi)
  decodebench_add_gpu_plugins(${emulator} ${emulator})
  add_dependencies(hip_tests gpu_plugins_${emulator})
endforeach()
# Without matrix instructions every product widens two halves, which is very slow in software.
file(STRINGS /proc/cpuinfo has_f16c REGEX " f16c " LIMIT_COUNT 1)
if(has_f16c)
  target_compile_options(runtime_wave64 INTERFACE -mf16c)
endif()
# Narrow blocks use Ampere's instructions there too, so this covers both generations.
target_compile_definitions(runtime_sm90 INTERFACE __CUDA_ARCH_FEAT_SM90_ALL)
add_odd_variant(gfx11 gfx11)
# clang-tidy would otherwise read the same files again for each emulator.
set_target_properties(gpu_sm90 gpu_wave64 hip_sm90 hip_wave64 vae_hip_wave64 kernels_wave64
  resize_grad_hip_sm90 resize_grad_hip_wave64
  PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

foreach(platform amd nvidia)
  if(platform STREQUAL DECODEBENCH_GPU_PLATFORM)
    add_odd_variant(${platform} gpu)
  elseif(platform IN_LIST DECODEBENCH_GPU_PLATFORMS)
    decodebench_add_gpu_plugins(${platform} ${platform})
    add_dependencies(hip_tests gpu_plugins_${platform})
  endif()
endforeach()

function(add_assembly_test target instruction)
  set(name Hip.CodeFor_${target}_Has_${instruction})
  if(DECODEBENCH_HIP_CLANG)
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_assembly.sh ${instruction}
             ${PROJECT_SOURCE_DIR}/plugins ${DECODEBENCH_HIP_CLANG} --offload-arch=${target})
  else()
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: no AMD toolchain")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped")
  endif()
  set_tests_properties(${name} PROPERTIES LABELS "${ARGN}")
endfunction()
add_assembly_test(gfx1151 v_wmma_f32_16x16x16)
add_assembly_test(gfx1151 v_wmma_i32_16x16x16_iu8 full)
add_assembly_test(gfx1100 v_wmma_f32_16x16x16 full)
add_assembly_test(gfx90a fma full)
add_assembly_test(gfx942 fma full)
