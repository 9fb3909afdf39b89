// Finds the files that one revision used in place of its own.
#pragma once

#include "core/revisions/observe.hpp"

namespace decodebench::revisions {

/// A file outside a revision's tree that was used where the tree has a version of its own. It may
/// lie in the user's checkout or the rival's tree, or be an installed copy.
struct ForeignFile {
  std::filesystem::path used;
  std::filesystem::path own;  ///< from the top of the tree
  bool differs = false;       ///< whether using it can change the verdict
};

/// Compares what is used in one tree with that tree and its rival's.
class ForeignFileFinder {
 public:
  /// Both must outlive it.
  ForeignFileFinder(const WorkTree& own, const WorkTree& rival) : own_(own), rival_(rival) {}

  [[nodiscard]] std::vector<ForeignFile> in_build() const;
  [[nodiscard]] std::vector<ForeignFile> in_runs(const Observation& seen) const;
  /// Whether the file at this path from the top differs between the two trees, or is in only one.
  [[nodiscard]] bool differs(const std::filesystem::path& inner) const;

 private:
  [[nodiscard]] bool is_copy_of(const std::filesystem::path& used,
                                const std::filesystem::path& inner, bool runs_own_binary) const;

  const WorkTree& own_;
  const WorkTree& rival_;
};

/// Whether the file is a compiled program or library.
bool is_binary(const std::filesystem::path& file);

/// Returns the folder from which Python imports this file: the nearest one above it that is no
/// package.
std::filesystem::path import_root(const std::filesystem::path& file);

/// Returns the file's Python package as a path, such as "numpy/linalg", or "." if it lies in none.
std::filesystem::path package_of(const std::filesystem::path& file);

/// Returns all the Python packages below the folder, in the same form.
std::set<std::filesystem::path> packages_in(const std::filesystem::path& tree);

}  // namespace decodebench::revisions
