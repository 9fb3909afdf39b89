// Decides which two commits a bisection races next, as a pure function of the races so far.
// docs/revisions.md gives the method. Commits are numbered from 0, the older end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <vector>

namespace decodebench::revisions {

/// The result of one race between two commits.
struct Measurement {
  std::size_t older = 0;
  std::size_t newer = 0;
  double slowdown = 0;  ///< log(newer's time / older's time)
  double error = 0;     ///< the standard error of `slowdown`
};

struct Evidence {
  std::size_t last = 0;  ///< the number of the newer end
  double threshold_percent = 1;
  std::vector<Measurement> measurements;
  std::set<std::size_t> broken;  ///< the commits that cannot be measured; never an end
};

/// What to do next about two commits: race them, or stop with a conclusion.
struct Step {
  enum class Kind : std::uint8_t {
    race,
    found,      ///< their race shows the slowdown, and no commit between them can be measured
    undecided,  ///< the slowdown came somewhere between them
    no_slowdown
  };
  Kind kind = Kind::race;
  std::size_t older = 0;
  std::size_t newer = 0;
};

Step next_step(const Evidence& evidence);

/// Pools all races of two commits by inverse variance. The error is infinite if there are none.
Measurement pooled(const Evidence& evidence, std::size_t older, std::size_t newer);

}  // namespace decodebench::revisions
