// A Summary in each format.
#pragma once

#include <span>
#include <string>

#include "core/store/store.hpp"
#include "reports/summary.hpp"

namespace decodebench::reports {

/// The answer first, then each case, then the details.
std::string render_text(const Summary& summary);
/// docs/reports.md lists the fields. What is unknown, or not finite, is null.
std::string render_json(const Summary& summary);

std::string render_text(std::span<const store::RunListing> runs);
std::string render_json(std::span<const store::RunListing> runs);

}  // namespace decodebench::reports
