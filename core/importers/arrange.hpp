// Sets the entries of several files side by side, as one run.
#pragma once

#include "core/importers/detect.hpp"

namespace decodebench::importers {

struct Arrangement {
  std::string baseline;              ///< a variant, a file, a family or a parameter's value
  std::string machine;               ///< the host, in place of what the files say
  bool ignores_failure = false;      ///< a command's exit code does not void its times
  std::set<std::string> known = {};  ///< the identities of the cases that the store has
};

/// The run's UUID follows from what the files say, and not from their names, order or bytes. Its
/// remarks are the warnings. Throws an InputError for mixed formats or an unknown baseline.
RunRecord arrange(std::vector<Source> sources, const Arrangement& wanted);

}  // namespace decodebench::importers
