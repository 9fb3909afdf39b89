// The record of a run that has not begun.
#pragma once

#include "core/campaign/plan.hpp"

namespace decodebench::runner {

struct RunRequest {
  std::string label;
  std::string command;
  Machine machine;
};

/// Its cases and their results are in the plan's order.
RunRecord describe_run(const campaign::Plan& plan, const RunRequest& request);

}  // namespace decodebench::runner
