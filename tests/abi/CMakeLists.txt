# Plugins built against a release's frozen headers, and none of today's.
add_custom_target(frozen_plugins)
function(frozen_plugin name release source)
  add_library(${name} MODULE ${release}/${source})
  target_include_directories(${name} SYSTEM PRIVATE ${release})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ../fixtures)
  add_dependencies(frozen_plugins ${name})
endfunction()
frozen_plugin(frozen 1 frozen.c)
frozen_plugin(frozen_tuning 1 frozen_tuning.c)
frozen_plugin(frozen_additions a10c3f2 frozen.cpp)

# The same source, built against the latest release's headers and against today's.
add_library(released_layout STATIC layout.cpp)
target_include_directories(released_layout SYSTEM PRIVATE a10c3f2)
target_compile_definitions(released_layout PRIVATE LAYOUT=released_layout)
add_library(present_layout STATIC layout.cpp)
target_link_libraries(present_layout PRIVATE decodebench::plugin)
target_compile_definitions(present_layout PRIVATE LAYOUT=present_layout)

# A released plugin's source must go on compiling, too.
add_library(frozen_source OBJECT a10c3f2/frozen.cpp)
target_link_libraries(frozen_source PRIVATE decodebench::plugin)
add_dependencies(frozen_plugins frozen_source)
