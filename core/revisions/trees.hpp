// Checks commits out and builds them, in temporary work trees in the cache folder.
#pragma once

#include <functional>

#include "core/base/descriptor.hpp"
#include "core/base/stamps.hpp"
#include "core/revisions/check_out.hpp"
#include "core/revisions/pairing.hpp"

namespace decodebench::revisions {

struct Build {
  std::string command;  ///< a shell command, or empty if there is nothing to build
  Seconds timeout = Seconds::max();
  bool is_watched = true;  ///< whether the files that builds and runs use are traced
};

/// An interval on the system clock, which is the clock of files' timestamps.
struct Period {
  std::chrono::system_clock::time_point began;
  std::chrono::system_clock::time_point ended;

  /// Whether the file's last change falls in this period.
  [[nodiscard]] bool covers_change_of(const std::string& path) const;
};

/// Runs `work`, and returns when it ran. It pauses before and after, so that no other change of a
/// file falls in the same tick of the clock.
Period period_of(const std::function<void()>& work);

struct WorkTree {
  campaign::Relocation relocation;
  /// The submodules that neither the user's clone had nor the build fetched.
  std::vector<MissingSubmodule> missing_submodules;
  Period last_build;
  Paths read_by_build;  ///< the sources in the user's checkout that its build read
  FirstAnswers first_answers;

  [[nodiscard]] const std::filesystem::path& root() const { return relocation.to; }
};

/// Owns the work trees. Each is a repository of its own that borrows the user's objects, so the
/// user's repository is not changed. The destructor removes them. If the program is killed first,
/// the next WorkTrees does.
class WorkTrees {
 public:
  /// `on_build` is called with a line of progress before each build.
  WorkTrees(std::filesystem::path root, Build build,
            std::function<void(const std::string&)> on_build);
  WorkTrees(const WorkTrees&) = delete;
  WorkTrees& operator=(const WorkTrees&) = delete;
  ~WorkTrees();

  /// Returns the revision's tree, which is checked out and built on first use. Throws a Failure if
  /// the build fails.
  WorkTree& ensure_built(const Revision& revision);
  /// Runs the build in the tree, and returns the files that it read. Throws a Failure if it fails.
  Paths run_build(WorkTree& tree);
  /// Removes the trees of all other commits.
  void keep_only(const std::set<std::string>& hashes);

  [[nodiscard]] const Build& build() const { return build_; }
  /// Whether the path lies in any of the trees.
  [[nodiscard]] bool contains(const std::filesystem::path& path) const;
  [[nodiscard]] bool was_written_by_a_build(const std::string& path) const;
  /// Records files that the builds wrote outside the trees. When the trees are removed, any of
  /// these that names a tree, as an editable install does, is changed to name the checkout.
  void note_installed(const Paths& files) { installed_.insert(files.begin(), files.end()); }

  [[nodiscard]] const campaign::Redirects& redirects() const { return redirects_; }
  /// Sets the redirects for all the trees and for every later build.
  void set_redirects(const campaign::Redirects& redirects);

 private:
  std::filesystem::path root_;
  Build build_;
  std::function<void(const std::string&)> on_build_;
  std::filesystem::path folder_;
  Descriptor lock_;
  campaign::Redirects redirects_;
  std::map<std::string, WorkTree> built_;
  std::vector<Period> builds_;
  Paths installed_;
};

}  // namespace decodebench::revisions
