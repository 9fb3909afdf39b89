// Races commands or PyTorch modules against each other, or two git revisions.
#pragma once

#include "core/campaign/module_files.hpp"
#include "core/operations/run.hpp"
#include "core/revisions/isolation.hpp"

namespace decodebench::operations {

struct RaceRequest : RunRequest {
  std::optional<campaign::CommandLine> commands;  ///< raced instead of a campaign
  std::optional<campaign::ModuleFiles> modules;   ///< raced instead of a campaign
  std::vector<std::string> plugin_path;           ///< not resolved yet, since a build may create it
  std::optional<std::string> revisions;           ///< a range such as "A..B"
  revisions::Build build;
};

RunResult race(const RaceRequest& request, Progress& progress);

/// Plans the request's races between any two revisions of the current git repository.
class RevisionRaces {
 public:
  /// The request and the progress must outlive this object.
  RevisionRaces(const RaceRequest& request, Progress& progress);

  [[nodiscard]] const revisions::Repository& repository() const { return repository_; }
  [[nodiscard]] const revisions::Range& range() const { return range_; }
  /// Builds both revisions and plans their race. Throws a VariantError if a build fails. Throws an
  /// InputError if the campaign does not suit a revision, or a revision cannot be made to run its
  /// own code.
  campaign::Plan plan(const revisions::Revision& older, const revisions::Revision& newer);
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
