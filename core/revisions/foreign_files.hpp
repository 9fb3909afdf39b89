// Finds the files outside a revision's work tree that it used in place of its own.
#pragma once

#include "core/revisions/observe.hpp"

namespace decodebench::revisions {

/// A file outside a revision's tree that was used although the tree has its own version. It may be
/// in the user's checkout or the other revision's tree, or be an installed copy.
struct ForeignFile {
  std::filesystem::path used;
  std::filesystem::path own;  ///< the tree's own version, relative to the tree's root
  bool differs = false;       ///< whether using it can change the verdict
};

/// Compares the files that one revision used with those of its own tree and of the other tree.
class ForeignFileFinder {
 public:
  /// Both trees must outlive the finder.
  ForeignFileFinder(const WorkTree& own, const WorkTree& other) : own_(own), other_(other) {}

  [[nodiscard]] std::vector<ForeignFile> in_build() const;
  [[nodiscard]] std::vector<ForeignFile> in_runs(const Observation& seen) const;
  /// Whether the file at this relative path differs between the two trees, or is in only one.
  [[nodiscard]] bool differs(const std::filesystem::path& relative) const;

 private:
  /// Whether `used` looks like an installed copy of the tree's file at the `relative` path.
  [[nodiscard]] bool is_copy_of(const std::filesystem::path& used,
                                const std::filesystem::path& relative, bool runs_own_binary) const;

  const WorkTree& own_;
  const WorkTree& other_;
};

/// Whether the file is a compiled program or library.
bool is_binary(const std::filesystem::path& file);

/// Returns the file's nearest ancestor that is not a package, from which Python imports it.
std::filesystem::path import_root(const std::filesystem::path& file);

/// Returns the file's Python package as a path, such as "numpy/linalg", or "." if it lies in none.
std::filesystem::path package_of(const std::filesystem::path& file);

/// Returns all the Python packages below the folder, in the same form.
std::set<std::filesystem::path> packages_in(const std::filesystem::path& tree);

}  // namespace decodebench::revisions
