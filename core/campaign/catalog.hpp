// Finds plugin libraries, and lists the devices, workloads and variants that they offer.
#pragma once

#include <deque>
#include <filesystem>
#include <string>
#include <vector>

#include "core/campaign/inspector.hpp"

namespace decodebench::campaign {

/// Returns where to look for plugins: `first`, then $DECODEBENCH_PLUGIN_PATH, then the bundled
/// plugins. The current folder is searched only if one of these names it.
std::vector<std::filesystem::path> search_path(const std::vector<std::string>& first);

/// Lists the bundled Python variants, each in a file WORKLOAD-VARIANT.py. They are
/// loaded only when asked for, since Python is slow to start and may be missing.
std::vector<std::filesystem::path> bundled_scripts();

/// The known libraries. If several offer the same name, the library that was added first wins.
class Catalog {
 public:
  struct Rejected {
    std::string path;
    Failure failure;
  };

  explicit Catalog(Inspector& inspector) : inspector_(inspector) {}

  /// Adds a library, or every *.so in a folder. Load failures are listed in rejected().
  void search(const std::filesystem::path& path);
  void search(const std::vector<std::filesystem::path>& paths) {
    for (const std::filesystem::path& path : paths) search(path);
  }
  /// Adds one library, or throws a Failure if it does not load. A Python file uses the default
  /// interpreter unless given another, and counts as a separate library for each interpreter.
  const LibraryInfo& add(const std::filesystem::path& library, Interpreter interpreter = {});
  /// Adds a description that has no file behind it, such as that of a campaign's commands.
  void add_builtin(LibraryInfo library) { libraries_.push_back(std::move(library)); }

  [[nodiscard]] const std::deque<LibraryInfo>& libraries() const { return libraries_; }
  [[nodiscard]] const std::vector<Rejected>& rejected() const { return rejected_; }
  [[nodiscard]] const LibraryInfo& library(const std::string& path) const;

  [[nodiscard]] std::vector<DeviceInfo> devices() const;
  [[nodiscard]] std::vector<WorkloadInfo> workloads() const;
  [[nodiscard]] std::vector<VariantInfo> variants(const std::string& workload) const;

  /// Suggests a fix for a name that no library offers, and lists the libraries that did not load.
  [[nodiscard]] std::string suggestion_for(const std::string& unknown,
                                           std::vector<std::string> known) const;

 private:
  Inspector& inspector_;
  std::deque<LibraryInfo> libraries_;
  std::vector<Rejected> rejected_;
};

}  // namespace decodebench::campaign
