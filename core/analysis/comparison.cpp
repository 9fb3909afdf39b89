#include "core/analysis/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/analysis/differences.hpp"
#include "core/analysis/summary.hpp"
#include "core/base/text.hpp"
#include "core/stats/descriptive.hpp"
#include "core/store/trend.hpp"

namespace decodebench::analysis {
namespace {

using stats::Estimate;
using stats::Speedup;
using Basis = ResultPair::Basis;

/// The comparison of two results, before its drift and its verdict are known.
struct PendingPair {
  ResultPair pairing;
  std::string series;
  std::optional<Estimate> estimate;
  bool paired_samples = false;
};

void add_once(std::vector<std::string>& list, const std::string& text) {
  if (std::ranges::count(list, text) == 0) list.push_back(text);
}

void add_differences(std::vector<std::string>& list, const Texts& a, const Texts& b) {
  for (const std::string& difference : describe_differences(a, b)) add_once(list, difference);
}

Texts traits_of(const ResultRecord& result) {
  Texts traits = variant_traits(result.options, result.env);
  traits["use"] = result.use;
  return traits;
}

Texts traits_of(const CaseRecord& item) {
  return case_traits(item.parameters, item.fingerprints, item.settings);
}

std::optional<Estimate> speedup_in(const CaseRecord& item, const ResultRecord& result,
                                   const RunRecord& run) {
  const std::optional<Speedup> speedup = stats::judge(run, item, result);
  return speedup ? std::optional(speedup->estimate) : std::nullopt;
}

ResultPair::Side side_of(const ResultRecord& result, const std::optional<Estimate>& speedup) {
  const std::optional<Times> times = stats::times_of(result);
  return {result.status, times ? std::optional(times->median) : std::nullopt,
          speedup ? std::optional(std::exp(speedup->log_value)) : std::nullopt,
          times ? result.peak_bytes : std::nullopt};
}

/// Returns, for each case of B, a case of A with the same identity, or null. Cases that also share
/// a name are matched first, and the rest in order.
std::vector<const CaseRecord*> match_cases(const std::vector<CaseRecord>& a,
                                           const std::vector<CaseRecord>& b) {
  std::map<std::string, std::vector<const CaseRecord*>> unmatched;
  for (const CaseRecord& item : a) unmatched[item.identity].push_back(&item);
  std::vector<const CaseRecord*> matches(b.size());
  for (const bool by_name : {true, false}) {
    for (std::size_t i = 0; i < b.size(); ++i) {
      std::vector<const CaseRecord*>& candidates = unmatched[b[i].identity];
      const auto found = std::ranges::find_if(
          candidates, [&](const CaseRecord* item) { return !by_name || item->name == b[i].name; });
      if (matches[i] != nullptr || found == candidates.end()) continue;
      matches[i] = *found;
      candidates.erase(found);
    }
  }
  return matches;
}

class Comparer {
 public:
  Comparer(const store::Store& store, RunRecord a, RunRecord b, const ComparisonRules& rules)
      : store_(store), rules_(rules) {
    comparison_.device_cautions = a.device_cautions();
    comparison_.device_cautions.merge(b.device_cautions());
    before_ = std::exchange(a.cases, {});
    after_ = std::exchange(b.cases, {});
    comparison_.a = std::move(a);
    comparison_.b = std::move(b);
    const auto skipped = [](const CaseRecord& item) { return item.stopped_by == Stop::skipped; };
    std::erase_if(before_, skipped);
    std::erase_if(after_, skipped);
  }

  Comparison run() {
    const std::vector<const CaseRecord*> matches = match_cases(before_, after_);
    const std::set<const CaseRecord*> matched(matches.begin(), matches.end());
    for (std::size_t i = 0; i < after_.size(); ++i) {
      for (const ResultRecord& result : after_[i].results)
        comparison_.b_has_failure |= is_failure(result.status);
      if (matches[i] != nullptr) {
        pair_case(*matches[i], after_[i]);
      } else {
        comparison_.only_in_b.push_back(
            {after_[i].name, after_[i].parameters, "", changed_case_note(after_[i])});
        if (after_[i].stopped_by == Stop::declined) note_declined(after_[i]);
      }
    }
    for (const CaseRecord& item : before_) {
      if (!matched.contains(&item)) comparison_.only_in_a.push_back({item.name, item.parameters});
    }
    if (pending_.empty() && !before_.empty() && !after_.empty())
      compare_machines(before_.front().machine, after_.front().machine);
    judge();
    return std::move(comparison_);
  }

 private:
  [[nodiscard]] double threshold_for(const CaseRecord& item) const {
    double percent = item.threshold_percent;
    for (const auto& [cases, override_percent] : rules_.thresholds) {
      if (matches_loosely(item.name, cases)) percent = override_percent;
    }
    return percent;
  }

  [[nodiscard]] std::optional<double> drift_for(const std::string& series, bool by_speedup,
                                                std::int64_t comparisons) const {
    constexpr std::int64_t recent_runs = 50;
    if (rules_.drift || series.empty()) return rules_.drift;
    // Only the history up to A and B is used, so that later runs cannot change the verdict.
    const std::vector<store::Series> found = store_.list_series(
        {.series = series, .until = std::max(comparison_.a.started_at, comparison_.b.started_at)},
        recent_runs);
    return found.empty() ? std::nullopt
                         : store::series_drift(found.front(), by_speedup, comparisons);
  }

  [[nodiscard]] std::string changed_case_note(const CaseRecord& item) const {
    const CaseRecord* same_name = find_named(before_, item.name);
    if (same_name == nullptr || same_name->identity == item.identity) return "";
    const std::vector<std::string> changed =
        describe_differences(traits_of(*same_name), traits_of(item));
    return "it keeps its name but does other work, so it is a new series" +
           (changed.empty() ? "" : " (" + join(changed, "; ") + ")");
  }

  /// Records a case that A measured and B's workload declined. A declined case has no resolved
  /// identity, so it is matched by name.
  void note_declined(const CaseRecord& item) {
    const CaseRecord* same_name = find_named(before_, item.name);
    if (same_name != nullptr &&
        std::ranges::count(same_name->results, Status::ok, &ResultRecord::status) > 0)
      comparison_.newly_declined.push_back(item.name);
  }

  void compare_machines(const Machine& a, const Machine& b) {
    add_differences(comparison_.machine_differences, machine_traits(a), machine_traits(b));
    if (a.system != b.system)
      add_once(comparison_.remarks,
               fmt::format("The system differs: {}, then {}.", a.system, b.system));
    if (a == Machine{} && b == Machine{})
      add_once(comparison_.remarks,
               "Neither run names its machine, so they are taken to share one.");
  }

  void compare_variants(const ResultRecord& a, const ResultRecord& b) {
    const auto device = [](const ResultRecord& result) {
      Texts identity = result.device_identity;
      return Texts{{"device", result.device + " " + identity["name"]}};
    };
    add_differences(comparison_.machine_differences, device(a), device(b));
    // A result's inherited settings were recorded only if its thread count was.
    if (a.threads && b.threads) {
      add_differences(comparison_.setting_differences, a.inherited_env, b.inherited_env);
      if (a.threads != b.threads) {
        add_once(comparison_.setting_differences,
                 fmt::format("threads of {}: {}, then {}", b.variant, *a.threads, *b.threads));
      }
    }
    std::vector<std::string> changed = describe_differences(traits_of(a), traits_of(b));
    if (a.precision != b.precision && a.status == Status::ok && b.status == Status::ok) {
      changed.push_back(fmt::format("precision: {}, then {}", a.precision, b.precision));
    }
    if (!changed.empty())
      add_once(comparison_.remarks, fmt::format("{} differs: {}.", b.variant, join(changed, "; ")));
  }

  void pair_case(const CaseRecord& a, const CaseRecord& b) {
    compare_machines(a.machine, b.machine);
    const ResultRecord* old_baseline = a.baseline();
    const ResultRecord* new_baseline = b.baseline();
    const bool same_baseline = old_baseline != nullptr && new_baseline != nullptr &&
                               old_baseline->variant == new_baseline->variant &&
                               traits_of(*old_baseline) == traits_of(*new_baseline);
    const bool single_variant = a.results.size() == 1 && b.results.size() == 1;
    const std::size_t first = pending_.size();
    for (const ResultRecord& result : b.results) {
      const auto match = single_variant
                             ? a.results.begin()
                             : std::ranges::find(a.results, result.variant, &ResultRecord::variant);
      if (match == a.results.end()) {
        comparison_.only_in_b.push_back({b.name, b.parameters, result.variant});
      } else {
        pending_.push_back(compare_results(a, *match, b, result, same_baseline));
      }
    }
    for (const ResultRecord& result : a.results) {
      if (single_variant ||
          std::ranges::count(b.results, result.variant, &ResultRecord::variant) > 0)
        continue;
      comparison_.only_in_a.push_back({a.name, a.parameters, result.variant});
    }

    const std::span<PendingPair> of_this_case = std::span(pending_).subspan(first);
    if (std::ranges::none_of(of_this_case, [](const PendingPair& pending) {
          return pending.pairing.basis == Basis::speedup;
        }))
      return;
    if (old_baseline->plugin_hash != new_baseline->plugin_hash) {
      add_once(
          comparison_.remarks,
          fmt::format(
              "The baseline, {}, was rebuilt. If it changed, so did the others' speedups over it.",
              new_baseline->variant));
      return;
    }
    for (PendingPair& pending : of_this_case) {
      if (!pending.pairing.is_baseline) continue;
      pending.pairing.basis = Basis::yardstick;
      pending.estimate.reset();
    }
  }

  PendingPair compare_results(const CaseRecord& old_case, const ResultRecord& a,
                              const CaseRecord& new_case, const ResultRecord& b,
                              bool same_baseline) {
    compare_variants(a, b);
    const std::optional<Estimate> old_speedup = speedup_in(old_case, a, comparison_.a);
    const std::optional<Estimate> new_speedup = speedup_in(new_case, b, comparison_.b);
    PendingPair pending{
        .pairing = {.case_name = new_case.name,
                    .parameters = new_case.parameters,
                    .variant = b.variant,
                    .is_baseline = b.baseline && new_case.results.size() > 1,
                    .a = side_of(a, old_speedup),
                    .b = side_of(b, new_speedup),
                    .threshold_percent = threshold_for(new_case)},
        .series = a.series,
        .paired_samples = comparison_.a.is_measured() && comparison_.b.is_measured()};
    if (a.status == Status::ok && b.status == Status::skipped && !b.excluded &&
        new_case.is_finished())
      comparison_.newly_declined.push_back(b.variant + " on " + new_case.name);
    pending.pairing.coarser = a.status == Status::ok && b.status == Status::ok &&
                              pending.paired_samples && is_coarser(b, a, new_case.fine_tolerance);
    if (same_baseline && old_speedup && new_speedup) {
      pending.pairing.basis = Basis::speedup;
      pending.estimate = stats::quotient(*new_speedup, *old_speedup, 0);
    } else {
      pending.estimate = stats::unpaired_speedup(comparison_.a, a, comparison_.b, b, 0,
                                                 {1, pending.pairing.threshold_percent});
    }
    return pending;
  }

  [[nodiscard]] Speedup judge_estimate(const Estimate& estimate, std::int64_t comparisons,
                                       double threshold) const {
    return stats::judge(estimate,
                        {comparisons, threshold, comparison_.machine_differences.empty()});
  }

  void judge() {
    const auto comparisons = std::ranges::count_if(
        pending_, [](const PendingPair& pending) { return pending.estimate.has_value(); });
    std::map<std::string, std::vector<Estimate>> estimates;
    Numbers thresholds;
    for (PendingPair& pending : pending_) {
      ResultPair& pairing = pending.pairing;
      if (pending.estimate) {
        const bool by_speedup = pairing.basis == Basis::speedup;
        pending.estimate->drift =
            drift_for(pending.series, by_speedup, comparisons)
                .value_or(by_speedup && pending.paired_samples ? stats::default_speedup_drift
                                                               : stats::default_time_drift);
        pairing.drift_percent = 100 * pending.estimate->drift;
        pairing.speedup = judge_estimate(*pending.estimate, comparisons, pairing.threshold_percent);
        estimates[pairing.variant].push_back(*pending.estimate);
        thresholds[pairing.variant] =
            std::max(thresholds[pairing.variant], pairing.threshold_percent);
      }
      if (pairing.speedup || is_failure(pairing.b.status)) count(pairing);
      comparison_.pairings.push_back(std::move(pairing));
    }
    for (Comparison::Overall& overall : comparison_.overall) {
      if (overall.failures > 0) continue;
      overall.speedup = judge_estimate(stats::geometric_mean(estimates[overall.variant]),
                                       comparisons, thresholds[overall.variant]);
    }
  }

  void count(const ResultPair& pairing) {
    auto overall =
        std::ranges::find(comparison_.overall, pairing.variant, &Comparison::Overall::variant);
    if (overall == comparison_.overall.end())
      overall = comparison_.overall.insert(overall, {pairing.variant});
    ++overall->cases;
    overall->failures += pairing.speedup ? 0 : 1;
    overall->slower +=
        pairing.speedup && pairing.speedup->verdict == stats::Verdict::slower ? 1 : 0;
  }

  const store::Store& store_;
  std::vector<CaseRecord> before_;
  std::vector<CaseRecord> after_;
  const ComparisonRules& rules_;
  std::vector<PendingPair> pending_;
  Comparison comparison_;
};

}  // namespace

Comparison compare(const store::Store& store, RunRecord a, RunRecord b,
                   const ComparisonRules& rules) {
  return Comparer(store, std::move(a), std::move(b), rules).run();
}

}  // namespace decodebench::analysis
