// Reads parts of records from the current row of a query.
#pragma once

#include "core/records/run.hpp"
#include "core/store/sqlite.hpp"

namespace decodebench::store {

/// Reads a row of raw_runs, except for the campaign's text.
RunRecord read_run(const Statement& row);
std::optional<Commit> read_commit(const Statement& row);
Machine read_machine(const Statement& row);
Status read_status(const Statement& row);

}  // namespace decodebench::store
