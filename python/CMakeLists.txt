file(GLOB_RECURSE package CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} decodebench/*.py)
decodebench_ship(. ${DECODEBENCH_PRIVATE_DIR}/python worker.py pytest_plugin/decodebench_suite.py decodebench/py.typed ${package})
