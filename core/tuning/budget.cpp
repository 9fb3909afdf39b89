#include "core/tuning/budget.hpp"

#include <algorithm>

namespace decodebench::tuning {

bool Budget::ends_search(Seconds now, const PendingRaces& pending) const {
  return limit_ && now + std::min(pending.tasks + pending.cases, *limit_ / 2) >= *limit_;
}

Seconds Budget::end_of_task_races(Seconds now, const PendingRaces& pending) const {
  if (!limit_) return end();
  return *limit_ - std::clamp((*limit_ - now) / 2, Seconds{}, pending.cases);
}

double Budget::time_scale(Seconds wanted, Seconds left) {
  // Estimates are rough, and a race ends only between replicates.
  constexpr double margin = 0.8;
  // Shorter races could show no gain, so it is better to run late.
  constexpr double least = 0.1;
  return wanted <= margin * left ? 1 : std::max(margin * (left / wanted), least);
}

}  // namespace decodebench::tuning
