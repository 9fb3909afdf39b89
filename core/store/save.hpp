// From records to rows. The caller holds the transaction.
#pragma once

#include "core/records/run.hpp"
#include "core/store/sqlite.hpp"

namespace decodebench::store {

/// With all that it holds. Returns its id, which is a new one unless one is `wanted`.
std::int64_t put_run(const Database& database, const RunRecord& run,
                     std::optional<std::int64_t> wanted);

/// Adds or updates one case. Of `run`, only the header is read.
void put_case(const Database& database, const RunRecord& run, std::int64_t run_id,
              const CaseRecord& record);

}  // namespace decodebench::store
