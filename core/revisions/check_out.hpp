// Checks a commit out into a repository of its own, which borrows the user's objects.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace decodebench::revisions {

struct MissingSubmodule {
  std::filesystem::path folder;  ///< relative to the repository's root
  std::string commit;
  bool is_in_checkout = false;  ///< whether the user's checkout has the submodule at another commit
};

/// Checks commit `hash` of the repository `source` out into `tree`, with its submodules. Returns
/// the submodules whose commits the user's clone does not have.
std::vector<MissingSubmodule> check_out(const std::filesystem::path& source,
                                        const std::string& hash, const std::filesystem::path& tree);

}  // namespace decodebench::revisions
