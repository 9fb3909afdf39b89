// What git adds to a store: names for its runs, and an order for its history.
#pragma once

#include "core/store/store.hpp"

namespace decodebench::operations {

/// As Store::find_run, but `reference` may also be any name that git gives to a commit here.
std::int64_t find_run(const store::Store& store, const std::string& reference);

/// Asks git about the revisions of imported and older runs, and brings the change points up to
/// date.
void fill_in_commits(store::Store& store);

}  // namespace decodebench::operations
