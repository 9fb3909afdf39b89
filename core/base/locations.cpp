#include "core/base/locations.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <optional>
#include <string>

namespace decodebench {

namespace fs = std::filesystem;

namespace {

/// Returns PREFIX/lib/decodebench. This code runs either in PREFIX/bin/decodebench, or in the
/// worker, whose program and shared library both lie in that folder.
fs::path private_folder() {
  Dl_info info{};
  const bool in_library = ::dladdr(reinterpret_cast<void*>(&private_folder), &info) != 0 &&
                          std::string_view(info.dli_fname).ends_with(".so");
  const fs::path folder =
      (in_library ? fs::absolute(info.dli_fname) : fs::read_symlink("/proc/self/exe"))
          .parent_path();
  return folder.filename() == "decodebench" ? folder : folder.parent_path() / "lib" / "decodebench";
}

std::optional<fs::path> folder_from(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return fs::absolute(value);
}

}  // namespace

fs::path installed_prefix() { return private_folder().parent_path().parent_path(); }

fs::path installed_program() { return installed_prefix() / "bin" / "decodebench"; }

fs::path python_worker() { return private_folder() / "python" / "worker.py"; }

std::string default_interpreter() {
  const char* named = std::getenv("DECODEBENCH_PYTHON");
  if (named == nullptr || *named == '\0') return "python3";
  const fs::path inside = fs::path(named) / "bin" / "python";
  std::error_code ignored;
  return fs::exists(inside, ignored) ? inside.string() : named;
}

fs::path worker_program() { return private_folder() / "decodebench-worker"; }

fs::path launcher_program() { return private_folder() / "decodebench-launcher"; }

fs::path tracer_program() { return private_folder() / "decodebench-tracer"; }

fs::path bundled_plugin_folder() { return private_folder() / "plugins"; }

bool is_bundled(const fs::path& library) {
  return library.parent_path() == bundled_plugin_folder();
}

fs::path rasteriser_library() { return private_folder() / "librasteriser.so"; }

// $TMPDIR is ignored, since it may differ between two runs that must see each other's locks.
fs::path lock_folder() { return folder_from("DECODEBENCH_LOCKS").value_or("/tmp"); }

fs::path cache_folder() {
  if (const auto own = folder_from("DECODEBENCH_CACHE")) return *own;
  if (const auto xdg = folder_from("XDG_CACHE_HOME")) return *xdg / "decodebench";
  if (const auto home = folder_from("HOME")) return *home / ".cache" / "decodebench";
  return fs::temp_directory_path() / ("decodebench-" + std::to_string(::getuid()));
}

}  // namespace decodebench
