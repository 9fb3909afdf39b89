// Arranges the entries of several imported files as the cases and variants of one run.
#pragma once

#include "core/importers/detect.hpp"

namespace decodebench::importers {

struct ImportOptions {
  std::string baseline;  ///< The name of a variant, a file or a family, or a parameter's value.
  std::string machine;   ///< Overrides the host name that the files give.
  bool ignores_failure = false;      ///< Whether to keep the times of commands that failed.
  std::set<std::string> known = {};  ///< The identities of the cases that the store has already.
};

/// Builds the run, with any warnings as its remarks. Its UUID depends on the files' results, not
/// their names, order or bytes. Throws an InputError for mixed formats or an unknown baseline.
RunRecord arrange(std::vector<Source> sources, const ImportOptions& options);

}  // namespace decodebench::importers
