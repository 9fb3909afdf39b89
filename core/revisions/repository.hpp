// Queries the user's git repository, and never writes to it.
#pragma once

#include <filesystem>

#include "core/records/run.hpp"

namespace decodebench::revisions {

struct Revision {
  std::string name;  ///< as the user wrote it, or a short hash
  Commit commit;
};

struct Range {
  Revision older;
  Revision newer;
};

/// Every member throws an InputError that says what git could not find.
class Repository {
 public:
  /// Opens the repository that contains the current folder.
  Repository();

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  /// Parses "A..B", or "A...B", which starts at the merge base of the two.
  [[nodiscard]] Range range(const std::string& text) const;
  [[nodiscard]] Revision revision(const std::string& name) const;
  /// Returns the hashes from the older to the newer commit, both included. Each is a parent of the
  /// next: its first parent that descends from the older commit.
  [[nodiscard]] std::vector<std::string> ancestry_path(const Range& range) const;
  /// Returns the branch that `merge` joined to `parent`, from their merge base to its tip. Returns
  /// nullopt if the commit is not a merge.
  [[nodiscard]] std::optional<Range> merged_branch(const std::string& merge,
                                                   const std::string& parent) const;
  /// Returns the relative paths of the files and submodules that differ between the two ends.
  [[nodiscard]] std::vector<std::string> changed_files(const Range& range) const;
  /// Whether this commit is checked out with uncommitted changes.
  [[nodiscard]] bool is_dirty_at(const std::string& hash) const;

 private:
  std::filesystem::path root_;
};

}  // namespace decodebench::revisions
