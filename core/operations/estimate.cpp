#include "core/operations/estimate.hpp"

#include <algorithm>

#include "core/method/rules.hpp"
#include "core/method/slicing_rules.hpp"
#include "core/stats/descriptive.hpp"
#include "core/workers/fork_server.hpp"

namespace decodebench::operations {
namespace {

using Basis = CaseEstimate::Basis;

/// What a series cost when it was last measured.
struct PastCost {
  Seconds call{};
  Seconds start{};               ///< the stages and the first call
  std::optional<Seconds> spawn;  ///< starting the worker and opening the variant
  bool has_hard_inputs = false;
};

std::optional<PastCost> cost_in(const std::optional<CaseRecord>& past, const std::string& series) {
  if (!past) return std::nullopt;
  const auto result = std::ranges::find(past->results, series, &ResultRecord::series);
  if (result == past->results.end() || result->status != Status::ok || result->samples.empty())
    return std::nullopt;
  PastCost cost{.call = Seconds(stats::median(stats::seconds_of(result->samples))),
                .spawn = result->start_up,
                .has_hard_inputs = result->hard_inputs.has_value()};
  for (const ColdTime& cold : result->cold) {
    if (cold.replicate == result->cold.back().replicate) cost.start += cold.time;
  }
  return cost;
}

/// Whether `past` raced the same variants under the same settings, all together and to its end.
bool is_same_race(const CaseRecord& past, const CaseRecord& planned) {
  return past.is_finished() && !past.progress.partner && past.settings == planned.settings &&
         std::ranges::equal(past.results, planned.results, {}, &ResultRecord::series,
                            &ResultRecord::series) &&
         std::ranges::none_of(past.results, is_failure, &ResultRecord::status);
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

/// Estimates the time to start a worker. Unless it is forked, a Python worker imports its packages
/// in every replicate.
Seconds process_start_time(const campaign::Plan& plan, const std::string& library) {
  if (workers::forks_python_workers()) return std::chrono::milliseconds(50);
  const auto build = plan.builds.find(library);
  return std::max<Seconds>(std::chrono::milliseconds(20),
                           build != plan.builds.end() ? build->second->start_up : Seconds{});
}

CaseEstimate estimate_benchmark(const campaign::Plan& plan, const campaign::Settings& settings) {
  const bool is_default = !settings.arguments.given.contains("time_budget");
  return {
      .basis = Basis::nothing,
      .with_budget = std::max(settings.time_budget,
                              is_default ? min_suite_budget / std::ssize(plan.cases) : Seconds{})};
}

CaseEstimate estimate_case(const campaign::Plan& plan, const campaign::PlannedCase& item,
                           const CaseRecord& record, const store::Store* store) {
  const campaign::Settings& settings = item.settings;
  if (item.is_benchmark()) return estimate_benchmark(plan, settings);
  const auto latest_case = [&](std::size_t variant) {
    return store != nullptr ? store->latest_case(record.results.at(variant).series) : std::nullopt;
  };
  const std::optional<CaseRecord> last = latest_case(plan.baseline);
  const bool is_repeat = last && is_same_race(*last, record);
  const dcb_problem& work = item.problem.work;
  const bool has_workers = !plan.has_commands();
  const auto replicates = static_cast<double>(method::least_replicates(settings));
  const double rounds =
      settings.iterations ? static_cast<double>(*settings.iterations) : replicates;
  // A lone variant in a worker answers each input twice, so that its answers can be compared.
  const double answers = has_workers && plan.variants.size() == 1 ? 2 : 1;
  // A worker starts, and warms up, in every replicate. A command warms up only once.
  const double starts = has_workers ? replicates : 1;
  const double warmup_calls = static_cast<double>(settings.warmup.value_or(0));

  CaseEstimate estimate{.basis = Basis::call_times};
  // The budget leaves out the workers for the inputs, the hard inputs and the reference answers.
  Seconds unbudgeted = has_workers ? process_start_time(plan, plan.workload.library) : Seconds{};
  Seconds round{};
  std::vector<Seconds> calls_on_cpu;
  for (std::size_t index = 0; index < record.results.size(); ++index) {
    const campaign::PlannedVariant& variant = plan.variants_of(item)[index];
    std::optional<PastCost> past = cost_in(last, record.results[index].series);
    // A variant that declined the case last time will do so again.
    if (variant.planning_failure || (is_repeat && !past)) continue;
    if (!past) past = cost_in(latest_case(index), record.results[index].series);
    const Seconds guess = guess_call(work, variant.device.notes);
    const PastCost cost = past.value_or(PastCost{guess, guess});
    const Seconds call = settings.stage == Stage::run ? cost.call : cost.start;
    const Seconds sample =
        has_workers ? call * static_cast<double>(method::calls_per_sample(settings, call)) : call;
    const Seconds spawn = has_workers
                              ? cost.spawn.value_or(process_start_time(plan, variant.info.library))
                              : Seconds{};
    const Seconds warmup =
        settings.warmup ? call * warmup_calls * starts
                        : std::max(call, std::min(8 * sample, method::warmup_allowance(
                                                                  settings, plan.variants.size())));
    const Seconds last_check = has_workers ? sample : Seconds{};
    estimate.least += (spawn + cost.start) * starts + warmup + last_check;
    round += sample + (answers - 1) * call;
    if (cost.has_hard_inputs) unbudgeted += spawn + cost.start;
    if (has_workers && variant.device.choice.name == "cpu") calls_on_cpu.push_back(call);
    if (past) continue;
    estimate.basis = work.flop > 0 || work.bytes > 0 ? Basis::work : Basis::nothing;
    estimate.guessed_round += guess;
    estimate.guessed_calls += guess * (starts * (1 + warmup_calls) + rounds * answers);
  }
  estimate.least += round * rounds;
  if (method::gains_by_slicing(settings, calls_on_cpu))
    estimate.least += 2 * round;  // the trial of slices
  if (has_workers && !last) {
    unbudgeted += process_start_time(plan, plan.reference_of(item).info.library) +
                  2.5 * guess_call(work, plan.reference_of(item).device.notes);
  }
  estimate.least += unbudgeted;
  if (!settings.iterations) estimate.with_budget = settings.time_budget + unbudgeted;
  if (is_repeat) {
    estimate.basis = Basis::last_run;
    estimate.last_run = last->progress.spent + unbudgeted;
  }
  return estimate;
}

}  // namespace

RoughTime CaseEstimate::length() const {
  if (basis == Basis::last_run) return {last_run};
  return {.time = std::max(least, with_budget),
          .is_limit = with_budget > least,
          .is_guess = !is_from_store(),
          .is_unknown = basis == Basis::nothing && with_budget == Seconds{}};
}

std::vector<CaseEstimate> estimate_campaign(const campaign::Plan& plan, const RunRecord& run,
                                            const store::Store* store) {
  std::vector<CaseEstimate> estimates;
  for (const CaseRecord& record : run.cases) {
    const campaign::PlannedCase& item = plan.cases.at(estimates.size());
    CaseEstimate& estimate = estimates.emplace_back();
    if (record.is_finished() || item.settings.skip) continue;
    estimate = estimate_case(plan, item, record, store);
    for (Seconds* time :
         {&estimate.least, &estimate.with_budget, &estimate.last_run, &estimate.guessed_calls})
      *time = std::max(*time - record.progress.spent, Seconds{});
  }
  return estimates;
}

RoughTime total_length(std::span<const CaseEstimate> estimates) {
  RoughTime total;
  for (const CaseEstimate& estimate : estimates) total += estimate.length();
  return total;
}

}  // namespace decodebench::operations
