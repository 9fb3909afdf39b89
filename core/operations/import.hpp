// Imports other tools' result files into a store.
#pragma once

#include <filesystem>
#include <functional>

#include "core/records/run.hpp"

namespace decodebench::operations {

/// Unset fields come from the files, or from the stored run if the files were imported before.
struct ImportRequest {
  std::vector<std::string> files;  ///< each may be VARIANT=FILE; "-" is standard input
  std::filesystem::path store;
  std::string command;
  std::optional<std::string> baseline;
  std::optional<std::string> machine;
  std::optional<std::string> name;
  std::optional<std::string> revision;
  std::optional<std::string> label;
  bool ignores_failure = false;
};

/// Returns the stored run. Importing the same files again updates that run, and adds none.
RunRecord import_files(const ImportRequest& request,
                       const std::function<void(const std::string&)>& notice);

}  // namespace decodebench::operations
