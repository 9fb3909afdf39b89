// Ensures that each revision in a race runs its own code.
//
// A run can reach other code in many ways: through an editable install, a search path, or a place
// that both builds install into. Nothing here knows about particular build tools. Each revision
// runs once while its use of files is traced, and the files that it uses decide the remedy.
#pragma once

#include "core/revisions/foreign_files.hpp"

namespace decodebench::revisions {

class Isolation {
 public:
  /// Builds a revision, and plans the campaign in its tree.
  using MakeSide = std::function<Side(const Revision&)>;

  /// The repository and the trees must outlive this object.
  Isolation(const Repository& repository, WorkTrees& trees, MakeSide make_side)
      : repository_(repository), trees_(trees), make_side_(std::move(make_side)) {}

  /// Returns the plan of the two revisions' race. Throws an InputError that names a file if a
  /// revision cannot be made to use its own version of that file.
  campaign::Plan plan(const Revision& older, const Revision& newer);

 private:
  /// One revision, with what was observed in its latest runs.
  struct TracedSide {
    Side side;
    WorkTree* tree = nullptr;
    Observation seen = {};
    std::vector<ForeignFile> foreign_files = {};
    Stamps installed = {};  ///< the files that its runs read and a build wrote outside the trees
  };
  using Pair = std::array<TracedSide, 2>;  ///< the older revision, then the newer

  /// Observes both revisions' runs. Returns a file that both builds overwrite, if there is one.
  std::optional<std::string> watch(Pair& pair);
  void observe_runs(TracedSide& own, const WorkTree& other,
                    const std::vector<std::size_t>& variants);
  /// Builds and observes each revision again, to learn what a build has written outside its tree.
  /// That may be a dependency, which stays as it is, or the project itself, which each build
  /// replaces. In the second case, returns one of the replaced files.
  std::optional<std::string> find_shared_install(Pair& pair,
                                                 const std::vector<std::size_t>& variants);
  void rebuild(const TracedSide& own);
  /// Throws if a command compiled its program into a shared place for the older revision only.
  void refuse_skipped_compilation(const Pair& pair) const;
  /// Adds redirects for the foreign files. Returns false if there is nothing more to try.
  bool add_redirects(const Pair& pair);
  /// Records the files of a redirected package that the runs used and that no commit holds.
  void note_generated_files(const TracedSide& own, const WorkTree& other);
  void copy_generated_files(const WorkTree& tree) const;
  /// Throws if both revisions would use one binary, although its sources may differ between them.
  void refuse_shared_binaries(const TracedSide& newer) const;
  /// Returns the remarks for the report. Throws if the runs use no file of either tree.
  [[nodiscard]] std::vector<std::string> review(
      const Pair& pair, const std::optional<std::string>& shared_install) const;

  const Repository& repository_;
  WorkTrees& trees_;
  MakeSide make_side_;
  /// Maps a generated file's relative path in a tree to the user's copy of that file.
  std::map<std::filesystem::path, std::filesystem::path> generated_;
};

}  // namespace decodebench::revisions
