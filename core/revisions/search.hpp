// Which two commits to race next, as a pure function of the races so far. docs/revisions.md gives
// the method. Commits are numbered from 0, the older end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <vector>

namespace decodebench::revisions {

struct Measurement {
  std::size_t older = 0;
  std::size_t newer = 0;
  double slowdown = 0;  ///< the logarithm of the newer's time over the older's
  double error = 0;     ///< its standard error
};

struct Evidence {
  std::size_t last = 0;  ///< the newer end
  double threshold_percent = 1;
  std::vector<Measurement> measurements;
  std::set<std::size_t> broken;  ///< that cannot be measured; never an end
};

struct Step {
  enum class Kind : std::uint8_t {
    race,
    found,      ///< a race of these two shows the step, and none between them can be measured
    undecided,  ///< the slowdown came between these two
    no_slowdown
  };
  Kind kind = Kind::race;
  std::size_t older = 0;
  std::size_t newer = 0;
};

Step next_step(const Evidence& evidence);

/// All the races of two commits as one. Its error is infinite if there are none.
Measurement pooled(const Evidence& evidence, std::size_t older, std::size_t newer);

}  // namespace decodebench::revisions
