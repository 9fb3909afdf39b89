add_library(plugin_headers INTERFACE)
add_library(decodebench::plugin ALIAS plugin_headers)
target_include_directories(plugin_headers INTERFACE include)
decodebench_ship(include include decodebench/detail/views.hpp decodebench/embedding.h decodebench/hip.hpp
  decodebench/plugin.h decodebench/plugin.hpp decodebench/tuning.h decodebench/vae_layers.h
  decodebench/vae_layers.hpp decodebench/vulkan.h decodebench/vulkan.hpp)

add_subdirectory(diskcache)
add_subdirectory(tensorfile)

# One library for each folder, so that the linker holds the layers to their order.
function(core_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINKS" ${ARGN})
  list(TRANSFORM ARG_SOURCES REPLACE "(.+)" "${name}/\\1.cpp")
  add_library(core_${name} STATIC ${ARG_SOURCES})
  target_link_libraries(core_${name} PUBLIC ${ARG_LINKS})
endfunction()

core_library(base
  SOURCES affinity descriptor environment error files hash interrupt locations stamps text timestamps units value
          version
  LINKS Boost::headers fmt::fmt nlohmann_json::nlohmann_json imported::xxhash ${CMAKE_DL_LIBS})
target_include_directories(core_base PUBLIC ${PROJECT_SOURCE_DIR})
set_source_files_properties(base/version.cpp PROPERTIES
  COMPILE_DEFINITIONS DECODEBENCH_VERSION="${PROJECT_VERSION}")

core_library(stats
  SOURCES changes descriptive interval verdict
  LINKS core_base Boost::headers)

core_library(meters
  SOURCES counters energy
  LINKS core_base)

core_library(protocol
  SOURCES buffers difference hard_values messages
  LINKS core_base decodebench::plugin tensorfile)

core_library(worker
  SOURCES backtrace case_session device hard_inputs host input_file knobs lap_checker leftovers library
          marshal memory_meter serve standalone variant_session variation
  LINKS core_meters core_protocol Boost::headers ${CMAKE_DL_LIBS})
target_compile_definitions(core_worker PRIVATE BOOST_DLL_USE_STD_FS)

core_library(campaign
  SOURCES case_variants cases catalog command_line commands devices hard_settings identity load matrix module_files
          node parameters ranges relocation schema secrets settings shards variants yaml
  LINKS core_protocol PkgConfig::re2 yaml-cpp::yaml-cpp)

core_library(store
  SOURCES bisections changes json_column listings load migrate save schema sqlite store trend trials user_query
  LINKS core_stats SQLite::SQLite3)

core_library(importers
  SOURCES arrange composable_kernel detect google_benchmark hyperfine log_text loose_json ninodes
          pytest_benchmark tvm variants
  LINKS core_stats PkgConfig::re2)

core_library(pictures
  SOURCES png thumbnails
  LINKS core_protocol PNG::PNG)

core_library(system
  SOURCES channel conditions file_lock file_trace git launch machine process process_state reaper signals
          temporary_folder
  LINKS core_campaign diskcache PkgConfig::re2)

core_library(method
  SOURCES allocation contestant gap race rules slicer slicing_rules
  LINKS core_campaign core_stats)

core_library(answers
  SOURCES accuracy answer_cache buffer_checks cross_check judge references
  LINKS core_system)
set_source_files_properties(protocol/difference.cpp answers/buffer_checks.cpp PROPERTIES
  COMPILE_OPTIONS "-fopenmp-simd;${DECODEBENCH_HOT}")

core_library(profile
  SOURCES machine_code profilers stacks
  LINKS core_system)

core_library(workers
  SOURCES backtrace case_workers debug_command description_cache file_watch fork_server hard_case hard_inputs
          peak_rate sliced_calls worker worker_bench worker_inspector
  LINKS core_answers core_meters core_method core_pictures)

core_library(commands
  SOURCES build command_bench command_output command_run command_timer output_file setups standard_input untimed_answers
  LINKS core_method core_system)

core_library(suites
  SOURCES capture catch2 criterion expand framework frameworks go google_benchmark invocation pytest suite_bench
  LINKS core_commands core_importers)

core_library(tuning
  SOURCES budget cost_model explore progress search subjects tasks time_profile trial_bench
  LINKS core_store core_workers)

core_library(cluster
  SOURCES merge slurm submission
  LINKS core_store core_system)

core_library(check
  SOURCES descriptors library trial
  LINKS core_workers)

core_library(revisions
  SOURCES check_out foreign_files isolation observe pairing repository search trees
  LINKS core_store core_suites core_workers PkgConfig::re2)

core_library(analysis
  SOURCES comparison differences gates history layers machines pooled_means profiles selection summary sweeps
  LINKS core_store)

core_library(operations
  SOURCES bisect commits describe_run device_lock doctor estimate gpu_check import measure_cases one_call plans profile_run race resume run submit
          time_left tune video
  LINKS core_analysis core_check core_cluster core_importers core_profile core_revisions core_tuning)

add_library(python_worker MODULE worker/python_entry.cpp)
target_link_libraries(python_worker PRIVATE core_worker)
target_link_options(python_worker PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(python_worker PROPERTIES
  OUTPUT_NAME worker LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${DECODEBENCH_PRIVATE_DIR})
install(TARGETS python_worker LIBRARY DESTINATION ${DECODEBENCH_PRIVATE_DIR})

add_executable(decodebench-worker worker/main.cpp)
target_link_libraries(decodebench-worker PRIVATE core_worker)
foreach(helper launcher tracer)
  add_executable(decodebench-${helper} ${helper}/main.c)
  target_include_directories(decodebench-${helper} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(decodebench-${helper} PRIVATE _GNU_SOURCE)
endforeach()
set_target_properties(decodebench-worker decodebench-launcher decodebench-tracer PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${DECODEBENCH_PRIVATE_DIR})
install(TARGETS decodebench-worker decodebench-launcher decodebench-tracer RUNTIME DESTINATION ${DECODEBENCH_PRIVATE_DIR})
