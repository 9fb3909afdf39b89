// The user's repository, which is only ever read.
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
  /// The one around the current folder.
  Repository();

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  /// From A..B; or from A...B, which starts where the two parted.
  [[nodiscard]] Range range(const std::string& text) const;
  [[nodiscard]] Revision revision(const std::string& name) const;
  /// The hashes from the older to the newer, both included. Each is a parent of the next: the first
  /// parent, if that comes after the older.
  [[nodiscard]] std::vector<std::string> ancestry_path(const Range& range) const;
  /// What a merge brought in beside this parent, from where the two parted. None for another
  /// commit.
  [[nodiscard]] std::optional<Range> merged_branch(const std::string& merge,
                                                   const std::string& parent) const;
  /// The paths from the top of the files and submodules that differ between the two.
  [[nodiscard]] std::vector<std::string> changed_files(const Range& range) const;
  /// Whether this commit is checked out, and has changes on top.
  [[nodiscard]] bool is_dirty_at(const std::string& hash) const;

 private:
  std::filesystem::path root_;
};

}  // namespace decodebench::revisions
