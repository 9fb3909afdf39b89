set(sources bisect check command compare debug delete doctor exec history import label live_line main merge new_plugin
  plugins progress query race racing report reveal run runs schema stored_runs submit tune)
list(TRANSFORM sources APPEND .cpp)
add_executable(decodebench ${sources})
target_link_libraries(decodebench PRIVATE kit reports Boost::program_options)
add_dependencies(decodebench decodebench-launcher decodebench-tracer decodebench-worker python_worker)
install(TARGETS decodebench RUNTIME DESTINATION bin)
