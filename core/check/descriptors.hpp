// Checks a library's descriptors without running it, and chooses the cases to run it on.
#pragma once

#include "core/campaign/catalog.hpp"
#include "core/campaign/node.hpp"
#include "core/check/findings.hpp"

namespace decodebench::check {

/// Returns a location that makes errors start with `title`, for values that come from no file.
campaign::Location location_named(const std::string& title);

/// The catalog must hold this library and every library that it may refer to.
Findings check_descriptors(const LibraryInfo& library, const campaign::Catalog& catalog);

/// Returns the cases on which to check a workload's variants. Each is a list of KEY=VALUE, and the
/// first is the most ordinary.
std::vector<std::vector<std::string>> cases_to_try(const WorkloadInfo& workload);

}  // namespace decodebench::check
