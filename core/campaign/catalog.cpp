#include "core/campaign/catalog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/locations.hpp"
#include "core/base/text.hpp"

namespace decodebench::campaign {

namespace fs = std::filesystem;

std::vector<fs::path> search_path(const std::vector<std::string>& first) {
  std::vector<fs::path> paths;
  for (const std::string& text : first) {
    paths.push_back(resolve_path(text, {}));
    if (!fs::exists(paths.back())) {
      throw InputError(fmt::format("--plugin-path {}: there is no such file or folder", text));
    }
  }
  const char* variable = std::getenv("DECODEBENCH_PLUGIN_PATH");
  for (const std::string& text : split(variable == nullptr ? "" : variable, ':')) {
    paths.push_back(resolve_path(text, {}));
  }
  paths.push_back(bundled_plugin_folder());
  return paths;
}

std::vector<fs::path> bundled_scripts() {
  std::set<fs::path> files;
  std::error_code ignored;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(bundled_plugin_folder(), ignored)) {
    if (is_python_file(entry.path())) files.insert(entry.path());
  }
  return {files.begin(), files.end()};
}

void Catalog::search(const fs::path& path) {
  std::set<fs::path> files;
  std::error_code error;
  if (fs::is_directory(path, error)) {
    for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
      if (entry.path().extension() == ".so") files.insert(entry.path());
    }
    if (error) rejected_.push_back({path.string(), {Status::error, error.message()}});
  } else {
    files.insert(path);
  }
  for (const fs::path& file : files) {
    try {
      add(file);
    } catch (const Failure& failure) {
      rejected_.push_back({file.string(), failure});
    }
  }
}

const LibraryInfo& Catalog::add(const fs::path& library, Interpreter interpreter) {
  std::error_code error;
  const std::string path = fs::canonical(library, error).string();
  if (error) throw Failure(Status::error, error.message());
  if (!fs::is_regular_file(path)) throw Failure(Status::error, "it is not a file");
  if (!is_python_file(path)) interpreter = {};
  if (is_python_file(path) && interpreter.program.empty())
    interpreter.program = default_interpreter();
  for (const LibraryInfo& known : libraries_) {
    if (known.path == path && known.interpreter == interpreter.program) return known;
  }
  return libraries_.emplace_back(inspector_.describe(path, interpreter));
}

const LibraryInfo& Catalog::library(const std::string& path) const {
  return *std::ranges::find(libraries_, path, &LibraryInfo::path);
}

std::vector<DeviceInfo> Catalog::devices() const {
  std::vector<DeviceInfo> all;
  for (const LibraryInfo& library : libraries_) {
    for (const DeviceInfo& device : library.devices) {
      if (find_named(all, device.name) == nullptr) all.push_back(device);
    }
  }
  return all;
}

std::vector<WorkloadInfo> Catalog::workloads() const {
  std::vector<WorkloadInfo> all;
  for (const LibraryInfo& library : libraries_) {
    all.insert(all.end(), library.workloads.begin(), library.workloads.end());
  }
  return all;
}

std::vector<VariantInfo> Catalog::variants(const std::string& workload) const {
  std::vector<VariantInfo> all;
  for (const LibraryInfo& library : libraries_) {
    for (const VariantInfo& variant : library.variants) {
      if (variant.workload == workload) all.push_back(variant);
    }
  }
  return all;
}

std::string Catalog::suggestion_for(const std::string& unknown,
                                    std::vector<std::string> known) const {
  std::ranges::sort(known);
  known.erase(std::unique(known.begin(), known.end()), known.end());
  std::string text = suggest(unknown, known);
  for (const Rejected& library : rejected_) {
    text += fmt::format("\n  {} was not loaded: {}", library.path, library.failure.message);
  }
  return text;
}

}  // namespace decodebench::campaign
