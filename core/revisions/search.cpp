#include "core/revisions/search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace decodebench::revisions {
namespace {

constexpr std::ptrdiff_t max_repeats = 4;
constexpr double significant_errors = 3.5;  // the standard errors that make a change significant

std::ptrdiff_t count_races(const Evidence& evidence, std::size_t older, std::size_t newer) {
  return std::ranges::count_if(evidence.measurements, [&](const Measurement& race) {
    return race.older == older && race.newer == newer;
  });
}

/// A range of commits, with the slowdown of each end against commit 0.
struct Segment {
  std::size_t first = 0;
  std::size_t last = 0;
  double low = 0;
  double high = 0;
};

/// Narrows the range until it seems to hold one slowdown. A commit whose time is clearly between
/// the two ends' shows that there are several, and the part with the larger share is kept.
Segment segment_with_one_step(const Evidence& evidence, const Measurement& whole) {
  Segment segment{0, evidence.last, 0, whole.slowdown};
  for (const Measurement& race : evidence.measurements) {
    if (race.older != 0 || race.newer <= segment.first || race.newer >= segment.last) continue;
    const Measurement level = pooled(evidence, 0, race.newer);
    const double below = level.slowdown - segment.low;
    const double above = segment.high - level.slowdown;
    if (std::min(below, above) <
        std::max(significant_errors * std::hypot(level.error, whole.error), (below + above) / 4))
      continue;
    segment = below > above ? Segment{segment.first, race.newer, segment.low, level.slowdown}
                            : Segment{race.newer, segment.last, level.slowdown, segment.high};
  }
  return segment;
}

/// Returns, for each commit, the probability that it introduced the step.
std::vector<double> culprit_probabilities(const Evidence& evidence, const Segment& segment) {
  const double step = segment.high - segment.low;
  std::vector<double> probabilities(evidence.last + 1, -HUGE_VAL);
  for (std::size_t culprit = segment.first + 1; culprit <= segment.last; ++culprit) {
    const auto level = [&](std::size_t commit) {
      return commit == 0 ? 0 : commit < culprit ? segment.low : segment.high;
    };
    probabilities[culprit] = 0;
    for (const Measurement& race : evidence.measurements) {
      // The likelihood is Student's t with 4 degrees of freedom. The error is widened, since each
      // build has a small offset of its own.
      const double residual = (race.slowdown - level(race.newer) + level(race.older)) /
                              std::hypot(race.error, step / 10);
      probabilities[culprit] -= 2.5 * std::log1p(residual * residual / 4);
    }
  }
  const double best = std::ranges::max(probabilities);
  for (double& probability : probabilities) probability = std::exp(probability - best);
  const double sum = std::reduce(probabilities.begin(), probabilities.end());
  for (double& probability : probabilities) probability /= sum;
  return probabilities;
}

/// Returns the range from the last commit that is clearly as fast as the older end to the first
/// that is clearly as slow as the newer end.
Step undecided_range(const Evidence& evidence, const Measurement& whole) {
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
  for (const Measurement& race : evidence.measurements) {
    if (race.older != older || race.newer != newer) continue;
    const double weight = 1 / std::max(race.error * race.error, 1e-12);
    weights += weight;
    sum += weight * race.slowdown;
  }
  return weights > 0 ? Measurement{older, newer, sum / weights, 1 / std::sqrt(weights)}
                     : Measurement{older, newer, 0, HUGE_VAL};
}

Step next_step(const Evidence& evidence) {
  using Kind = Step::Kind;
  const double threshold = std::log1p(evidence.threshold_percent / 100);
  const auto is_significant = [&](const Measurement& race) {
    return race.slowdown > threshold && race.slowdown > significant_errors * race.error;
  };
  const Measurement whole = pooled(evidence, 0, evidence.last);
  if (!is_significant(whole)) {
    const bool may_be_slower = whole.slowdown + 2 * whole.error > threshold &&
                               count_races(evidence, 0, evidence.last) < max_repeats;
    return {may_be_slower ? Kind::race : Kind::no_slowdown, 0, evidence.last};
  }

  const Segment segment = segment_with_one_step(evidence, whole);
  const std::vector<double> probabilities = culprit_probabilities(evidence, segment);
  // Find the likeliest gap between measurable commits, and the commit that halves the probability.
  Step likeliest{Kind::race};
  double likeliest_probability = 0;
  std::size_t median = 0;
  double median_distance = HUGE_VAL;
  double cumulative = 0;
  double gap_probability = 0;
  for (std::size_t previous = segment.first, commit = previous + 1; commit <= segment.last;
       ++commit) {
    gap_probability += probabilities[commit];
    if (evidence.broken.contains(commit)) continue;
    if (gap_probability > likeliest_probability) {
      likeliest = {Kind::race, previous, commit};
      likeliest_probability = gap_probability;
    }
    cumulative += std::exchange(gap_probability, 0);
    previous = commit;
    if (commit < segment.last && std::abs(cumulative - 0.5) < median_distance) {
      median = commit;
      median_distance = std::abs(cumulative - 0.5);
    }
  }

  const bool has_suspect = likeliest_probability > 0.9;
  if (has_suspect) {
    const Measurement direct = pooled(evidence, likeliest.older, likeliest.newer);
    // The suspect's race against its parent must show a fair share of the whole slowdown.
    const double needed = std::max(whole.slowdown / 4, (segment.high - segment.low) / 2);
    if (is_significant(direct) && direct.slowdown > needed)
      return {Kind::found, likeliest.older, likeliest.newer};
    if (count_races(evidence, likeliest.older, likeliest.newer) >= max_repeats)
      return undecided_range(evidence, whole);
  }
  // A search has 12 races, and 4 more for each doubling of the number of commits.
  if (evidence.measurements.size() >= 12 + 4 * std::bit_width(evidence.last))
    return undecided_range(evidence, whole);
  return has_suspect ? likeliest : Step{Kind::race, 0, median};
}

}  // namespace decodebench::revisions
