// From a row to the part of a record that it holds.
#pragma once

#include "core/records/run.hpp"
#include "core/store/sqlite.hpp"

namespace decodebench::store {

/// A row of raw_runs, less the campaign's text.
RunRecord run_in(const Statement& row);
std::optional<Commit> commit_in(const Statement& row);
Machine machine_in(const Statement& row);
Status status_in(const Statement& row);

}  // namespace decodebench::store
