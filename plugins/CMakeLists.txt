decodebench_bundle_plugin(cpu cpu/cpu.cpp)
target_link_libraries(cpu PRIVATE Threads::Threads)

add_subdirectory(vae)
