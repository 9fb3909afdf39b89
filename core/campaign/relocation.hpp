// Where a revision's work tree stands in for the user's checkout.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "core/base/value.hpp"

namespace decodebench::campaign {

/// Changes to the environment that make programs use a work tree's files, and not the checkout's.
/// Paths are relative to the top of the repository.
struct Redirects {
  /// The folders that go first on PYTHONPATH.
  std::set<std::filesystem::path> python_roots;
  /// Any variable that names one of these files, or a folder above it, is made to name the tree's.
  std::set<std::filesystem::path> files;

  bool operator==(const Redirects&) const = default;
};

struct Relocation {
  std::filesystem::path from;  ///< the checkout
  std::filesystem::path to;    ///< the work tree
  Redirects redirects = {};
  /// The build, if it writes to a place that the revisions share, and so must run again whenever
  /// this revision's turn comes.
  std::string rebuild_command = {};
  /// The files that differ from the rival revision's, from the top. See prepare_rebuild.
  std::vector<std::string> changed_files = {};

  /// Maps an absolute path into the tree. One outside the checkout stays as it is.
  [[nodiscard]] std::filesystem::path relocate(const std::filesystem::path& path) const;
  /// Returns `own`, with the variables that the redirects change, whether they are its own or
  /// inherited.
  [[nodiscard]] Texts redirect_env(Texts own) const;
};

/// Whether the path is the folder, or lies below it. Neither is looked up on the disk.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace decodebench::campaign
