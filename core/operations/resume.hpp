// Finds the stored run that `--resume` means.
#pragma once

#include "core/store/store.hpp"

namespace decodebench::operations {

/// The run that is the same as `planned`, and has the `seed` if one was asked for: the newest
/// unfinished one, or else the campaign's latest. None if the campaign has never been run. Throws
/// an InputError if it has, but only in another form.
std::optional<RunRecord> find_run_to_resume(const store::Store& store, const RunRecord& planned,
                                            std::optional<std::int64_t> seed);

/// Makes that run ready to go on. A shard may have been moved to another machine: its finished
/// cases then stay, and the others start again, since a case's times must all be one machine's.
RunRecord reopen(store::Store& store, std::int64_t id, const RunRecord& planned);

}  // namespace decodebench::operations
