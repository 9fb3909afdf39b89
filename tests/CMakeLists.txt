find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# Stands for tests that this build cannot have, so that the summary says why. It prints as GoogleTest does.
function(add_skipped_test name reason)
  add_test(NAME ${name} COMMAND printf "Skipped\\n%s\\n[  SKIPPED ]\\n" "${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
endfunction()

# Plugins that the tests load, some of which misbehave.
function(test_fixture name source)
  decodebench_add_plugin(${name} fixtures/${source})
  target_compile_definitions(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY fixtures)
endfunction()
test_fixture(toy toy.cpp)
target_compile_options(toy PRIVATE -g1) # for the lines of its backtraces
test_fixture(shortcuts shortcuts.cpp)
test_fixture(sorting sorting.cpp)
test_fixture(plain plain.c)
test_fixture(future plain.c CLAIMED_ABI=99)
test_fixture(fragile plain.c CRASH_ON_LOAD)
target_compile_options(plain PRIVATE -O0) # a debug build, for the doctor to find

add_subdirectory(abi)

add_library(clock SHARED fixtures/clock.cpp)
add_library(network SHARED fixtures/network.c)
set_target_properties(clock network PROPERTIES C_VISIBILITY_PRESET default CXX_VISIBILITY_PRESET default)
test_fixture(clockwork clockwork.cpp)
target_link_libraries(clockwork PRIVATE clock tensorfile)
test_fixture(knobs knobs.cpp)
target_link_libraries(knobs PRIVATE clock)

add_library(test_support STATIC support/program.cpp)
target_link_libraries(test_support PUBLIC reports GTest::gmock_main)
# Optimising the tests themselves would take longer than it saves.
target_compile_options(test_support PUBLIC -O0)
target_compile_definitions(test_support PUBLIC
  DECODEBENCH_BUILD="${PROJECT_BINARY_DIR}"
  DECODEBENCH_CMAKE="${CMAKE_COMMAND}"
  DECODEBENCH_SOURCE="${PROJECT_SOURCE_DIR}")
add_dependencies(test_support decodebench toy plain future fragile frozen_plugins clockwork knobs
  shortcuts sorting network)

# Suites whose names start with Full run only under `./dev test-full`. So do these slow ones.
# All but the test of the packages take a path that a quicker test takes too, at a larger size, on
# another device or through another tool.
string(JOIN ":" slow_tests "Full*"
  Approaches.ATightBudgetKeepsFewerOfTaesdsLevelsWhole
  Approaches.AutoPrefersExactTilesAndThenBlendsToFitTheBudget
  Frameworks.Catch2BenchmarksOfOneTestCaseShareItsProcesses
  Frameworks.GoSubBenchmarksRaceThroughTheProgramAndThroughGoTest
  Packages.TheDebAndTheTarballRunTheDemoAndHoldTheKit
  Profiles.APluginsProfileNamesItsOwnCode
  Profiles.BisectProfilesTheBenchmarkAtTheCommitThatItFound
  Profiles.NeitherTheProgramsStartNorUntimedSetUpTakesTheBlame
  Profiles.PythonFunctionsCommandsAndSuitesAreProfiledByPySpy
  Raced.AutoTakesTheLargestTileOfANamedSchemeThatFitsTheBudget
  Raced.AwkwardSizesAreRightInEveryTiling
  Revisions.BisectFindsTheCommitOnABranchThatHasMergedMain
  "Vulkan/Shaders.AreRightInSixteenBits/wave64")
function(test_program name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINKS" ${ARGN})
  list(TRANSFORM ARG_SOURCES APPEND _test.cpp)
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE test_support ${ARG_LINKS})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
  gtest_discover_tests(${name} TEST_FILTER "-${slow_tests}" DISCOVERY_TIMEOUT 60 PROPERTIES LABELS ${name})
  gtest_discover_tests(${name} TEST_FILTER "${slow_tests}" DISCOVERY_TIMEOUT 60 PROPERTIES LABELS full)
endfunction()

add_subdirectory(fuzz)

test_program(core_tests
  SOURCES abi/frozen abi/layout base/text base/units campaign/load campaign/matrix campaign/secrets cli/cheats cli/check cli/hard_inputs cli/command_runs cli/commands
          cli/doctor cli/faults cli/gates cli/history cli/import cli/measuring cli/race cli/resume cli/secrets cli/slices
          cli/stores
          cluster/merge cluster/shards cluster/submit fuzz/core importers/formats importers/identity
          layers meters/meters meters/telemetry operations/time_left protocol/messages
          released/stores reports/formats reports/reasons reports/summary reports/words
          revisions/search answers/accuracy answers/cross_check diskcache/diskcache
          system/conditions method/allocation method/race method/rules stats/changes stats/interval store/store tensorfile/safetensors
          tuning/search tuning/tune
  LINKS fuzz_core core_worker released_layout present_layout)
target_sources(core_tests PRIVATE ../plugins/devices/telemetry.cpp)
target_include_directories(core_tests PRIVATE ../plugins)

# These start other programs, which cannot load sanitized libraries.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  test_program(tool_tests SOURCES cluster/slurm kit/kit python/sources python/variants reports/pages
    revisions/history revisions/isolation revisions/races revisions/walkthrough
    profile/profile suites/frameworks suites/races)
  string(REPLACE ";" " " platforms "${DECODEBENCH_GPU_PLATFORMS}")
  target_compile_definitions(tool_tests PRIVATE DECODEBENCH_GPU_PLATFORMS="${platforms}"
    DECODEBENCH_GPU_PLATFORM="${DECODEBENCH_GPU_PLATFORM}"
    DECODEBENCH_HIP_DEVICE_LIBS="${DECODEBENCH_HIP_DEVICE_LIBS}")
endif()
if(NOT DECODEBENCH_DECODERS)
  return()
endif()

test_program(vae_tests
  SOURCES fuzz/model kernels/workloads vae/approaches
          vae/campaigns vae/clips vae/descriptions vae/families vae/files vae/golden vae/kernels
          vae/model vae/winograd
  LINKS fuzz_vae vae_cpu_decoders PNG::PNG)
# Sanitizers allow neither Python's worker, nor an allocator of the test's own, nor the emulator's fibres.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  return()
endif()
test_program(peer_tests SOURCES manual/examples manual/references python/package python/peers)
# The manual has a test for each page, so the tests are listed again when a page is added.
set_target_properties(peer_tests PROPERTIES LINK_DEPENDS ${PROJECT_SOURCE_DIR}/docs)
target_compile_definitions(peer_tests PRIVATE DECODEBENCH_GPU_PLATFORM="${DECODEBENCH_GPU_PLATFORM}")
test_program(install_tests SOURCES install/bare_machine install/missing install/summary install/wheel)

# The decoders' tests once more, as on processors that lack AVX-512, and AVX2 too.
add_library(older_cpu SHARED fixtures/older_cpu.cpp)
target_link_libraries(older_cpu PRIVATE imported::hwy)
foreach(set AVX2 SSE41)
  add_test(NAME FullOlderCpu.DecodersPassTheirTests/${set} COMMAND vae_tests --gtest_brief=1 --gtest_filter=-${slow_tests})
  set_tests_properties(FullOlderCpu.DecodersPassTheirTests/${set} PROPERTIES LABELS full
    ENVIRONMENT "DNNL_MAX_CPU_ISA=${set};LD_PRELOAD=$<TARGET_FILE:older_cpu>")
endforeach()

# The kernels and decoders once more, built for ARM and run under qemu.
add_test(NAME FullNeon.KernelsAndDecodersPassTheirTests
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/neon/run.sh ${PROJECT_SOURCE_DIR}/build/arm64 ${CMAKE_CURRENT_BINARY_DIR}/neon)
set_tests_properties(FullNeon.KernelsAndDecodersPassTheirTests PROPERTIES
  LABELS full SKIP_REGULAR_EXPRESSION "Skipped\n\\./dev test-full installs")

test_program(allocation_tests SOURCES vae/allocation LINKS vae_cpu_decoders core_worker)
set_target_properties(allocation_tests PROPERTIES ENABLE_EXPORTS ON)

add_subdirectory(hip)
if(DECODEBENCH_HAS_VULKAN)
  add_subdirectory(vulkan)
else()
  add_skipped_test(Vulkan.All "this build has no vulkan device; docs/vulkan.md says what it takes")
endif()
