#include "core/operations/describe_run.hpp"

#include <algorithm>
#include <random>

#include "core/base/hash.hpp"
#include "core/base/timestamps.hpp"
#include "core/base/version.hpp"
#include "core/campaign/identity.hpp"
#include "core/campaign/secrets.hpp"
#include "core/stats/interval.hpp"
#include "core/system/git.hpp"
#include "core/system/machine.hpp"

namespace decodebench::operations {
namespace {

using campaign::Plan;
using campaign::PlannedCase;

std::optional<double> unless_zero(double figure) {
  return figure > 0 ? std::optional(figure) : std::nullopt;
}

Values without_secrets(Values values) {
  for (auto& [name, value] : values) {
    if (auto* text = std::get_if<std::string>(&value)) *text = campaign::hide_in_value(name, *text);
  }
  return values;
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
  // If the workload does not fingerprint the files that it reads, they are hashed here.
  for (const auto& [name, value] : record.parameters) {
    const auto file = item.files.find(to_text(value));
    if (item.problem.notes.identity.size() > (item.settings.input ? 1 : 0) ||
        file == item.files.end() || !std::filesystem::is_regular_file(file->first))
      continue;
    record.fingerprints[name] = hash_file(file->first);
  }
  record.parameters = without_secrets(record.parameters);
  record.remarks = item.problem.notes.remarks;
  record.machine = machine;
  record.flop = unless_zero(item.problem.work.flop);
  record.bytes = unless_zero(item.problem.work.bytes);
  record.amounts = item.problem.notes.counters;
  record.weight = item.settings.case_weight;
  record.threshold_percent = item.settings.threshold_percent;
  for (const auto& [precision, tolerance] : plan.workload.tolerances) {
    // A tolerance of 0 belongs to an exact type, and says nothing of how finely the others round.
    const bool finer =
        record.fine_tolerance == 0 || (tolerance > 0 && tolerance < record.fine_tolerance);
    if (finer) record.fine_tolerance = tolerance;
  }
  // A function's answers are only as fine as the type that the reference returns.
  if (item.problem.calls_functions)
    record.fine_tolerance = plan.workload.tolerances.at(item.problem.notes.precision);
  for (const campaign::PlannedVariant& variant : plan.variants_of(item)) {
    ResultRecord& result = record.results.emplace_back();
    result.variant = variant.name;
    result.baseline = &variant == &plan.variants_of(item)[plan.baseline];
    result.series = series_identity(item, variant, machine);
    result.use = variant.info.name;
    result.plugin_hash = variant.library_hash;
    result.options = without_secrets(variant.options.values);
    result.options.insert(variant.tuned.begin(), variant.tuned.end());
    result.env = campaign::hide_variables(variant.env);
    result.inherited_env = system::inherited_settings(variant.env);
    result.excluded =
        variant.planning_failure && variant.planning_failure->kind == Failure::Kind::excluded;
    result.device = variant.device.label();
    result.device_identity = variant.device.notes.identity;
    result.message = item.settings.skip.value_or("the run has not reached this case");
  }
  if (item.settings.skip) {
    record.stopped_by =
        item.settings.arguments.given.contains("skip") ? Stop::skipped : Stop::declined;
  }
  return record;
}

}  // namespace

RunRecord describe_run(const Plan& plan, const RunOrigin& origin) {
  const std::filesystem::path folder = std::filesystem::path(plan.path).parent_path();
  RunRecord run{.uuid = system::new_uuid(),
                .name = plan.name,
                .label = origin.label,
                .started_at = timestamp_now(),
                .command = campaign::hide_in_command(origin.command),
                .revision = plan.commit ? plan.commit->hash : system::git_revision(folder),
                .tool_version = std::string(version()),
                .method_version = stats::method_version,
                .planned_comparisons = plan.comparisons(),
                .target = plan.target,
                .remarks = plan.remarks,
                .commit = plan.commit};
  if (!run.commit) {
    for (const auto& [revision, commit] : system::find_commits(folder, {run.revision}))
      run.commit = commit;
  }
  MeasuredRun& measured = run.mutable_measured();
  measured = {plan.path, campaign::hide_in_campaign(plan.text),
              plan.seed.value_or(std::random_device()()), plan.plugins};
  if (plan.shard) {
    measured.sharding = {
        plan.shard->campaign_hash, plan.shard->count, {{plan.shard->number, {run.uuid}}}};
    // The shards cannot communicate, so they derive their common seed from the campaign.
    measured.seed =
        plan.seed.value_or(std::stoll(plan.shard->campaign_hash.substr(0, 8), nullptr, 16));
  }
  for (const PlannedCase& item : plan.cases) {
    run.cases.push_back(describe_case(plan, item, origin.machine));
  }
  return run;
}

}  // namespace decodebench::operations
