# CPack runs this before it packs. A .deb names its libraries as dependencies instead.
if(CPACK_GENERATOR STREQUAL TGZ)
  execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/../scripts/carry-libraries.sh ${CPACK_TEMPORARY_INSTALL_DIRECTORY}
                  COMMAND_ERROR_IS_FATAL ANY)
endif()
