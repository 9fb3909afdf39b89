#include "core/operations/run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/timestamps.hpp"
#include "core/campaign/shards.hpp"
#include "core/operations/describe_run.hpp"
#include "core/operations/device_lock.hpp"
#include "core/operations/measure_cases.hpp"
#include "core/operations/profile_run.hpp"
#include "core/operations/resume.hpp"
#include "core/system/machine.hpp"

namespace decodebench::operations {
namespace {

void run_plan(const campaign::Plan& plan, RunRecord run, store::Store& store, Progress& progress) {
  const std::int64_t id = run.id;
  try {
    measure_cases(plan, std::move(run), store, progress);
    store.end_run(id, RunState::complete, timestamp_now());
  } catch (const Interrupted&) {
    store.end_run(id, RunState::interrupted, timestamp_now());
  } catch (const MachineError& error) {
    throw MachineError(fmt::format("{}\nWhat run {} had saved is kept, and --resume finishes it.",
                                   error.what(), id));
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
  const auto profile = [&](std::int64_t id) {
    if (request.profile && store.load_run(id, store::Store::Detail::header).is_complete())
      profile_run(plan, id, store, progress);
    return id;
  };
  if (run.is_complete()) return profile(run.id);
  forecast.estimates = estimate_campaign(plan, run, &store);
  forecast.has_profiling = request.profile;
  if (run.id == 0) {
    run.id = store.add_run(run);
  } else {
    run = reopen(store, run.id, describe_run(plan, {.machine = system::this_machine()}));
  }
  progress.began(forecast);
  const std::int64_t id = run.id;
  run_plan(plan, std::move(run), store, progress);
  return profile(id);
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
