#include "core/runner/run.hpp"

#include <algorithm>
#include <random>

#include "core/base/error.hpp"
#include "core/base/version.hpp"
#include "core/campaign/identity.hpp"
#include "core/runner/process_bench.hpp"
#include "core/runner/provenance.hpp"
#include "core/runner/race.hpp"
#include "core/stats/interval.hpp"

namespace decodebench::runner {
namespace {

using campaign::Plan;
using campaign::PlannedCase;

std::optional<double> unless_zero(double figure) {
  return figure > 0 ? std::optional(figure) : std::nullopt;
}

CaseRecord describe_case(const Plan& plan, const PlannedCase& item, const Machine& machine) {
  CaseRecord record;
  record.position = item.position;
  record.name = item.name;
  record.identity = item.identity;
  record.workload = plan.workload.name;
  record.parameters = item.resolved_parameters().values;
  record.settings = item.settings.arguments.values;
  record.fingerprints = item.problem.notes.identity;
  record.remarks = item.problem.notes.remarks;
  record.machine = machine;
  record.flop = unless_zero(item.problem.work.flop);
  record.bytes = unless_zero(item.problem.work.bytes);
  record.weight = item.settings.case_weight;
  record.threshold_percent = item.settings.threshold_percent;
  record.fine_tolerance =
      std::ranges::min_element(plan.workload.tolerances, {}, &Numbers::value_type::second)->second;
  for (const campaign::PlannedVariant& variant : plan.variants) {
    ResultRecord& result = record.results.emplace_back();
    result.variant = variant.name;
    result.baseline = &variant == &plan.variants[plan.baseline];
    result.series = series_identity(item, variant, machine);
    result.use = variant.info.name;
    result.plugin_hash = variant.library_hash;
    result.options = variant.options.values;
    result.env = variant.env;
    result.device = variant.device.label();
    result.device_identity = variant.device.notes.identity;
    result.message = item.settings.skip.value_or("the run has not reached this case");
  }
  if (item.settings.skip) {
    record.stopped_by = item.settings.arguments.given.contains("skip") ? "skipped" : "declined";
  }
  return record;
}

RunRecord describe_run(const Plan& plan, const RunRequest& request) {
  RunRecord run;
  run.uuid = new_uuid();
  run.name = plan.name;
  run.label = request.label;
  run.state = "running";
  run.started_at = timestamp_now();
  run.command = request.command;
  run.campaign_path = plan.path;
  run.campaign_text = plan.text;
  run.revision = git_revision(std::filesystem::path(plan.path).parent_path());
  run.tool_version = version();
  run.seed = plan.seed.value_or(std::random_device()());
  run.method_version = stats::method_version;
  run.planned_comparisons = plan.comparisons();
  run.target = plan.target;
  run.remarks = plan.remarks;
  run.plugins = plan.plugins;
  for (const PlannedCase& item : plan.cases) {
    run.cases.push_back(describe_case(plan, item, request.machine));
  }
  return run;
}

/// Depends on the case's place in the campaign, and not on which other cases run.
std::uint64_t case_seed(std::int64_t run_seed, std::int64_t position) {
  return std::mt19937_64(static_cast<std::uint64_t>(run_seed))() +
         static_cast<std::uint64_t>(position);
}

}  // namespace

std::int64_t run_plan(const Plan& plan, const RunRequest& request, store::Store& store,
                      Progress& progress) {
  RunRecord run = describe_run(plan, request);
  const std::int64_t id = store.add_run(run);
  for (std::size_t index = 0; index < plan.cases.size(); ++index) {
    const PlannedCase& item = plan.cases[index];
    CaseRecord record = std::move(run.cases[index]);
    progress.case_began(index);
    const RaceListener listener{
        .step = [&](const std::string& activity) { progress.step(activity); },
        .replicate_done =
            [&](Seconds left) {
              store.save_case(id, record);
              progress.case_time_left(left);
            }};
    try {
      if (!item.settings.skip) {
        ProcessBench bench(plan, item, [&] { progress.step("computing reference answers"); });
        race({item.settings, run.planned_comparisons, case_seed(run.seed, item.position)}, bench,
             record, listener);
      }
    } catch (const Interrupted&) {
      store.save_case(id, record);
      store.end_run(id, "interrupted", timestamp_now());
      return id;
    }
    store.save_case(id, record);
    progress.case_ended(record);
  }
  store.end_run(id, "complete", timestamp_now());
  return id;
}

}  // namespace decodebench::runner
