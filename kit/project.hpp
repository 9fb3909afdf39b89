// Generates the files of a new plugin project, for `decodebench new-plugin`.
#pragma once

#include <string>
#include <vector>

#include "core/base/value.hpp"

namespace decodebench::kit {

struct Request {
  std::string name;
  std::string language;
  std::string workload;  ///< a workload that has a template, or "new"
};

struct Project {
  /// The contents of each file, by its name.
  Texts files;
  std::string source;              ///< the file to edit
  std::vector<std::string> steps;  ///< the commands that build, check and race the plugin
};

/// Throws an InputError for an invalid name, or a language and workload that have no template.
Project make_project(const Request& request);

}  // namespace decodebench::kit
