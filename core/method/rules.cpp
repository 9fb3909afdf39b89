#include "core/method/rules.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/stats/descriptive.hpp"

namespace decodebench::method {
namespace {

using campaign::Settings;

constexpr std::int64_t default_replicates = 5;
// The spread between processes soon outweighs that within one, so time goes to more replicates.
constexpr std::int64_t replicates_in_budget = 10;
constexpr std::int64_t short_replicates_in_budget = 40;
constexpr double most_rounds = 48;

double median_of(std::span<const Seconds> times) {
  std::vector<double> seconds;
  for (const Seconds time : times) seconds.push_back(time.count());
  return stats::median(seconds);
}

bool count_is_fixed(const Settings& settings) { return settings.iterations || settings.replicates; }

/// Whether a large gap may shorten the race. It may not if the user has said how much to measure.
bool may_stop_on_gap(const Settings& settings) {
  return !count_is_fixed(settings) && !settings.arguments.given.contains("precision_percent");
}

}  // namespace

std::size_t RoundOrder::period() const {
  return variants_ % 2 == 0 || variants_ == 1 ? variants_ : 2 * variants_;
}

std::vector<std::size_t> RoundOrder::next(Random& random) {
  if (pending_.empty()) {
    std::vector<std::size_t> label(variants_);
    std::iota(label.begin(), label.end(), 0);
    std::ranges::shuffle(label, random);
    for (std::size_t row = 0; row < period(); ++row) {
      // The Williams order is 0, 1, n-1, 2, n-2, ..., shifted by the row. An odd count needs the
      // mirrored rows too.
      std::vector<std::size_t> order;
      for (std::size_t place = 0; place < variants_; ++place) {
        const std::size_t step = place % 2 == 1 ? (place + 1) / 2 : variants_ - place / 2;
        order.push_back(label[(row + step) % variants_]);
      }
      if (row >= variants_) std::ranges::reverse(order);
      pending_.push_back(std::move(order));
    }
    std::ranges::shuffle(pending_, random);
  }
  std::vector<std::size_t> order = std::move(pending_.back());
  pending_.pop_back();
  return order;
}

bool warmed_up(std::span<const Seconds> times, std::optional<Seconds> level, Seconds spent,
               Seconds allowance) {
  if (level && times.back() <= 1.1 * *level) return true;
  // One warm call is always needed to tell how long the rounds will be.
  if (!level && times.size() == 1) return false;
  if (spent + level.value_or(times.back()) > allowance) return true;
  // A few slow calls in a row would also look settled, so a minimum number is required.
  constexpr std::size_t least = 9;
  if (times.size() < least) return false;
  return median_of(times.last(3)) >= 0.95 * median_of(times.last(6).first(3));
}

Seconds warmup_allowance(const Settings& settings, std::size_t variants) {
  return settings.time_budget / 10 / static_cast<double>(variants);
}

std::int64_t calls_per_sample(const Settings& settings, Seconds call) {
  if (settings.calls_per_sample) return *settings.calls_per_sample;
  if (settings.cold_cache || settings.stage != Stage::run) return 1;
  const double calls = std::ceil(settings.sample_time / std::max(call, Seconds(1e-9)));
  return static_cast<std::int64_t>(std::clamp(calls, 1.0, 1e9));
}

std::size_t shared_ring(std::span<const CallRing> rings) {
  constexpr Seconds longest_sample = std::chrono::milliseconds(32);
  const auto [fewest, most] = std::ranges::minmax(rings, {}, &CallRing::ring);
  const Seconds slowest =
      std::max(std::ranges::max(rings, {}, &CallRing::call).call, Seconds(1e-9));
  return std::clamp(static_cast<std::size_t>(longest_sample / slowest), fewest.ring, most.ring);
}

bool can_pause_between_laps(const CallRing& ring) {
  return ring.call * static_cast<double>(ring.ring) >= std::chrono::microseconds(20);
}

std::optional<bool> remembers_answers(std::span<const double> gains, bool is_late) {
  constexpr std::size_t fewest = 6;
  constexpr std::size_t most = 96;
  constexpr double least_gain = 0.02;
  if (gains.size() < fewest) return std::nullopt;
  const double gain = stats::median(gains);
  std::vector<double> distances;
  for (const double one : gains) distances.push_back(std::abs(one - gain));
  // The standard error of a median, from the median distance, for normal noise.
  const double error = 1.86 * stats::median(distances) / std::sqrt(gains.size());
  // With few pairs that error may be badly underestimated, so the gain must be larger.
  if (gain - 4 * error > (gains.size() < 4 * fewest ? 10 * least_gain : least_gain)) return true;
  if (gain + 2 * error <= least_gain) return false;
  if (is_late || gains.size() >= most) return gain > least_gain && gain > 3 * error;
  return std::nullopt;
}

std::int64_t least_replicates(const Settings& settings) {
  return settings.replicates.value_or(
      std::min(default_replicates, settings.iterations.value_or(default_replicates)));
}

std::int64_t rounds_in_replicate(const Settings& settings, std::int64_t index, Seconds setup,
                                 Seconds round, std::size_t period, Gap gap) {
  const std::int64_t least = least_replicates(settings);
  if (settings.iterations) {
    return *settings.iterations / least + (index < *settings.iterations % least ? 1 : 0);
  }
  const auto share_of = [&](std::int64_t replicates) {
    return settings.time_budget / static_cast<double>(replicates) - setup;
  };
  // If starting is expensive, a replicate measures for several times as long as its start, provided
  // that the minimum number of replicates still fits the budget.
  Seconds share = settings.replicates ? share_of(least)
                                      : std::max(share_of(replicates_in_budget),
                                                 std::min(10 * setup, share_of(least)));
  // The first replicate has no gap to go by, so it is always long enough to meet a rare stall.
  if (gap != Gap::small && may_stop_on_gap(settings))
    share = std::min(share, std::max(share_of(short_replicates_in_budget), setup / 2));
  // Even if the starts have used up the budget, measuring for a tenth of their time adds little.
  const auto rounds = static_cast<std::size_t>(
      std::clamp(std::max(share, setup / 10) / std::max(round, Seconds(1e-9)), 1.0, most_rounds));
  return static_cast<std::int64_t>(rounds < period ? rounds : rounds / period * period);
}

std::optional<Stop> reason_to_stop(const Settings& settings, std::int64_t done, Seconds spent,
                                   const Findings& findings) {
  if (findings.gap == Gap::measured && may_stop_on_gap(settings)) {
    // A command's samples come from many processes even in few replicates. So slow commands need
    // only the replicates of a verdict, once they have had as long as five quick ones would.
    const bool few_will_do = findings.has_process_per_sample && spent >= settings.time_budget / 6;
    if (done >= (few_will_do ? stats::min_replicates : default_replicates)) return Stop::precision;
  }
  if (done < least_replicates(settings)) return std::nullopt;
  if (count_is_fixed(settings)) return settings.iterations ? Stop::iterations : Stop::replicates;
  if (findings.half_width_percent && *findings.half_width_percent < settings.precision_percent)
    return Stop::precision;
  // Stop at whichever replicate ends nearest to the budget.
  if (spent + spent / static_cast<double>(2 * done) >= settings.time_budget)
    return Stop::time_budget;
  return std::nullopt;
}

}  // namespace decodebench::method
