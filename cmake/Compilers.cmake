# Enables C and C++, or stops with the command that installs what the build needs.

# Stops the build, because `what` is missing. The command lists every package, so that one run of it is enough.
function(decodebench_stop_for_missing what)
  file(STRINGS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/debian-packages.txt packages)
  list(JOIN packages " " packages)
  message(FATAL_ERROR
    "Building decodebench needs ${what}. On Debian 12, this command installs all that it needs:\n"
    "  sudo apt-get update && sudo apt-get install -y ${packages}\n"
    "On a system that lacks these packages, or has them too old, run `./dev wheel` in a clone. "
    "It fetches a compiler and libraries of its own, and makes a wheel for pip.")
endfunction()

include(CheckLanguage)
foreach(language CXX C)
  check_language(${language})
  if(NOT CMAKE_${language}_COMPILER)
    unset(CMAKE_${language}_COMPILER CACHE) # so that the next run looks again
    decodebench_stop_for_missing("a compiler for C and C++")
  endif()
endforeach()
enable_language(C CXX)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
  decodebench_stop_for_missing("GCC 12 or later, and this is GCC ${CMAKE_CXX_COMPILER_VERSION}")
endif()
