test_program(vulkan_tests SOURCES decoders device matrices range workloads)

decodebench_add_plugin(odd_vulkan odd.cpp odd.comp)
target_link_libraries(odd_vulkan PRIVATE vulkan_headers)
decodebench_add_plugin(given_operands given_operands.cpp)
target_link_libraries(given_operands PRIVATE kernels_vulkan)
add_dependencies(vulkan_tests odd_vulkan given_operands)

find_file(DECODEBENCH_VULKAN_LOADER libvulkan.so.1 PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} /usr/lib64 /usr/lib)
add_library(vulkan_stand_in MODULE stand_in.cpp)
foreach(name attention_fp16 product_fp16 product_int8)
  list(APPEND shaders emulated_${name}.comp ${PROJECT_SOURCE_DIR}/plugins/kernels/vulkan/${name}.comp)
endforeach()
decodebench_add_shaders(vulkan_stand_in ${shaders})
target_link_libraries(vulkan_stand_in PRIVATE vulkan_headers ${CMAKE_DL_LIBS})
target_compile_definitions(vulkan_stand_in PRIVATE REAL_LOADER="${DECODEBENCH_VULKAN_LOADER}")
set_target_properties(vulkan_stand_in PROPERTIES
  OUTPUT_NAME vulkan SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY stand-in)
add_dependencies(vulkan_tests vulkan_stand_in)
