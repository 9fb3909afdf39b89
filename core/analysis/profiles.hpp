// Compares two variants' profiles, function by function.
#pragma once

#include "core/records/result.hpp"

namespace decodebench::analysis {

/// The seconds that one call spends in a function, before and after.
struct FunctionTimes {
  std::string function;
  double before = 0;
  double after = 0;

  [[nodiscard]] double change() const { return after - before; }
};

/// Returns up to ten functions whose own time changed most, leaving out that of the functions which
/// they call. Those that moved in the same direction as the whole call come first.
std::vector<FunctionTimes> changed_functions(const Numbers& before, const Numbers& after);

/// A function in the merged call tree of two profiles. Its times include those of its callees.
struct CallNode {
  FunctionTimes times;
  /// The sum over its stacks of the larger of their two times, so that callees always fit within
  /// it.
  double width = 0;
  std::vector<CallNode> callees = {};
};

CallNode merge_call_trees(const Numbers& before, const Numbers& after);

}  // namespace decodebench::analysis
