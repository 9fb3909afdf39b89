// Sees to it that each revision in a race runs its own code.
//
// A run can reach other code in many ways: through an editable install, a search path, or a place
// that both builds install into. None of them is known here by its tool. Each revision runs once
// while its files are watched, and what it uses decides the remedy.
#pragma once

#include "core/revisions/foreign_files.hpp"

namespace decodebench::revisions {

class Isolation {
 public:
  /// Builds a revision, and plans the campaign in its tree.
  using MakeSide = std::function<Side(const Revision&)>;

  /// The first two must outlive it.
  Isolation(const Repository& repository, WorkTrees& trees, MakeSide make_side)
      : repository_(repository), trees_(trees), make_side_(std::move(make_side)) {}

  /// Returns the plan of their race. Throws an InputError, which names a file, if a revision cannot
  /// be made to use its own.
  campaign::Plan plan(const Revision& older, const Revision& newer);

 private:
  /// One revision, as its runs were last seen.
  struct Watched {
    Side side;
    WorkTree* tree = nullptr;
    Observation seen = {};
    std::vector<ForeignFile> foreign_files = {};
  };
  using Pair = std::array<Watched, 2>;

  /// Watches both. Returns a file that each build overwrites for the other, if there is one.
  std::optional<std::string> watch(Pair& pair);
  /// Throws if a command that compiles its own program into a shared place did so only for the
  /// first.
  void refuse_skipped_compilation(const Pair& pair) const;
  /// Adds redirects for the strays. Returns false if there is nothing more to try.
  bool redirect(const Pair& pair);
  /// Notes the files that the runs used in a redirected package, and that no commit holds.
  void note_generated_files(const Watched& one, const WorkTree& rival);
  void copy_generated_files(const WorkTree& tree) const;
  void refuse_shared_binaries(const Pair& pair, const std::vector<std::string>& changed) const;
  [[nodiscard]] std::vector<std::string> review(const Pair& pair,
                                                const std::optional<std::string>& shared) const;

  const Repository& repository_;
  WorkTrees& trees_;
  MakeSide make_side_;
  /// Where each generated file lies, by its path from the top of a tree.
  std::map<std::filesystem::path, std::filesystem::path> generated_;
};

}  // namespace decodebench::revisions
