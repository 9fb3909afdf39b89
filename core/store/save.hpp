// Writes records as rows. The caller must hold a transaction.
#pragma once

#include "core/records/run.hpp"
#include "core/store/sqlite.hpp"

namespace decodebench::store {

/// Inserts a run with all that it contains. Returns its id, which is `wanted` if that is given.
std::int64_t put_run(const Database& database, const RunRecord& run,
                     std::optional<std::int64_t> wanted);

/// Inserts or updates one case. Only the header of `run` is read, and not its cases.
void put_case(const Database& database, const RunRecord& run, std::int64_t run_id,
              const CaseRecord& record);

}  // namespace decodebench::store
