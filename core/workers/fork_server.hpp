// Starts Python workers by forking a process that has already made their slow imports.
#pragma once

#include <filesystem>
#include <memory>

#include "core/system/process.hpp"

namespace decodebench::workers {

/// Has all later Python workers forked from a process that has run this Python file. It suits only
/// races of functions and modules, since a plugin may want to act before its imports. Python's
/// `race` asks for the same through $DECODEBENCH_PRELOAD.
void preload_in_python_workers(const std::filesystem::path& file);
bool forks_python_workers();

/// Returns a process like the worker that Process would start with these arguments. Throws a
/// Failure if the imports fail.
std::unique_ptr<system::Process> fork_python_worker(const std::vector<std::string>& argv,
                                                    const Texts& env,
                                                    const std::vector<int>& descriptors);

}  // namespace decodebench::workers
