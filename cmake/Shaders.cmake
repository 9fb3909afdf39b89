# decodebench_add_shaders(TARGET FILE...) compiles GLSL compute shaders to SPIR-V as TARGET is built.
# For NAME.comp, its sources can then include "NAME.comp.h", which defines the array NAME_comp.
# This file is installed, for decodebench_add_plugin(). The build also runs it, to write each header.

if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${WORDS} words)
  file(WRITE ${HEADER} "static const uint32_t ${NAME}[] = ${words};\n")
  return()
endif()

function(decodebench_add_shaders target)
  find_program(DECODEBENCH_GLSLC glslc HINTS $ENV{VULKAN_SDK}/bin)
  if(NOT DECODEBENCH_GLSLC)
    message(FATAL_ERROR "${target} has shaders, which take glslc. On Debian or Ubuntu: apt install glslc")
  endif()
  if(DECODEBENCH_WERROR)
    set(strict -Werror)
  endif()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_shaders)
  file(MAKE_DIRECTORY ${folder})
  foreach(source IN LISTS ARGN)
    get_filename_component(source "${source}" ABSOLUTE)
    get_filename_component(file "${source}" NAME)
    string(MAKE_C_IDENTIFIER ${file} name)
    set(stem ${folder}/${file})
    add_custom_command(OUTPUT ${stem}.h
      COMMAND ${DECODEBENCH_GLSLC} --target-env=vulkan1.2 ${strict} -mfmt=c -MD -MF ${stem}.d -MT ${stem}.h
              ${source} -o ${stem}.words
      COMMAND ${CMAKE_COMMAND} -DWORDS=${stem}.words -DHEADER=${stem}.h -DNAME=${name}
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${source} DEPFILE ${stem}.d COMMENT "Compiling ${file}" VERBATIM)
    list(APPEND headers ${stem}.h)
  endforeach()
  add_custom_target(${target}_shaders DEPENDS ${headers})
  add_dependencies(${target} ${target}_shaders)
  set_property(GLOBAL APPEND PROPERTY DECODEBENCH_SHADER_TARGETS ${target}_shaders)
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()
