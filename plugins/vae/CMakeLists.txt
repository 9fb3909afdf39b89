# What the decoders of every device share.
add_library(vae_common STATIC
  model/arena.cpp model/autoencoder_kl.cpp model/builder.cpp model/graph.cpp model/load.cpp
  model/passes.cpp model/synthetic.cpp model/taesd.cpp request.cpp tiling.cpp workload.cpp)
target_include_directories(vae_common PUBLIC ..)
target_link_libraries(vae_common PUBLIC decodebench::plugin tensorfile fmt::fmt imported::xxhash)

add_library(vae_cpu STATIC
  cpu/attention.cpp cpu/compile.cpp cpu/eager.cpp cpu/elementwise.cpp cpu/group_norm.cpp
  cpu/memory.cpp cpu/onednn.cpp cpu/optimized.cpp cpu/original.cpp cpu/primitive_steps.cpp
  cpu/program.cpp cpu/reference.cpp cpu/reference_layers.cpp cpu/simd.cpp cpu/tile_runner.cpp
  cpu/weight_cache.cpp)
target_link_libraries(vae_cpu PUBLIC vae_common imported::dnnl imported::hwy OpenMP::OpenMP_CXX)
target_compile_options(vae_cpu PRIVATE ${DECODEBENCH_HOT})

decodebench_bundle_plugin(vae cpu/plugin.cpp)
target_link_libraries(vae PRIVATE vae_cpu)
