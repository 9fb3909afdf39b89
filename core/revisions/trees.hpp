// Commits, checked out and built in folders of our own.
#pragma once

#include <functional>

#include "core/base/descriptor.hpp"
#include "core/base/stamps.hpp"
#include "core/revisions/check_out.hpp"
#include "core/revisions/pairing.hpp"

namespace decodebench::revisions {

struct Build {
  std::string command;  ///< for a shell; it may be empty
  Seconds timeout = Seconds::max();
  bool is_watched = true;  ///< whether the files that builds and runs use are traced
};

/// A stretch of time, by the clock that dates files.
struct Period {
  std::chrono::system_clock::time_point began;
  std::chrono::system_clock::time_point ended;

  /// Whether the file was last changed in it.
  [[nodiscard]] bool covers_change_of(const std::string& path) const;
};

/// Runs `work`, and returns when it ran. Nothing before or after it falls in the same tick of that
/// clock.
Period period_of(const std::function<void()>& work);

struct WorkTree {
  campaign::Relocation place;
  std::vector<MissingSubmodule> missing_submodules;  ///< that the build has not fetched either
  Period last_build;
  Paths read_by_build;  ///< the sources in the user's checkout that its build read
  FirstAnswers first_answers;
};

/// Each tree is a repository of its own that borrows the user's objects, so the user's learns
/// nothing of it. All are removed with this; or by a later one, if the program is killed.
class WorkTrees {
 public:
  /// `step` is told of each build.
  WorkTrees(std::filesystem::path root, Build build, std::function<void(const std::string&)> step);
  WorkTrees(const WorkTrees&) = delete;
  WorkTrees& operator=(const WorkTrees&) = delete;
  ~WorkTrees();

  /// Throws a Failure if it does not build.
  WorkTree& ensure_built(const Revision& revision);
  /// Runs the build in the tree, and returns the files that it read. Throws a Failure if it fails.
  Paths run_build(WorkTree& tree);
  /// Frees the disk of all but these.
  void keep_only(const std::set<std::string>& hashes);

  [[nodiscard]] const Build& build() const { return build_; }
  /// Whether the path lies in any of the trees.
  [[nodiscard]] bool holds(const std::filesystem::path& path) const;
  [[nodiscard]] bool was_written_by_a_build(const std::string& path) const;
  /// Takes files that the builds wrote outside the trees. Any that names a tree when the trees are
  /// removed, as an editable install does, is made to name the checkout.
  void note_installed(const Paths& files) { installed_.insert(files.begin(), files.end()); }

  [[nodiscard]] const campaign::Redirects& redirects() const { return redirects_; }
  /// They apply to all the trees, and to every later build.
  void set_redirects(const campaign::Redirects& redirects);

 private:
  std::filesystem::path root_;
  Build build_;
  std::function<void(const std::string&)> step_;
  std::filesystem::path folder_;
  Descriptor lock_;
  campaign::Redirects redirects_;
  std::map<std::string, WorkTree> built_;
  std::vector<Period> builds_;
  Paths installed_;
};

}  // namespace decodebench::revisions
