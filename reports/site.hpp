// A history as a folder of linked pages.
#pragma once

#include "core/analysis/history.hpp"
#include "core/store/store.hpp"

namespace decodebench::reports {

/// An index, a page for each series, and one for each of their runs. Returns the index's path.
std::filesystem::path write_site(const analysis::History& history, const store::Store& store,
                                 const std::filesystem::path& folder);

}  // namespace decodebench::reports
