// Runs git, and looks up commits. The look-ups never change the repository.
#pragma once

#include <filesystem>

#include "core/records/run.hpp"
#include "core/system/process.hpp"

namespace decodebench::system {

ProcessResult git(const std::filesystem::path& folder, const std::vector<std::string>& argv,
                  const Texts& env = {});

/// Returns the hash of the commit that is checked out in `folder`, followed by "-dirty" if there
/// are changes. Returns an empty string outside a repository.
std::string git_revision(const std::filesystem::path& folder);

/// Returns the hash of the commit that a branch, tag or other revision names, or an empty string.
std::string resolve_commit(const std::filesystem::path& folder, const std::string& name);

/// Returns the commit of each revision that is a hash known to the repository. Others are left out.
std::map<std::string, Commit> find_commits(const std::filesystem::path& folder,
                                           const std::set<std::string>& revisions);

}  // namespace decodebench::system
