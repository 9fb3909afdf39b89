// Finds the program's own files and folders. The build tree and an installed prefix have the same
// layout, and either may be moved.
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
/// Whether a plugin lies in bundled_plugin_folder().
bool is_bundled(const std::filesystem::path& library);
std::filesystem::path rasteriser_library();

/// Returns $DECODEBENCH_PYTHON, which may name a virtual environment's folder, or else "python3".
std::string default_interpreter();

/// Returns $DECODEBENCH_CACHE, or `decodebench` in the user's cache folder. It may not exist yet.
std::filesystem::path cache_folder();

/// Returns the folder for lock files: $DECODEBENCH_LOCKS, or else /tmp.
std::filesystem::path lock_folder();

}  // namespace decodebench
