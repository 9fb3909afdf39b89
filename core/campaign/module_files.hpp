// Turns the files given to `race --modules`, which are in KernelBench's format, into a campaign.
#pragma once

#include "core/campaign/load.hpp"

namespace decodebench::campaign {

struct ModuleFiles {
  std::string problems;                 ///< A problem's file, or a folder of them.
  std::vector<std::string> candidates;  ///< Files, or folders of them.
  std::string device;                   ///< PyTorch's name for it. If it is empty, PyTorch chooses.
  bool with_compiled = false;           ///< Whether torch.compile of the problem races too.
};

/// Plans the race. An assignment that is not a setting overrides a size in the problems that have
/// it. Throws an InputError if no problem can be raced.
Plan plan_modules(const ModuleFiles& files, LoadOptions options, Inspector& inspector);

}  // namespace decodebench::campaign
