add_library(conv2d_problem STATIC problem.cpp)
target_include_directories(conv2d_problem PUBLIC ..)
target_link_libraries(conv2d_problem PUBLIC decodebench::plugin fmt::fmt)

decodebench_bundle_plugin(conv2d command.cpp inputs.cpp plugin.cpp reference.cpp)
target_link_libraries(conv2d PRIVATE conv2d_problem tensorfile OpenMP::OpenMP_CXX)
set_source_files_properties(inputs.cpp reference.cpp PROPERTIES COMPILE_OPTIONS ${DECODEBENCH_HOT})

decodebench_bundle_plugin(conv2d_cpu cpu.cpp)
target_link_libraries(conv2d_cpu PRIVATE conv2d_problem kernels_cpu)

# It sees no platform's headers, so one build serves every platform.
add_library(conv2d_hip_host OBJECT EXCLUDE_FROM_ALL hip.cpp)
target_link_libraries(conv2d_hip_host PUBLIC conv2d_problem)
target_compile_definitions(conv2d_hip_host PRIVATE DECODEBENCH_VERSION="${PROJECT_VERSION}")
