// Other tools' files, into a store.
#pragma once

#include <filesystem>
#include <functional>

#include "core/records/run.hpp"

namespace decodebench::operations {

/// What is left out comes from the files; or, if they have been imported before, from that run.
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

RunRecord import_files(const ImportRequest& request,
                       const std::function<void(const std::string&)>& notice);

}  // namespace decodebench::operations
