// Runs one variant on one case without storing anything, for `exec` and `debug`.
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

/// Makes one call, and saves its output in `file`, or in numbered files if there are several
/// pictures or clips. Throws an InputError or a VariantError.
CallResult call_once(const campaign::Plan& plan, const std::optional<std::string>& file,
                     double frames_per_second = 24);

/// Runs all of `check`'s tests on the plan's case, with `calls` extra calls.
check::Findings check_call(const campaign::Plan& plan, std::int64_t calls);

/// Writes the requests that a runner would send to a file, and returns the argv of a worker that
/// replays them on its own.
std::vector<std::string> standalone_worker_argv(const campaign::Plan& plan,
                                                const campaign::PlannedCase& item,
                                                const campaign::PlannedVariant& variant,
                                                std::int64_t calls);
/// Does the same for the only case and variant of a plan, and throws if those cannot run. If the
/// case names a hard input, the worker gets that one.
std::vector<std::string> standalone_worker_argv(const campaign::Plan& plan, std::int64_t calls);

}  // namespace decodebench::operations
