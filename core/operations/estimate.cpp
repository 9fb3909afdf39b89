#include "core/operations/estimate.hpp"

#include <algorithm>

#include "core/campaign/identity.hpp"
#include "core/method/rules.hpp"
#include "core/method/slicing_rules.hpp"
#include "core/stats/descriptive.hpp"

namespace decodebench::operations {
namespace {

/// What a series cost when it was last measured.
struct PastCost {
  Seconds call{};
  Seconds start{};               ///< the stages and the first call
  std::optional<Seconds> spawn;  ///< starting the worker and opening the variant
};

std::optional<PastCost> past_cost(const store::Store& store, const std::string& series) {
  const std::optional<ResultRecord> result = store.latest_result(series);
  if (!result || result->samples.empty() || result->cold.empty()) return std::nullopt;
  PastCost cost{.call = Seconds(stats::median(stats::seconds_of(result->samples))),
                .spawn = result->start_up};
  for (const ColdTime& cold : result->cold) {
    if (cold.replicate == result->cold.back().replicate) cost.start += cold.time;
  }
  return cost;
}

Seconds guess_call(const dcb_problem& work, const Notes& device) {
  const auto time_at_rate = [&](double amount, const char* rate, double fallback) {
    const auto found = device.counters.find(rate);
    return amount /
           (found != device.counters.end() && found->second > 0 ? found->second : fallback);
  };
  return Seconds(std::max({time_at_rate(std::max(work.flop, work.planned_flop), "flop_per_s", 5e10),
                           time_at_rate(work.bytes, "bytes_per_s", 1e10), 1e-6}));
}

/// Estimates the time to start a worker. A Python worker imports its packages in every replicate.
Seconds process_start_time(const campaign::Plan& plan, const std::string& library) {
  const auto build = plan.builds.find(library);
  return std::max<Seconds>(std::chrono::milliseconds(20),
                           build != plan.builds.end() ? build->second->start_up : Seconds{});
}

CaseEstimate estimate_case(const campaign::Plan& plan, const campaign::PlannedCase& item,
                           const Machine& machine, const store::Store* store) {
  const campaign::Settings& settings = item.settings;
  CaseEstimate estimate{.from_history = true};
  if (settings.skip) return estimate;
  if (item.is_benchmark()) {
    const bool is_default = !settings.arguments.given.contains("time_budget");
    return {std::max(settings.time_budget,
                     is_default ? min_suite_budget / std::ssize(plan.cases) : Seconds{})};
  }

  Seconds start{};
  Seconds one_off{};  // the first replicate's warm-up, and its last check
  Seconds round{};
  std::vector<Seconds> calls_on_cpu;
  for (const campaign::PlannedVariant& variant : plan.variants_of(item)) {
    const std::optional<PastCost> past =
        store != nullptr ? past_cost(*store, series_identity(item, variant, machine))
                         : std::nullopt;
    estimate.from_history = estimate.from_history && past;
    const Seconds guess = guess_call(item.problem.work, variant.device.notes);
    const PastCost cost = past.value_or(PastCost{guess, guess});
    const Seconds call = settings.stage == Stage::run ? cost.call : cost.start;
    const Seconds sample = call * static_cast<double>(method::calls_per_sample(settings, call));
    start +=
        std::max(cost.spawn.value_or(Seconds{}), process_start_time(plan, variant.info.library)) +
        cost.start + call * static_cast<double>(settings.warmup.value_or(0));
    // A lone variant answers each input twice, so that its answers can be compared.
    round += plan.variants.size() == 1 ? sample + call : sample;
    one_off += sample;
    if (variant.device.choice.name == "cpu") calls_on_cpu.push_back(call);
    if (!settings.warmup) {
      one_off += std::max(
          call, std::min(8 * sample, method::warmup_allowance(settings, plan.variants.size())));
    }
  }
  if (method::gains_by_slicing(settings, calls_on_cpu))
    one_off += 2 * round;  // the trial of slices
  const std::int64_t replicates = method::least_replicates(settings);
  estimate.length = one_off + start * static_cast<double>(replicates) +
                    round * static_cast<double>(settings.iterations.value_or(replicates));
  if (!settings.iterations) {
    estimate.over_budget = estimate.length > settings.time_budget;
    estimate.length = std::max(estimate.length, settings.time_budget);
  }
  estimate.length += process_start_time(plan, plan.workload.library);
  if (!estimate.from_history) {
    estimate.length += process_start_time(plan, plan.reference_of(item).info.library) +
                       2.5 * guess_call(item.problem.work, plan.reference_of(item).device.notes);
  }
  return estimate;
}

}  // namespace

std::vector<CaseEstimate> estimate_campaign(const campaign::Plan& plan, const RunRecord& run,
                                            const store::Store* store) {
  std::vector<CaseEstimate> estimates;
  for (const CaseRecord& done : run.cases) {
    CaseEstimate estimate =
        estimate_case(plan, plan.cases.at(estimates.size()), run.cases.front().machine, store);
    estimate.length =
        done.is_finished() ? Seconds{} : std::max(estimate.length - done.progress.spent, Seconds{});
    estimates.push_back(estimate);
  }
  return estimates;
}

Seconds total_length(std::span<const CaseEstimate> estimates) {
  Seconds total{};
  for (const CaseEstimate& estimate : estimates) total += estimate.length;
  return total;
}

}  // namespace decodebench::operations
