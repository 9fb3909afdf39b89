// Runs a program under a sampling profiler, and returns its call stacks.
#pragma once

#include "core/base/value.hpp"
#include "core/profile/machine_code.hpp"
#include "core/system/launch.hpp"

namespace decodebench::profile {

enum class Profiler : std::uint8_t {
  perf,   ///< for compiled code
  py_spy  ///< for Python
};

/// Returns how to launch the program under a profiler, given the profiler's own argv.
using LaunchUnder = std::function<system::Launch(const std::vector<std::string>& profiler)>;

struct Recording {
  /// The number of samples in each call stack. A stack is its functions, outermost first, joined by
  /// ";".
  Numbers stacks;
  std::vector<Symbol> symbols = {};  ///< only from perf
};

/// Profiles a program and its children. Throws a Failure, which says how to install the
/// profiler if that is missing.
Recording record_stacks(Profiler profiler, const LaunchUnder& launch_under);

}  // namespace decodebench::profile
