// Writes results in machine-readable formats. docs/reports.md lists the fields. A value that is
// unknown or not finite is null in JSON and empty in CSV.
#pragma once

#include "core/analysis/comparison.hpp"
#include "core/analysis/history.hpp"
#include "core/analysis/summary.hpp"
#include "core/operations/bisect.hpp"

namespace decodebench::reports {

std::string json_of(const analysis::Summary& summary);
std::string json_of(const analysis::Comparison& comparison);
std::string json_of(const analysis::History& history);
std::string json_of(const operations::Bisection& bisection);
std::string json_of(std::span<const store::RunListing> runs);

std::string csv_of(const analysis::Summary& summary);
std::string csv_of(const analysis::Comparison& comparison);
std::string csv_of(const analysis::History& history);
std::string csv_of(std::span<const store::RunListing> runs);

/// Writes rocm-ninodes' layout, which holds only the baseline and the first other variant, on the
/// cases where each has a time.
std::string ninodes_json_of(const analysis::Summary& summary);

/// Writes Chrome's trace event format, which Perfetto opens.
std::string trace_of(const analysis::Summary& summary);

}  // namespace decodebench::reports
