// Finds the stored run that `--resume` means.
#pragma once

#include "core/store/store.hpp"

namespace decodebench::operations {

/// Returns the newest unfinished run that matches `planned` and the `seed`, if one is given, or
/// else the latest complete one. Returns nullopt if the campaign has never been run. Throws an
/// InputError if it has been run, but no run matches.
std::optional<RunRecord> find_run_to_resume(const store::Store& store, const RunRecord& planned,
                                            std::optional<std::int64_t> seed);

/// Makes a stored run ready to continue. If a shard has moved to another machine, its unfinished
/// cases start again, since all of a case's times must come from one machine.
RunRecord reopen(store::Store& store, std::int64_t id, const RunRecord& planned);

}  // namespace decodebench::operations
