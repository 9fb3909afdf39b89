# Finds the libraries that the project needs, and names all the missing ones in one error.
# debian-packages.txt lists their packages.

set(missing "")
# An active conda environment is on $PATH, and its libraries must not be mixed with the system's.
set(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH OFF)

# Like find_package, but it adds `name` to `missing` instead of failing.
macro(decodebench_find name package)
  find_package(${package} ${ARGN} QUIET)
  if(NOT ${package}_FOUND)
    list(APPEND missing "${name}")
  endif()
endmacro()

# For libraries whose CMake packages are absent, or ask for more than they need (Debian's oneDNN
# wants OpenCL's headers).
function(decodebench_import name target header library)
  find_path(${library}_INCLUDE_DIR ${header})
  find_library(${library}_LIBRARY ${library})
  if(NOT (${library}_INCLUDE_DIR AND ${library}_LIBRARY))
    set(missing ${missing} "${name}" PARENT_SCOPE)
  endif()
  add_library(${target} UNKNOWN IMPORTED)
  set_target_properties(${target} PROPERTIES
    IMPORTED_LOCATION ${${library}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${${library}_INCLUDE_DIR})
endfunction()

decodebench_find("POSIX threads" Threads)
decodebench_find("Boost 1.74 with Program_options" Boost 1.74 CONFIG COMPONENTS program_options)
decodebench_find("fmt 9" fmt 9)
decodebench_find("nlohmann/json 3.11" nlohmann_json 3.11)
decodebench_find(libpng PNG)
decodebench_find("SQLite 3.35" SQLite3 3.35)
decodebench_find(yaml-cpp yaml-cpp)
decodebench_import(xxHash imported::xxhash xxhash.h xxhash)

decodebench_find(pkg-config PkgConfig)
if(PkgConfig_FOUND)
  pkg_check_modules(re2 QUIET IMPORTED_TARGET re2)
  if(NOT re2_FOUND)
    list(APPEND missing RE2)
  endif()
  pkg_check_modules(rsvg IMPORTED_TARGET librsvg-2.0>=2.52) # without it there are no PNG plots
endif()

if(DECODEBENCH_DECODERS)
  decodebench_find(OpenMP OpenMP COMPONENTS CXX)
  decodebench_import(oneDNN imported::dnnl oneapi/dnnl/dnnl.hpp dnnl)
  decodebench_import(Highway imported::hwy hwy/highway.h hwy)
endif()

unset(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH)
if(missing)
  list(JOIN missing ", " missing)
  decodebench_stop_for_missing("these, which were not found: ${missing}")
endif()

link_libraries(Threads::Threads) # before glibc 2.34, threads are a library of their own
if(NOT TARGET yaml-cpp::yaml-cpp) # before 0.8
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()
