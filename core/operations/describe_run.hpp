// Turns a plan into the record of a run that has not begun.
#pragma once

#include "core/campaign/plan.hpp"
#include "core/records/run.hpp"

namespace decodebench::operations {

struct RunOrigin {
  std::string label;
  std::string command;
  Machine machine;
};

/// The cases and their results are in the plan's order.
RunRecord describe_run(const campaign::Plan& plan, const RunOrigin& origin);

}  // namespace decodebench::operations
