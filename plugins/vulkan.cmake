# The vulkan device, and the variants that run on it.

set(sources card context instance queue shaders timer)
list(TRANSFORM sources REPLACE "(.+)" "devices/vulkan/\\1.cpp")
add_library(vulkan_queue STATIC ${sources})
target_include_directories(vulkan_queue PUBLIC .)
target_link_libraries(vulkan_queue PUBLIC decodebench::plugin vulkan_headers fmt::fmt ${CMAKE_DL_LIBS})

decodebench_bundle_plugin(vulkan
  devices/vulkan/buffers.cpp devices/vulkan/device.cpp devices/vulkan/stream.cpp devices/telemetry.cpp)
target_link_libraries(vulkan PRIVATE vulkan_queue vma)

add_library(vma STATIC devices/vulkan/vma.cpp)
target_link_libraries(vma PUBLIC vulkan_headers)
target_compile_options(vma PRIVATE -w)

add_library(kernels_vulkan STATIC kernels/vulkan/attention.cpp kernels/vulkan/elementwise.cpp
  kernels/vulkan/gpu.cpp kernels/vulkan/norms.cpp kernels/vulkan/product.cpp)
target_include_directories(kernels_vulkan PUBLIC .)
target_link_libraries(kernels_vulkan PUBLIC decodebench::plugin tensorfile)
file(GLOB shaders CONFIGURE_DEPENDS kernels/vulkan/*.comp)
decodebench_add_shaders(kernels_vulkan ${shaders})

decodebench_bundle_plugin(vae_vulkan vae/vulkan/backend.cpp vae/vulkan/compile.cpp vae/vulkan/plugin.cpp
  vae/vulkan/reference.cpp vae/vulkan/reference.comp vae/vulkan/weights.cpp)
target_link_libraries(vae_vulkan PRIVATE vae_host_layers kernels_vulkan)

decodebench_bundle_plugin(conv2d_vulkan conv2d/vulkan.cpp)
target_link_libraries(conv2d_vulkan PRIVATE conv2d_problem kernels_vulkan)

decodebench_bundle_plugin(resize_grad_vulkan resize_grad/vulkan.cpp resize_grad/axis.comp resize_grad/gather.comp)
target_link_libraries(resize_grad_vulkan PRIVATE kernels_vulkan)

# The measured code is in the shaders.
set_target_properties(vulkan vulkan_queue kernels_vulkan vae_vulkan PROPERTIES UNITY_BUILD ON)
