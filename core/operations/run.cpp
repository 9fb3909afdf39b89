#include "core/operations/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/timestamps.hpp"
#include "core/campaign/secrets.hpp"
#include "core/campaign/shards.hpp"
#include "core/commands/command_bench.hpp"
#include "core/method/race.hpp"
#include "core/operations/describe_run.hpp"
#include "core/operations/device_lock.hpp"
#include "core/operations/resume.hpp"
#include "core/system/machine.hpp"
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
  if (plan.has_commands()) return std::make_unique<commands::CommandBench>(plan, item);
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

void run_case(const campaign::Plan& plan, const campaign::PlannedCase& item, const RunRecord& run,
              CaseRecord& record, store::Store& store, Progress& progress) {
  const auto save = [&] {
    make_publishable(plan, item, record);
    store.save_case(run.id, record);
  };
  const method::RaceListener listener{
      .step = [&](const std::string& activity) { progress.step(activity); },
      .replicate_done =
          [&](Seconds left) {
            save();
            progress.case_time_left(left);
          }};
  for (std::size_t i = 0; record.bytes && i < record.results.size(); ++i) {
    const campaign::PlannedVariant& variant = plan.variants_of(item)[i];
    if (!variant.planning_failure)
      record.results[i].peak_bytes_per_s = workers::peak_bytes_per_s(variant, record.machine);
  }
  try {
    method::race(
        {item.settings, run.planned_comparisons, case_seed(run.measured().seed, item.position)},
        *make_bench(plan, item, progress), record, listener);
  } catch (const Interrupted&) {
    save();
    throw;
  }
  save();
}

void run_plan(const campaign::Plan& plan, RunRecord run, store::Store& store, Progress& progress) {
  try {
    for (std::size_t index = 0; index < plan.cases.size(); ++index) {
      CaseRecord record = std::move(run.cases.at(index));
      if (record.is_finished()) continue;
      progress.case_began(index);
      run_case(plan, plan.cases[index], run, record, store, progress);
      progress.case_ended(record);
    }
    store.end_run(run.id, RunState::complete, timestamp_now());
  } catch (const Interrupted&) {
    store.end_run(run.id, RunState::interrupted, timestamp_now());
  } catch (const MachineError& error) {
    throw MachineError(fmt::format("{}\nWhat run {} had saved is kept, and --resume finishes it.",
                                   error.what(), run.id));
  }
}

/// Returns the stored run to resume, or else a new run whose id is 0.
RunRecord choose_run(const RunRequest& request, const store::Store* store,
                     const campaign::Plan& plan, Progress& progress) {
  RunRecord planned = describe_run(plan, {request.label, request.command, system::this_machine()});
  if (!request.resume) return planned;
  auto stored = store != nullptr ? find_run_to_resume(*store, planned, plan.seed) : std::nullopt;
  if (!stored) {
    progress.notice("The store has no run of this campaign to resume, so this is a new one.");
    return planned;
  }
  const auto done = std::ranges::count_if(stored->cases, &CaseRecord::is_finished);
  progress.notice(stored->is_complete()
                      ? fmt::format("Run {} is complete already.", stored->id)
                      : fmt::format("Resuming run {}, with {} of {} done.", stored->id, done,
                                    count_of(stored->cases.size(), "case")));
  return std::move(*stored);
}

campaign::Plan apply_request(campaign::Plan plan, const RunRequest& request) {
  if (request.shard) campaign::select_shard(plan, *request.shard);
  apply_tuning(plan, request.store, request.tuned);
  if (analysis::Gates(request.gates, plan.target.has_value()).any() && plan.comparisons() == 0) {
    throw InputError("--fail-on: nothing would be compared; it takes two variants and a case");
  }
  return plan;
}

/// Measures what is left of the run, and returns its id.
std::int64_t measure(const RunRequest& request, Forecast& forecast, store::Store& store,
                     Progress& progress) {
  const campaign::Plan& plan = forecast.plan;
  // Lock first, since the run to resume may be the very one that holds the device.
  const DeviceLock lock(plan, [&](const std::string& line) { progress.notice(line); });
  RunRecord run = choose_run(request, &store, plan, progress);
  if (run.is_complete()) return run.id;
  forecast.estimates = estimate_campaign(plan, run, &store);
  if (run.id == 0) {
    run.id = store.add_run(run);
  } else {
    run = reopen(store, run.id, describe_run(plan, {.machine = system::this_machine()}));
  }
  progress.began(forecast);
  const std::int64_t id = run.id;
  run_plan(plan, std::move(run), store, progress);
  return id;
}

}  // namespace

Forecast forecast_run(const RunRequest& request, Progress& progress) {
  Forecast forecast{apply_request(load_plan(request), request)};
  const std::optional<store::Store> opened = store::Store::open_if_exists(request.store);
  const store::Store* store = opened ? &*opened : nullptr;
  forecast.estimates =
      estimate_campaign(forecast.plan, choose_run(request, store, forecast.plan, progress), store);
  return forecast;
}

RunResult run_campaign(const RunRequest& request, Progress& progress) {
  return run_campaign(load_plan(request), request, progress);
}

RunResult run_campaign(campaign::Plan plan, const RunRequest& request, Progress& progress) {
  Forecast forecast{apply_request(std::move(plan), request)};
  store::Store store = store::Store::create_or_open(request.store);
  const std::int64_t id = measure(request, forecast, store, progress);
  RunResult result{analysis::summarise(store.load_run(id, request.detail))};
  result.gates =
      analysis::Gates(request.gates, forecast.plan.target.has_value()).judge(result.summary);
  return result;
}

}  // namespace decodebench::operations
