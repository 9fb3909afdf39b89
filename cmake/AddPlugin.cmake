# decodebench_add_plugin(NAME SOURCE...) builds libNAME.so against the plugin headers alone.
function(decodebench_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE decodebench::plugin)
  # A missing symbol should stop the build, not the campaign.
  target_link_options(${name} PRIVATE LINKER:--no-undefined
                      LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map)
endfunction()

# The same for a plugin that ships with the program, which finds it beside itself.
function(decodebench_bundle_plugin name)
  decodebench_add_plugin(${name} ${ARGN})
  target_compile_definitions(${name} PRIVATE DECODEBENCH_VERSION="${PROJECT_VERSION}")
  set_target_properties(${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${DECODEBENCH_PRIVATE_DIR}/plugins)
  install(TARGETS ${name} LIBRARY DESTINATION ${DECODEBENCH_PRIVATE_DIR}/plugins)
  add_dependencies(decodebench ${name})
endfunction()
