// Races of commands, and of two revisions.
#pragma once

#include "core/operations/run.hpp"
#include "core/revisions/isolation.hpp"

namespace decodebench::operations {

struct RaceRequest : RunRequest {
  std::optional<campaign::CommandLine> commands;  ///< in place of the campaign
  std::vector<std::string> plugin_path;           ///< as it was given, since a build may make it
  std::optional<std::string> revisions;           ///< as "A..B"
  revisions::Build build;
};

RunResult race(const RaceRequest& request, Progress& progress);

/// Plans the request's races between any revisions of the repository around the current folder.
class RevisionRaces {
 public:
  /// Both must outlive it.
  RevisionRaces(const RaceRequest& request, Progress& progress);

  [[nodiscard]] const revisions::Repository& repository() const { return repository_; }
  [[nodiscard]] const revisions::Range& range() const { return range_; }
  /// Builds both. Throws a VariantError if one does not build, and an InputError if the campaign
  /// does not suit it or it cannot be made to run its own code.
  campaign::Plan plan(const revisions::Revision& older, const revisions::Revision& newer) {
    return isolation_.plan(older, newer);
  }
  revisions::WorkTrees& trees() { return trees_; }

 private:
  revisions::Side side_of(const revisions::Revision& revision);

  const RaceRequest& request_;
  revisions::Repository repository_;
  revisions::Range range_;
  revisions::WorkTrees trees_;
  revisions::Isolation isolation_;
};

}  // namespace decodebench::operations
