set(compiled decoder.c decoder.cpp variant.c variant.cpp workload.c workload.cpp)
set(templates ${compiled} decoder.py variant.hip variant.py workload.hip workload.py
  variant.comp variant_vulkan.cpp workload.comp workload_vulkan.cpp)
list(TRANSFORM compiled PREPEND templates/)
list(TRANSFORM templates PREPEND templates/)

add_library(kit STATIC project.cpp)
target_link_libraries(kit PUBLIC core_base)
decodebench_embed(kit kit/templates.hpp decodebench::kit::templates ${templates})

# This target is never built. It exists so that the linters see the templates, which the tests build
# as a plugin's author would.
add_library(kit_templates OBJECT EXCLUDE_FROM_ALL ${compiled})
target_link_libraries(kit_templates PRIVATE decodebench::plugin)
set_target_properties(kit_templates PROPERTIES UNITY_BUILD OFF)
if(DECODEBENCH_HAS_VULKAN)
  configure_file(templates/variant.comp shader.comp COPYONLY)
  target_sources(kit_templates PRIVATE templates/variant_vulkan.cpp templates/workload_vulkan.cpp)
  decodebench_add_shaders(kit_templates ${CMAKE_CURRENT_BINARY_DIR}/shader.comp)
endif()

# The CMake and pkg-config packages that plugins build against. Each finds the install prefix relative
# to its own location.
include(CMakePackageConfigHelpers)
set(package lib/cmake/decodebench)
configure_file(decodebench-config.cmake.in ${PROJECT_BINARY_DIR}/${package}/decodebench-config.cmake @ONLY)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/${package}/decodebench-config-version.cmake
  COMPATIBILITY AnyNewerVersion)
configure_file(decodebench.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/decodebench.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/${package}/decodebench-config.cmake
              ${PROJECT_BINARY_DIR}/${package}/decodebench-config-version.cmake DESTINATION ${package})
install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/decodebench.pc DESTINATION lib/pkgconfig)
decodebench_ship(../cmake ${package} AddPlugin.cmake Gpu.cmake Shaders.cmake plugin.map)
