// Divides a tuning's time between its search and its races.
#pragma once

#include <optional>

#include "core/base/units.hpp"

namespace decodebench::tuning {

/// The estimated lengths of the races that would confirm the best settings so far.
struct PendingRaces {
  Seconds tasks{};  ///< the races of single tasks
  Seconds cases{};  ///< the races of whole cases, which follow those of their tasks
};

/// Times are counted from the tuning's start.
class Budget {
 public:
  /// Without a limit, nothing is ever late or shortened.
  explicit Budget(std::optional<Seconds> limit) : limit_(limit) {}

  /// Whether the search must end now. The races get what they need, up to half of the time.
  [[nodiscard]] bool ends_search(Seconds now, const PendingRaces& pending) const;
  /// Returns the time by which the tasks' races must end, to leave the whole cases their share.
  [[nodiscard]] Seconds end_of_task_races(Seconds now, const PendingRaces& pending) const;
  [[nodiscard]] Seconds end() const { return limit_.value_or(Seconds::max()); }

  /// Returns the factor by which to shorten races that would take `wanted`, to fit in `left`.
  static double time_scale(Seconds wanted, Seconds left);

 private:
  std::optional<Seconds> limit_;
};

}  // namespace decodebench::tuning
