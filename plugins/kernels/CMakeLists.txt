add_library(kernels_cpu STATIC
  cpu/attention.cpp cpu/call.cpp cpu/elementwise.cpp cpu/group_norm.cpp cpu/memory.cpp cpu/onednn.cpp
  cpu/pointwise.cpp cpu/rms_norm.cpp cpu/simd.cpp cpu/threads.cpp cpu/winograd.cpp cpu/winograd_int16.cpp
  cpu/winograd_plan.cpp cpu/winograd_products.cpp cpu/winograd_results.cpp cpu/winograd_split.cpp
  cpu/winograd_tiles.cpp)
target_include_directories(kernels_cpu PUBLIC ..)
target_link_libraries(kernels_cpu
  PUBLIC decodebench::plugin tensorfile imported::dnnl imported::hwy OpenMP::OpenMP_CXX)
target_compile_options(kernels_cpu PRIVATE ${DECODEBENCH_HOT})
