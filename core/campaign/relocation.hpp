// Maps paths and environment variables from the user's checkout to a revision's work tree.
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
  /// A variable that names one of these files, or a folder above it, is pointed into the work tree.
  std::set<std::filesystem::path> files;

  bool operator==(const Redirects&) const = default;
};

struct Relocation {
  std::filesystem::path from;  ///< The user's checkout.
  std::filesystem::path to;    ///< The revision's work tree.
  Redirects redirects = {};
  /// The build command, set only if the build writes to a place that both revisions share. It must
  /// then run again whenever this revision's turn comes.
  std::string rebuild_command = {};
  /// The files that differ between the two revisions, relative to the top of the repository.
  /// prepare_rebuild touches them, so that the build does not take them for up to date.
  std::vector<std::string> changed_files = {};

  /// Maps an absolute path into the work tree. A path outside the checkout stays as it is.
  [[nodiscard]] std::filesystem::path relocate(const std::filesystem::path& path) const;
  /// Returns `env` with every variable that must change for the work tree, whether that variable
  /// was in `env` or is inherited from this process.
  [[nodiscard]] Texts redirect_env(Texts env) const;
};

/// Returns whether `path` is `folder` or lies below it. It compares text, and follows no links.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace decodebench::campaign
