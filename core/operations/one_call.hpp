// One variant on one case, with nothing stored.
#pragma once

#include "core/campaign/load.hpp"
#include "core/check/findings.hpp"

namespace decodebench::operations {

struct CallRequest {
  std::string workload;
  std::string variant;
  std::optional<std::string> input;
  campaign::LoadOptions options;
};

campaign::Plan plan_call(const CallRequest& request);

struct CallResult {
  Seconds time{};
  std::vector<std::string> remarks;
  std::vector<std::string> files;
};

/// Saves the output in `file`, or in numbered ones. Throws an InputError or a VariantError.
CallResult call_once(const campaign::Plan& plan, const std::optional<std::string>& file,
                     double frames_per_second = 24);

/// Puts the variant through all that `check` does on one case, and through this many calls more.
check::Findings check_call(const campaign::Plan& plan, std::int64_t calls);

/// The command that starts a worker on its own, with a file of all that a runner would have asked.
std::vector<std::string> standalone_worker_argv(const campaign::Plan& plan, std::int64_t calls);

}  // namespace decodebench::operations
