// Writes a history as a folder of linked HTML pages.
#pragma once

#include "core/analysis/history.hpp"
#include "core/store/store.hpp"

namespace decodebench::reports {

/// Writes an index, a page for each series and a page for each run. Returns the index's path.
std::filesystem::path write_site(const analysis::History& history, const store::Store& store,
                                 const std::filesystem::path& folder);

}  // namespace decodebench::reports
