// Uses git to find a store's runs by commit, and to put its history in order.
#pragma once

#include "core/store/store.hpp"

namespace decodebench::operations {

/// Like Store::find_run, but also accepts any git name of a commit in the current repository.
std::int64_t find_run(const store::Store& store, const std::string& reference);

/// Asks git about the revisions of imported and older runs, and updates the change points.
void fill_in_commits(store::Store& store);

}  // namespace decodebench::operations
