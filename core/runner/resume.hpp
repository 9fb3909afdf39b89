// Finds the stored run that `--resume` means.
#pragma once

#include "core/store/store.hpp"

namespace decodebench::runner {

/// What keeps samples of `planned` from being added to `stored`; empty if nothing does.
std::string obstacle_to_resuming(const RunRecord& stored, const RunRecord& planned);

/// The newest run that is the same as `planned`: an unfinished one, or the campaign's latest. None
/// if the campaign has never been run. Throws an InputError if it has, but only in another form.
std::optional<RunRecord> find_run_to_resume(const store::Store& store, const RunRecord& planned);

}  // namespace decodebench::runner
