#include "core/runner/run.hpp"

#include <fmt/core.h>

#include <random>

#include "core/base/error.hpp"
#include "core/base/timestamps.hpp"
#include "core/runner/process_bench.hpp"
#include "core/runner/race.hpp"

namespace decodebench::runner {
namespace {

/// Depends on the case's place in the campaign, and not on which other cases run.
std::uint64_t case_seed(std::int64_t run_seed, std::int64_t position) {
  return std::mt19937_64(static_cast<std::uint64_t>(run_seed))() +
         static_cast<std::uint64_t>(position);
}

void run_case(const campaign::Plan& plan, const campaign::PlannedCase& item, const RunRecord& run,
              CaseRecord& record, store::Store& store, Progress& progress) {
  const RaceListener listener{.step = [&](const std::string& activity) { progress.step(activity); },
                              .replicate_done =
                                  [&](Seconds left) {
                                    store.save_case(run.id, record);
                                    progress.case_time_left(left);
                                  }};
  try {
    ProcessBench bench(plan, item, [&] { progress.step("computing reference answers"); });
    race({item.settings, run.planned_comparisons, case_seed(run.measured().seed, item.position)},
         bench, record, listener);
  } catch (const Interrupted&) {
    store.save_case(run.id, record);
    throw;
  }
  store.save_case(run.id, record);
}

}  // namespace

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

}  // namespace decodebench::runner
