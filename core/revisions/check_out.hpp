// Checks a commit out into a repository of its own, which borrows the user's objects.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace decodebench::revisions {

struct MissingSubmodule {
  std::filesystem::path folder;  ///< from the top of the repository
  std::string commit;
  bool is_in_checkout = false;  ///< the user has checked it out, but lacks this commit
};

/// Checks out the submodules too, and returns those whose commits the user's clone does not have.
std::vector<MissingSubmodule> check_out(const std::filesystem::path& source,
                                        const std::string& hash, const std::filesystem::path& tree);

}  // namespace decodebench::revisions
