# What the decoders of every device share.
set(sources
  graph/graph graph/norm_fusion graph/passes graph/sections graph/stream_steps graph/windows
  families/autoencoder_kl families/builder families/description families/latent_statistics
  families/load families/ltx families/taehv families/taesd families/wan
  schedule/approach schedule/arena schedule/exact schedule/schedule schedule/stream schedule/tiling
  workload/foreign workload/latent_file workload/outline workload/outline_cache
  workload/hard_latents workload/request workload/tasks workload/workload
  reference/clip reference/reference
  runtime/choose_approach runtime/choose_dtype runtime/decoder runtime/executor runtime/move_step
  runtime/optimisations runtime/program runtime/tile_cache)
list(TRANSFORM sources APPEND .cpp)
add_library(vae_common STATIC ${sources})
target_include_directories(vae_common PUBLIC ..)
# It holds no kernel. These have private names that others have too.
set_target_properties(vae_common PROPERTIES UNITY_BUILD ON)
set_source_files_properties(families/wan.cpp graph/stream_steps.cpp schedule/tiling.cpp
  workload/latent_file.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(vae_common PUBLIC decodebench::plugin diskcache tensorfile fmt::fmt
  imported::xxhash nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

decodebench_bundle_plugin(vae workload/plugin.cpp)
target_link_libraries(vae PRIVATE vae_common)

add_library(vae_host_layers STATIC reference/host_layers.cpp)
target_link_libraries(vae_host_layers PUBLIC vae_common OpenMP::OpenMP_CXX)
target_compile_options(vae_host_layers PRIVATE ${DECODEBENCH_HOT})

add_library(vae_cpu_decoders STATIC
  cpu/cpu_builder.cpp cpu/backend.cpp cpu/banded_conv.cpp cpu/compile.cpp cpu/decoders.cpp cpu/in_place_conv.cpp
  cpu/primitive_steps.cpp cpu/reference.cpp cpu/reference_layers.cpp cpu/replaced_layers.cpp cpu/weight_store.cpp)
target_link_libraries(vae_cpu_decoders PUBLIC vae_host_layers kernels_cpu)
target_compile_options(vae_cpu_decoders PRIVATE ${DECODEBENCH_HOT})

decodebench_bundle_plugin(vae_cpu cpu/plugin.cpp)
target_link_libraries(vae_cpu PRIVATE vae_cpu_decoders)

# The GPU decoders' host code sees no platform's headers, so one build serves every platform.
add_library(vae_hip_decoders OBJECT EXCLUDE_FROM_ALL
  hip/backend.cpp hip/compile.cpp hip/decoders.cpp hip/plugin.cpp hip/reference.cpp hip/weights.cpp)
target_link_libraries(vae_hip_decoders PUBLIC vae_common)
target_compile_definitions(vae_hip_decoders PRIVATE DECODEBENCH_VERSION="${PROJECT_VERSION}")
add_library(vae_hip_no_engine OBJECT EXCLUDE_FROM_ALL hip/no_library_engine.cpp)
target_link_libraries(vae_hip_no_engine PRIVATE vae_common)
