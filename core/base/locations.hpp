// Where the program's own parts are. The build tree and an installed prefix have the same shape,
// and either may be moved.
#pragma once

#include <filesystem>
#include <string>

namespace decodebench {

std::filesystem::path installed_prefix();
std::filesystem::path worker_program();
std::filesystem::path installed_program();
std::filesystem::path launcher_program();
std::filesystem::path tracer_program();
std::filesystem::path python_worker();
std::filesystem::path bundled_plugin_folder();
std::filesystem::path rasteriser_library();

/// $DECODEBENCH_PYTHON, which may be a virtual environment's folder, or python3.
std::string default_interpreter();

/// $DECODEBENCH_CACHE, or `decodebench` in the user's cache folder. It may not exist yet.
std::filesystem::path cache_folder();

/// Where runs lock their devices.
std::filesystem::path lock_folder();

}  // namespace decodebench
