// The plugins that were found, and what they offer.
#pragma once

#include <deque>
#include <filesystem>
#include <string>
#include <vector>

#include "core/campaign/inspector.hpp"

namespace decodebench::campaign {

/// `first`, then $DECODEBENCH_PLUGIN_PATH, then the plugins beside the program. Never the current
/// folder, unless it is named.
std::vector<std::filesystem::path> search_path(const std::vector<std::string>& first);

/// The Python variants that ship with the program, each in a file WORKLOAD-VARIANT.py. They are
/// loaded only when asked for, since Python is slow to start and may be missing.
std::vector<std::filesystem::path> bundled_scripts();

/// Where libraries offer the same thing, the one added first is used.
class Catalog {
 public:
  struct Rejected {
    std::string path;
    Failure failure;
  };

  explicit Catalog(Inspector& inspector) : inspector_(inspector) {}

  /// Adds a library, or every *.so in a folder. Those that do not load are noted in rejected().
  void search(const std::filesystem::path& place);
  void search(const std::vector<std::filesystem::path>& places) {
    for (const std::filesystem::path& place : places) search(place);
  }
  /// Throws a Failure if the library does not load. A Python file without an interpreter gets the
  /// default one, and with each other one counts as another library.
  const LibraryInfo& add(const std::filesystem::path& library, Interpreter interpreter = {});
  /// One that is in no file.
  void offer(LibraryInfo library) { libraries_.push_back(std::move(library)); }

  [[nodiscard]] const std::deque<LibraryInfo>& libraries() const { return libraries_; }
  [[nodiscard]] const std::vector<Rejected>& rejected() const { return rejected_; }
  [[nodiscard]] const LibraryInfo& library(const std::string& path) const;

  [[nodiscard]] std::vector<DeviceInfo> devices() const;
  [[nodiscard]] std::vector<WorkloadInfo> workloads() const;
  [[nodiscard]] std::vector<VariantInfo> variants(const std::string& workload) const;

  /// The remedy for a name that no library offers. It mentions libraries that did not load.
  [[nodiscard]] std::string remedy(const std::string& unknown,
                                   std::vector<std::string> known) const;

 private:
  Inspector& inspector_;
  std::deque<LibraryInfo> libraries_;
  std::vector<Rejected> rejected_;
};

}  // namespace decodebench::campaign
