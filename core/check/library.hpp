// Tests a library against the rules of plugin.h.
#pragma once

#include <functional>

#include "core/campaign/load.hpp"
#include "core/check/findings.hpp"

namespace decodebench::check {

struct CheckRequest {
  campaign::LoadOptions options;      ///< its assignments apply to every case
  std::vector<std::string> variants;  ///< globs of the variants to check; empty for all
  /// Called with the name of each device, workload or variant before it is checked.
  std::function<void(const std::string&)> on_subject;
};

/// Throws an InputError if an assignment is bad.
Findings check_library(const std::filesystem::path& library, CheckRequest request);

}  // namespace decodebench::check
