#include "core/revisions/search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace decodebench::revisions {
namespace {

constexpr std::ptrdiff_t most_repeats = 4;
constexpr double sure = 3.5;  // standard errors

std::ptrdiff_t races_of(const Evidence& evidence, std::size_t older, std::size_t newer) {
  return std::ranges::count_if(evidence.measurements, [&](const Measurement& one) {
    return one.older == older && one.newer == newer;
  });
}

/// A stretch of commits, with the slowdown of each end against commit 0.
struct Stretch {
  std::size_t first = 0;
  std::size_t last = 0;
  double low = 0;
  double high = 0;
};

/// A commit that is clearly between the two levels shows that there are several steps. The search
/// then goes on in the part with more of the slowdown.
Stretch stretch_with_one_step(const Evidence& evidence, const Measurement& whole) {
  Stretch stretch{0, evidence.last, 0, whole.slowdown};
  for (const Measurement& one : evidence.measurements) {
    if (one.older != 0 || one.newer <= stretch.first || one.newer >= stretch.last) continue;
    const Measurement level = pooled(evidence, 0, one.newer);
    const double below = level.slowdown - stretch.low;
    const double above = stretch.high - level.slowdown;
    if (std::min(below, above) <
        std::max(sure * std::hypot(level.error, whole.error), (below + above) / 4))
      continue;
    stretch = below > above ? Stretch{stretch.first, one.newer, stretch.low, level.slowdown}
                            : Stretch{one.newer, stretch.last, level.slowdown, stretch.high};
  }
  return stretch;
}

/// For each commit, the chance that the step came with it.
std::vector<double> chances_in(const Evidence& evidence, const Stretch& stretch) {
  const double step = stretch.high - stretch.low;
  std::vector<double> chances(evidence.last + 1, -HUGE_VAL);
  for (std::size_t guilty = stretch.first + 1; guilty <= stretch.last; ++guilty) {
    const auto level = [&](std::size_t commit) {
      return commit == 0 ? 0 : commit < guilty ? stretch.low : stretch.high;
    };
    chances[guilty] = 0;
    for (const Measurement& one : evidence.measurements) {
      // Student's t with 4 degrees of freedom, and an allowance for each build's own small offset.
      const double off =
          (one.slowdown - level(one.newer) + level(one.older)) / std::hypot(one.error, step / 10);
      chances[guilty] -= 2.5 * std::log1p(off * off / 4);
    }
  }
  const double best = std::ranges::max(chances);
  for (double& chance : chances) chance = std::exp(chance - best);
  const double sum = std::reduce(chances.begin(), chances.end());
  for (double& chance : chances) chance /= sum;
  return chances;
}

/// From the last commit that is clearly as fast as the older end, to the first that is clearly as
/// slow as the newer.
Step give_up(const Evidence& evidence, const Measurement& whole) {
  Step range{Step::Kind::undecided, 0, evidence.last};
  for (std::size_t commit = 1; commit < range.newer; ++commit) {
    const Measurement level = pooled(evidence, 0, commit);
    if (level.slowdown + 2 * level.error < whole.slowdown / 4) range.older = commit;
    if (level.slowdown - 2 * level.error > 3 * whole.slowdown / 4) range.newer = commit;
  }
  return range;
}

}  // namespace

Measurement pooled(const Evidence& evidence, std::size_t older, std::size_t newer) {
  double weights = 0;
  double sum = 0;
  for (const Measurement& one : evidence.measurements) {
    if (one.older != older || one.newer != newer) continue;
    const double weight = 1 / std::max(one.error * one.error, 1e-12);
    weights += weight;
    sum += weight * one.slowdown;
  }
  return weights > 0 ? Measurement{older, newer, sum / weights, 1 / std::sqrt(weights)}
                     : Measurement{older, newer, 0, HUGE_VAL};
}

Step next_step(const Evidence& evidence) {
  using Kind = Step::Kind;
  const double least = std::log1p(evidence.threshold_percent / 100);
  const auto shows = [&](const Measurement& one) {
    return one.slowdown > least && one.slowdown > sure * one.error;
  };
  const Measurement whole = pooled(evidence, 0, evidence.last);
  if (!shows(whole)) {
    const bool may_yet = whole.slowdown + 2 * whole.error > least &&
                         races_of(evidence, 0, evidence.last) < most_repeats;
    return {may_yet ? Kind::race : Kind::no_slowdown, 0, evidence.last};
  }

  const Stretch stretch = stretch_with_one_step(evidence, whole);
  const std::vector<double> chances = chances_in(evidence, stretch);
  Step likeliest{Kind::race};
  double its_chance = 0;
  std::size_t middle = 0;
  double its_distance = HUGE_VAL;
  double before = 0;
  double since = 0;
  for (std::size_t previous = stretch.first, commit = previous + 1; commit <= stretch.last;
       ++commit) {
    since += chances[commit];
    if (evidence.broken.contains(commit)) continue;
    if (since > its_chance) {
      likeliest = {Kind::race, previous, commit};
      its_chance = since;
    }
    before += std::exchange(since, 0);
    previous = commit;
    if (commit < stretch.last && std::abs(before - 0.5) < its_distance) {
      middle = commit;
      its_distance = std::abs(before - 0.5);
    }
  }

  const bool has_suspect = its_chance > 0.9;
  if (has_suspect) {
    const Measurement own = pooled(evidence, likeliest.older, likeliest.newer);
    const double needed = std::max(whole.slowdown / 4, (stretch.high - stretch.low) / 2);
    if (shows(own) && own.slowdown > needed) return {Kind::found, likeliest.older, likeliest.newer};
    if (races_of(evidence, likeliest.older, likeliest.newer) >= most_repeats)
      return give_up(evidence, whole);
  }
  if (evidence.measurements.size() >= 12 + 4 * std::bit_width(evidence.last))
    return give_up(evidence, whole);
  return has_suspect ? likeliest : Step{Kind::race, 0, middle};
}

}  // namespace decodebench::revisions
