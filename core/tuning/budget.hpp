// Divides a tuning's time between its search and its races.
#pragma once

#include <optional>

#include "core/base/units.hpp"

namespace decodebench::tuning {

/// The estimated lengths of the races that the search's favourites would need.
struct PendingRaces {
  Seconds tasks{};
  Seconds cases{};  ///< that are raced as a whole, after their parts
};

/// Times are counted from the tuning's start.
class Budget {
 public:
  /// Without a limit, nothing is ever late or shortened.
  explicit Budget(std::optional<Seconds> limit) : limit_(limit) {}

  /// The races get what they need, up to half of the time.
  [[nodiscard]] bool ends_search(Seconds now, const PendingRaces& pending) const;
  /// By when the tasks' races must end, to leave the whole cases their share.
  [[nodiscard]] Seconds end_of_task_races(Seconds now, const PendingRaces& pending) const;
  [[nodiscard]] Seconds end() const { return limit_.value_or(Seconds::max()); }

  /// The factor on the lengths of races that would take `wanted`, and have `left`.
  static double time_scale(Seconds wanted, Seconds left);

 private:
  std::optional<Seconds> limit_;
};

}  // namespace decodebench::tuning
