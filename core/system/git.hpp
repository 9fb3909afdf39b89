// Questions for git. None of them changes the repository.
#pragma once

#include <filesystem>

#include "core/records/run.hpp"
#include "core/system/process.hpp"

namespace decodebench::system {

ProcessResult git(const std::filesystem::path& folder, const std::vector<std::string>& argv,
                  const Texts& env = {});

/// The commit that `folder` is checked out at, with "-dirty" if it has changes; empty outside git.
std::string git_revision(const std::filesystem::path& folder);

/// The hash of the commit that a branch, a tag or the like names; empty if it names none.
std::string resolve_commit(const std::filesystem::path& folder, const std::string& name);

/// By revision, for those of the revisions that are hashes which the repository has.
std::map<std::string, Commit> find_commits(const std::filesystem::path& folder,
                                           const std::set<std::string>& revisions);

}  // namespace decodebench::system
