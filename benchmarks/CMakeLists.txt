# What store_scale.py and merge_scale.py run. `./dev store-scale` and `./dev merge-scale` build it.
add_executable(fill_store EXCLUDE_FROM_ALL fill_store.cpp)
target_link_libraries(fill_store PRIVATE core_store)
set_target_properties(fill_store PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)

# What vulkan_counts.py runs. `./dev vulkan-counts` builds it.
if(DECODEBENCH_HAS_VULKAN)
  add_executable(compile_shaders EXCLUDE_FROM_ALL compile_shaders.cpp)
  target_link_libraries(compile_shaders PRIVATE vulkan_queue)
  set_target_properties(compile_shaders PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
endif()

# What `./dev threads` runs.
if(DECODEBENCH_DECODERS)
  add_executable(threads EXCLUDE_FROM_ALL threads.cpp)
  target_link_libraries(threads PRIVATE vae_cpu_decoders)
  set_target_properties(threads PROPERTIES ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY .)
endif()

# What slices.py runs. `./dev calibrate-slices` builds it.
decodebench_add_plugin(unlike unlike.cpp)
target_link_libraries(unlike PRIVATE calibration_kernel Threads::Threads)
set_target_properties(unlike PROPERTIES EXCLUDE_FROM_ALL ON LIBRARY_OUTPUT_DIRECTORY .)

# What benchmarks/calibrate.py runs. `./dev calibrate` builds it; nothing else does.
find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  return()
endif()

add_executable(google_peer EXCLUDE_FROM_ALL google_peer.cpp)
target_link_libraries(google_peer PRIVATE calibration_kernel benchmark::benchmark)
set_target_properties(google_peer PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)

# The calibration plugin linked again, in another order, so that its code lies elsewhere.
decodebench_add_plugin(relinked $<TARGET_OBJECTS:calibration_kernel> ../plugins/calibration/plugin.cpp)
target_include_directories(relinked PRIVATE ../plugins)
target_compile_definitions(relinked PRIVATE DECODEBENCH_VERSION="relinked")
set_target_properties(relinked PROPERTIES EXCLUDE_FROM_ALL ON EXPORT_COMPILE_COMMANDS OFF)
