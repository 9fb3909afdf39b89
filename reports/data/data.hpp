// Results for programs to read. docs/reports.md lists the fields, where what is unknown or not
// finite is null or empty.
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

/// The baseline against the first other variant, on the cases where each has a time.
std::string ninodes_json_of(const analysis::Summary& summary);

/// In the JSON form of Chrome's traces, which Perfetto opens.
std::string trace_of(const analysis::Summary& summary);

}  // namespace decodebench::reports
