// Reads parts of records from the current row of a query.
#pragma once

#include "core/records/run.hpp"
#include "core/store/sqlite.hpp"

namespace decodebench::store {

/// Reads a row of raw_runs, except for the campaign's text.
RunRecord run_in(const Statement& row);
std::optional<Commit> commit_in(const Statement& row);
Machine machine_in(const Statement& row);
Status status_in(const Statement& row);

}  // namespace decodebench::store
