# Measured code is compiled the same way in every build.
set(CMAKE_UNITY_BUILD OFF)

decodebench_bundle_plugin(cpu devices/cpu/cpu.cpp)

add_library(calibration_kernel OBJECT calibration/stencil.cpp)
target_include_directories(calibration_kernel PUBLIC .)
target_compile_options(calibration_kernel PRIVATE -O3)
decodebench_bundle_plugin(calibration calibration/plugin.cpp)
target_link_libraries(calibration PRIVATE calibration_kernel)

decodebench_ship(python ${DECODEBENCH_PRIVATE_DIR}/plugins torch_modules.py)

if(NOT DECODEBENCH_DECODERS)
  return()
endif()
decodebench_ship(python ${DECODEBENCH_PRIVATE_DIR}/plugins
  vae_decode-comfyui.py vae_decode-diffusers.py vae_decode-mnn.py vae_decode-ncnn.py
  vae_decode-onnxruntime.py vae_decode-openvino.py vae_decode-pytorch.py)
add_subdirectory(kernels)
add_subdirectory(vae)
add_subdirectory(conv2d)

decodebench_bundle_plugin(resize_grad resize_grad/cpu.cpp)
target_include_directories(resize_grad PRIVATE .)
target_compile_options(resize_grad PRIVATE ${DECODEBENCH_HOT})
add_library(resize_grad_hip_host OBJECT EXCLUDE_FROM_ALL resize_grad/gpu_plugin.cpp)
target_include_directories(resize_grad_hip_host PRIVATE .)
target_link_libraries(resize_grad_hip_host PUBLIC decodebench::plugin)
target_compile_definitions(resize_grad_hip_host PRIVATE DECODEBENCH_VERSION="${PROJECT_VERSION}")

if(DECODEBENCH_HAS_VULKAN)
  include(vulkan.cmake)
endif()

set(DECODEBENCH_GPU_PLUGINS hip vae_hip conv2d_hip resize_grad_hip CACHE INTERNAL "")

# Builds what does not depend on a platform's matrix instructions: the device, and the other kernels.
function(decodebench_add_gpu_basics platform)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  add_library(gpu_${platform} STATIC ${here}/devices/hip/gpu.cpp)
  target_include_directories(gpu_${platform} PUBLIC ${here})
  target_link_libraries(gpu_${platform} PUBLIC decodebench::plugin runtime_${platform})
  target_compile_definitions(gpu_${platform} PRIVATE DECODEBENCH_BUILT_FOR="${DECODEBENCH_BUILT_FOR_${platform}}")

  add_library(device_${platform} OBJECT ${here}/devices/hip/device.cpp ${here}/devices/telemetry.cpp)
  target_compile_definitions(device_${platform} PRIVATE DECODEBENCH_VERSION="${PROJECT_VERSION}")
  target_link_libraries(device_${platform} PUBLIC gpu_${platform} ${CMAKE_DL_LIBS})

  add_library(plain_kernels_${platform} STATIC)
  set_target_properties(plain_kernels_${platform} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(plain_kernels_${platform} PRIVATE gpu_${platform})
  foreach(source kernels/hip/elementwise kernels/hip/group_norm resize_grad/gpu vae/hip/reference_layers)
    decodebench_add_kernels(plain_kernels_${platform} ${platform} ${here}/${source}.hip)
  endforeach()
endfunction()

# Builds each of DECODEBENCH_GPU_PLUGINS into `folder`, as the target NAME_PLATFORM. All come with
# gpu_plugins_PLATFORM. With a third argument, they reuse that other platform's basics.
function(decodebench_add_gpu_plugins platform folder)
  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set(basics ${ARGN})
  if(NOT basics)
    set(basics ${platform})
    decodebench_add_gpu_basics(${platform})
  endif()

  add_library(kernels_${platform} STATIC)
  set_target_properties(kernels_${platform} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(kernels_${platform} PUBLIC ${here})
  target_link_libraries(kernels_${platform} PUBLIC decodebench::plugin runtime_${platform} plain_kernels_${basics})
  foreach(kernels attention fused_attention patch_product product)
    decodebench_add_kernels(kernels_${platform} ${platform} ${here}/kernels/hip/${kernels}.hip)
  endforeach()

  foreach(name IN LISTS DECODEBENCH_GPU_PLUGINS)
    decodebench_add_plugin(${name}_${platform})
  endforeach()
  target_link_libraries(hip_${platform} PRIVATE device_${basics})
  target_link_libraries(vae_hip_${platform} PRIVATE vae_hip_decoders kernels_${platform} ${CMAKE_DL_LIBS})
  if(platform STREQUAL nvidia AND DECODEBENCH_CUDNN_INCLUDE_DIR)
    target_sources(vae_hip_${platform} PRIVATE ${here}/vae/hip/cudnn_engine.cpp)
    target_include_directories(vae_hip_${platform} SYSTEM PRIVATE ${DECODEBENCH_CUDNN_INCLUDE_DIR})
  else()
    target_link_libraries(vae_hip_${platform} PRIVATE vae_hip_no_engine)
  endif()
  target_link_libraries(conv2d_hip_${platform} PRIVATE conv2d_hip_host kernels_${platform})
  target_link_libraries(resize_grad_hip_${platform} PRIVATE resize_grad_hip_host plain_kernels_${basics})

  add_custom_target(gpu_plugins_${platform})
  foreach(name IN LISTS DECODEBENCH_GPU_PLUGINS)
    set_target_properties(${name}_${platform} PROPERTIES
      OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${folder} LINKER_LANGUAGE CXX)
    add_dependencies(gpu_plugins_${platform} ${name}_${platform})
  endforeach()
endfunction()

if(amd IN_LIST DECODEBENCH_GPU_PLATFORMS)
  add_library(amd_runtime STATIC devices/hip/amd_runtime.cpp)
  target_include_directories(amd_runtime SYSTEM PRIVATE ${DECODEBENCH_HIP_INCLUDE_DIR})
  target_compile_definitions(amd_runtime PRIVATE __HIP_PLATFORM_AMD__)
  target_link_libraries(amd_runtime PRIVATE ${CMAKE_DL_LIBS})
  # The runtime keeps pointers into the plugin, which must therefore stay loaded.
  target_link_options(amd_runtime INTERFACE LINKER:-z,nodelete)
  # A ROCm in an unusual place is found again where the build found it.
  cmake_path(GET DECODEBENCH_HIP_INCLUDE_DIR PARENT_PATH rocm)
  if(EXISTS ${rocm}/lib/libamdhip64.so)
    target_link_options(amd_runtime INTERFACE LINKER:-rpath,${rocm}/lib)
  endif()
endif()

add_library(platform_switch OBJECT EXCLUDE_FROM_ALL devices/hip/platform_switch.cpp)
target_link_libraries(platform_switch PUBLIC decodebench::plugin ${CMAKE_DL_LIBS})

function(decodebench_bundle_gpu_plugins platform folder)
  decodebench_add_gpu_plugins(${platform} ${PROJECT_BINARY_DIR}/${folder})
  foreach(name IN LISTS DECODEBENCH_GPU_PLUGINS)
    install(TARGETS ${name}_${platform} LIBRARY DESTINATION ${folder})
  endforeach()
  add_dependencies(decodebench gpu_plugins_${platform})
endfunction()

if(DECODEBENCH_GPU_PLATFORM STREQUAL both)
  foreach(platform amd nvidia)
    decodebench_bundle_gpu_plugins(${platform} ${DECODEBENCH_PRIVATE_DIR}/plugins/${platform})
  endforeach()
  foreach(name IN LISTS DECODEBENCH_GPU_PLUGINS)
    decodebench_bundle_plugin(${name} $<TARGET_OBJECTS:platform_switch>)
    target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
    set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  endforeach()
elseif(DECODEBENCH_GPU_PLATFORM)
  decodebench_bundle_gpu_plugins(${DECODEBENCH_GPU_PLATFORM} ${DECODEBENCH_PRIVATE_DIR}/plugins)
endif()
