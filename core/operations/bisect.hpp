// Finds the commit that slowed a case.
#pragma once

#include "core/operations/race.hpp"
#include "core/revisions/search.hpp"

namespace decodebench::operations {

struct BisectRequest : RaceRequest {
  bool restart = false;  ///< discards an unfinished search instead of resuming it
};

struct Bisection {
  /// One step of the search: a race of two commits, or the reason why there was none.
  struct Attempt {
    Commit older;
    Commit newer;
    std::optional<std::int64_t> run;
    std::optional<stats::Speedup> speedup;
    std::string obstacle;  ///< why no speedup was measured

    /// Whether the newer commit timed out, in which case `speedup` is only a bound.
    [[nodiscard]] bool has_timed_out() const { return speedup && !obstacle.empty(); }
  };

  revisions::Step::Kind outcome = revisions::Step::Kind::no_slowdown;
  revisions::Range ends;
  std::string case_name;
  Commit older;                       ///< the last commit known to be fast
  Commit newer;                       ///< the first commit known to be slow
  std::size_t suspect_count = 0;      ///< the number of commits after `older`, up to `newer`
  std::string merge_note;             ///< a sentence for the report, if the search met a merge
  double whole_slowdown_percent = 0;  ///< between the ends
  std::optional<double> step_slowdown_percent;  ///< between `older` and `newer`
  std::vector<Attempt> attempts;
  /// With --profile, the race of `older` against `newer`, and its profiles.
  std::optional<analysis::Summary> profiled;

  [[nodiscard]] bool names_commit() const {
    return outcome == revisions::Step::Kind::found && suspect_count == 1;
  }
};

/// Runs the search. Every race and every step is stored, so the same request resumes an interrupted
/// search.
Bisection bisect(const BisectRequest& request, Progress& progress);

}  // namespace decodebench::operations
