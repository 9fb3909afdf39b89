// Finds the commit that slowed a case.
#pragma once

#include "core/operations/race.hpp"
#include "core/revisions/search.hpp"

namespace decodebench::operations {

struct BisectRequest : RaceRequest {
  bool restart = false;  ///< forgets an unfinished search, which would otherwise go on
};

struct Bisection {
  struct Attempt {
    Commit older;
    Commit newer;
    std::optional<std::int64_t> run;
    std::optional<stats::Speedup> speedup;
    std::string obstacle;  ///< why no speedup was measured

    /// If so, `speedup` is only the bound that the timeout gives.
    [[nodiscard]] bool has_timed_out() const { return speedup && !obstacle.empty(); }
  };

  revisions::Step::Kind outcome = revisions::Step::Kind::no_slowdown;
  revisions::Range ends;
  std::string case_name;
  Commit older;  ///< this and the next: what the slowdown lies between
  Commit newer;
  std::size_t suspect_count = 0;  ///< the commits after `older`, up to `newer`
  std::string merge_note;         ///< a sentence, if the search met one
  double whole_slowdown_percent =
      0;  ///< this and the next: how much more time, between the ends and those two
  std::optional<double> step_slowdown_percent;
  std::vector<Attempt> attempts;

  [[nodiscard]] bool names_commit() const {
    return outcome == revisions::Step::Kind::found && suspect_count == 1;
  }
};

/// Every race is stored as a run, and every step is kept, so that the same request goes on from
/// there.
Bisection bisect(const BisectRequest& request, Progress& progress);

}  // namespace decodebench::operations
