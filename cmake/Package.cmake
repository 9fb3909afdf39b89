# The shipped campaigns with their schema, the manual, and the packages.

file(GLOB campaigns CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/configs configs/*.yaml)
decodebench_ship(configs share/decodebench/configs ${campaigns})
# For `doctor --gpu`.
foreach(name kl16.original kl16.answers taesd.diffusers taesd.answers wan.diffusers wan.answers)
  decodebench_ship(tests/golden share/decodebench/golden ${name}.safetensors)
endforeach()

set(schema ${PROJECT_BINARY_DIR}/share/decodebench/campaign.schema.json)
install(CODE "execute_process(COMMAND \"${CMAKE_COMMAND}\" -E env --unset=DECODEBENCH_PLUGIN_PATH
  \"$<TARGET_FILE:decodebench>\" schema -o \"${schema}\" COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${schema} DESTINATION share/decodebench)
install(FILES CHANGELOG.md CONTRIBUTING.md LICENSE README.md DESTINATION share/doc/decodebench)
install(FILES LICENSE DESTINATION share/doc/decodebench RENAME copyright)
install(DIRECTORY docs DESTINATION share/doc/decodebench)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/CarryLibraries.cmake)
set(CPACK_PACKAGE_CONTACT "The decodebench developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Races variants of a decoder or kernel, and checks their answers")
set(CPACK_PACKAGE_DESCRIPTION "It keeps every timing in SQLite, and gives a verdict with an interval.")
set(CPACK_PACKAGE_FILE_NAME decodebench-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libvulkan1, mesa-vulkan-drivers | vulkan-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, git, glslc, pkg-config, python3")
include(CPack)
