#include "core/operations/measure_cases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "core/base/interrupt.hpp"
#include "core/campaign/secrets.hpp"
#include "core/commands/command_bench.hpp"
#include "core/method/allocation.hpp"
#include "core/method/race.hpp"
#include "core/method/rules.hpp"
#include "core/suites/frameworks.hpp"
#include "core/suites/suite_bench.hpp"
#include "core/workers/peak_rate.hpp"
#include "core/workers/worker_bench.hpp"

namespace decodebench::operations {
namespace {

/// Derives a case's seed from its position in the campaign, so that filters do not change it.
std::uint64_t case_seed(std::int64_t run_seed, std::int64_t position) {
  return std::mt19937_64(static_cast<std::uint64_t>(run_seed))() +
         static_cast<std::uint64_t>(position);
}

std::unique_ptr<method::Bench> make_bench(const campaign::Plan& plan,
                                          const campaign::PlannedCase& item, Progress& progress) {
  if (plan.has_commands()) {
    return std::make_unique<commands::CommandBench>(plan, item, [&item](std::string_view printed) {
      if (item.settings.suite != "false") suites::refuse_hidden_suite(printed);
    });
  }
  return std::make_unique<workers::WorkerBench>(
      plan, item, [&] { progress.step("computing reference answers"); });
}

/// Removes local paths and secrets from the variants' messages, logs and remarks.
void make_publishable(const campaign::Plan& plan, const campaign::PlannedCase& item,
                      CaseRecord& record) {
  for (std::string& remark : record.remarks) remark = plan.with_path_aliases(remark);
  for (std::size_t i = 0; i < record.results.size(); ++i) {
    ResultRecord& result = record.results[i];
    const auto clean = [&](std::string& text) {
      text = campaign::hide_in_output(plan.with_path_aliases(text), plan.variants_of(item)[i].env);
    };
    clean(result.message);
    clean(result.log);
    std::ranges::for_each(result.remarks, clean);
    result.debug_command = campaign::hide_in_command(plan.with_path_aliases(result.debug_command));
  }
}

RaceState race_state(const CaseRecord& record, const campaign::Settings& settings) {
  const CaseProgress& progress = record.progress;
  RaceState race{.replicates = progress.replicates - progress.partner_since,
                 .least_replicates = method::least_replicates(settings),
                 .spent = progress.spent};
  if (!settings.iterations && !settings.replicates) race.budget = settings.time_budget;
  const auto count = std::ssize(record.results);
  for (std::int64_t later = progress.partner.value_or(count) + 1; later < count; ++later) {
    const ResultRecord& result = record.results[static_cast<std::size_t>(later)];
    race.later_pairs += result.baseline || is_failure(result.status) ? 0 : 1;
  }
  return race;
}

void run_case(const campaign::Plan& plan, const campaign::PlannedCase& item, const RunRecord& run,
              CaseRecord& record, store::Store& store, Progress& progress) {
  const auto save = [&] {
    make_publishable(plan, item, record);
    store.save_case(run.id, record);
  };
  const method::RaceListener listener{
      .step = [&](const std::string& activity) { progress.step(activity); },
      .replicate_done =
          [&] {
            save();
            progress.replicate_ended(race_state(record, item.settings));
          }};
  for (std::size_t i = 0; record.bytes && i < record.results.size(); ++i) {
    const campaign::PlannedVariant& variant = plan.variants_of(item)[i];
    if (!variant.planning_failure)
      record.results[i].peak_bytes_per_s = workers::peak_bytes_per_s(variant, record.machine);
  }
  try {
    method::race({item.settings, run.planned_comparisons,
                  case_seed(run.measured().seed, item.position), plan.target},
                 *make_bench(plan, item, progress), record, listener);
  } catch (const Interrupted&) {
    save();
    throw;
  }
  save();
}

/// Measures a run's benchmarks in passes, each of which gives some of them one more replicate. So a
/// benchmark's replicates are spread over the whole run, and each has processes of its own.
class SuitePasses {
 public:
  SuitePasses(const campaign::Plan& plan, RunRecord& run, store::Store& store, Progress& progress)
      : plan_(plan), run_(run), store_(store), progress_(progress) {
    bool has_own_budget = false;
    for (std::size_t index = 0; index < plan.cases.size(); ++index) {
      const campaign::PlannedCase& item = plan.cases[index];
      if (!item.is_benchmark()) continue;
      if (!run.cases[index].is_finished()) open_.push_back(index);
      replicates_ += run.cases[index].progress.replicates;
      owed_ += owed_by(index);
      budget_ += item.settings.time_budget;
      began_ -= run.cases[index].progress.spent;
      has_own_budget = has_own_budget || item.settings.arguments.given.contains("time_budget");
      ++count_;
    }
    may_extend_ = !has_own_budget;
    if (may_extend_) budget_ = std::max(budget_, min_suite_budget);
  }

  void run() {
    for (std::vector<std::size_t> due = owed_replicates(); !due.empty(); due = owed_replicates())
      run_pass(due, false);
    // A suite whose processes are slow would otherwise have no time left for its suspects.
    if (may_extend_) budget_ = std::max(budget_, 2 * spent());
    while (!open_.empty() && spent() < budget_) {
      std::vector<double> changes;
      changes.reserve(open_.size());
      for (const std::size_t index : open_)
        changes.push_back(method::plausible_change(run_.cases[index]));
      std::vector<std::size_t> due = method::most_doubtful(changes);
      for (std::size_t& index : due) index = open_[index];
      run_pass(due, true);
    }
    for (const std::size_t index : open_) {
      run_.cases[index].stopped_by = Stop::time_budget;
      save(index);
    }
  }

 private:
  [[nodiscard]] Seconds spent() const { return steady_now() - began_; }

  /// Returns how many replicates the benchmark must still have, whatever the budget.
  [[nodiscard]] std::int64_t owed_by(std::size_t index) const {
    const CaseRecord& record = run_.cases[index];
    const std::int64_t least = method::least_replicates(plan_.cases[index].settings);
    return record.is_finished() ? 0 : std::max<std::int64_t>(least - record.progress.replicates, 0);
  }

  /// Returns the open benchmarks that have not had their minimum number of replicates.
  [[nodiscard]] std::vector<std::size_t> owed_replicates() const {
    std::vector<std::size_t> due = open_;
    std::erase_if(due, [&](std::size_t index) { return owed_by(index) == 0; });
    return due;
  }

  void run_pass(const std::vector<std::size_t>& due, bool is_optional) {
    shared_.begin_pass();
    ++pass_;
    for (std::size_t i = 0; i < due.size() && !(is_optional && spent() >= budget_); ++i) {
      progress_.suite_step(
          fmt::format("pass {}, {}/{} {}", pass_, i + 1, due.size(), plan_.cases[due[i]].name),
          SuiteState{replicates_, owed_, spent(), budget_, may_extend_ && !is_optional});
      owed_ -= owed_by(due[i]);
      add_replicate(due[i]);
      owed_ += owed_by(due[i]);
      ++replicates_;
    }
    std::erase_if(open_, [&](std::size_t index) { return run_.cases[index].is_finished(); });
  }

  void add_replicate(std::size_t index) {
    const campaign::PlannedCase& item = plan_.cases[index];
    CaseRecord& record = run_.cases[index];
    method::RaceRules rules{item.settings, run_.planned_comparisons,
                            case_seed(run_.measured().seed, item.position)};
    rules.settings.warmup = rules.settings.warmup.value_or(0);  // each framework warms up by itself
    suites::SuiteBench bench(plan_, item, shared_);
    method::add_replicate(rules, bench, record, {});
    if (!record.is_finished())
      record.stopped_by = method::reason_to_settle(record, item.settings, run_.planned_comparisons)
                              .value_or(Stop::not_yet);
    // No benchmark may take the others' time without limit, as a very noisy one would.
    const Seconds limit = 10 * budget_ / static_cast<double>(count_);
    if (!record.is_finished() && record.progress.spent > limit &&
        record.progress.replicates >= 2 * method::least_replicates(item.settings))
      record.stopped_by = Stop::time_budget;
    save(index);
  }

  void save(std::size_t index) {
    make_publishable(plan_, plan_.cases[index], run_.cases[index]);
    store_.save_case(run_.id, run_.cases[index]);
  }

  const campaign::Plan& plan_;
  RunRecord& run_;
  store::Store& store_;
  Progress& progress_;
  suites::SharedProcesses shared_;
  std::vector<std::size_t> open_;  // the indices of the benchmarks that are not finished
  std::size_t count_ = 0;
  std::int64_t replicates_ = 0;  // of all the benchmarks together
  std::int64_t owed_ = 0;        // the sum of owed_by
  Seconds began_ = steady_now();
  Seconds budget_{};  // for all the benchmarks together
  bool may_extend_ = false;
  std::int64_t pass_ = 0;
};

}  // namespace

void measure_cases(const campaign::Plan& plan, RunRecord run, store::Store& store,
                   Progress& progress) {
  for (std::size_t index = 0; index < plan.cases.size(); ++index) {
    if (run.cases.at(index).is_finished() || plan.cases[index].is_benchmark()) continue;
    CaseRecord record = std::move(run.cases[index]);
    progress.case_began(index);
    run_case(plan, plan.cases[index], run, record, store, progress);
    progress.case_ended(record);
  }
  SuitePasses(plan, run, store, progress).run();
}

}  // namespace decodebench::operations
