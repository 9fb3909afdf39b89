#include "core/operations/resume.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace decodebench::operations {
namespace {

auto definition(const ResultRecord& result) {
  return std::tie(result.variant, result.baseline, result.use, result.options, result.env,
                  result.device, result.plugin_hash);
}

/// Drops the input's path, which may have moved. The fingerprints say whether the file is the same.
Values without_input(Values settings) {
  settings.erase("input");
  return settings;
}

bool is_same_machine(const CaseRecord& a, const CaseRecord& b) {
  return std::ranges::equal(a.results, b.results, {}, &ResultRecord::series, &ResultRecord::series);
}

std::pair<std::int64_t, std::int64_t> shard_of(const RunRecord& run) {
  if (!run.measured().sharding) return {0, 0};
  return {run.is_shard() ? run.measured().sharding->parts.begin()->first : 0,
          run.measured().sharding->count};
}

std::string obstacle_in_case(const CaseRecord& stored, const CaseRecord& planned, bool may_move) {
  if (stored.position != planned.position || stored.name != planned.name) {
    return "it had other cases";
  }
  if (stored.fingerprints != planned.fingerprints) {
    return fmt::format("a file that '{}' reads has changed", stored.name);
  }
  if (stored.identity != planned.identity ||
      without_input(stored.settings) != without_input(planned.settings)) {
    return fmt::format("'{}' had other parameters or settings", stored.name);
  }
  if (!std::ranges::equal(stored.results, planned.results, {}, definition, definition)) {
    return "its variants had other options, libraries or devices";
  }
  if (!may_move && !is_same_machine(stored, planned)) {
    return fmt::format("it was measured on other hardware: {} ({}, {} cores)", stored.machine.host,
                       stored.machine.cpu, stored.machine.cores);
  }
  for (std::size_t i = 0; i < stored.results.size() && is_same_machine(stored, planned); ++i) {
    const std::vector<std::string> changed =
        describe_differences(stored.results[i].inherited_env, planned.results[i].inherited_env);
    if (!changed.empty()) return "its environment differs (" + join(changed, "; ") + ")";
  }
  return "";
}

/// Returns why samples of `planned` cannot be added to `stored`, or an empty string if they can.
std::string obstacle_to_resuming(const RunRecord& stored, const RunRecord& planned,
                                 std::optional<std::int64_t> seed) {
  if (stored.measured().campaign_text != planned.measured().campaign_text)
    return "the campaign has changed";
  if (stored.name != planned.name) return fmt::format("its name was '{}'", stored.name);
  if (seed && stored.measured().seed != *seed)
    return fmt::format("its seed was {}", stored.measured().seed);
  if (stored.method_version != planned.method_version) {
    return fmt::format("decodebench {} measured by another method", stored.tool_version);
  }
  for (const PluginRecord& plugin : planned.measured().plugins) {
    if (std::ranges::count(stored.measured().plugins, plugin.hash, &PluginRecord::hash) == 0) {
      return fmt::format("the plugin {} has changed", plugin.path);
    }
  }
  if (stored.cases.size() != planned.cases.size()) return "it had other cases";
  for (std::size_t i = 0; i < stored.cases.size(); ++i) {
    std::string obstacle = obstacle_in_case(stored.cases[i], planned.cases[i], planned.is_shard());
    if (!obstacle.empty()) return obstacle;
  }
  return "";
}

}  // namespace

std::optional<RunRecord> find_run_to_resume(const store::Store& store, const RunRecord& planned,
                                            std::optional<std::int64_t> seed) {
  std::optional<RunRecord> complete;
  std::string refusal;
  bool blamed_unfinished = false;
  for (const std::int64_t id : planned.measured().sharding
                                   ? store.sharded_runs(planned.measured().sharding->campaign)
                                   : store.resumable_runs(planned)) {
    if (shard_of(store.load_run(id, store::Store::Detail::header)) != shard_of(planned)) continue;
    RunRecord stored = store.load_run(id);
    if (planned.measured().sharding && !planned.label.empty() && stored.label != planned.label)
      continue;
    const std::string obstacle = obstacle_to_resuming(stored, planned, seed);
    if (obstacle.empty() && !stored.is_complete()) return stored;
    if (obstacle.empty()) {
      complete = std::move(stored);
      continue;
    }
    if (blamed_unfinished) continue;
    blamed_unfinished = !stored.is_complete();
    refusal = fmt::format(
        "--resume: cannot go on with run {}, because {}. Leave --resume out to start a new run.\n"
        "That one was started as: {}",
        id, obstacle, stored.command);
  }
  if (!complete && !refusal.empty()) throw InputError(refusal);
  return complete;
}

RunRecord reopen(store::Store& store, std::int64_t id, const RunRecord& planned) {
  store.reopen_run(id);
  RunRecord run = store.load_run(id, store::Store::Detail::thumbnails);
  bool moved = false;
  for (std::size_t i = 0; i < run.cases.size(); ++i) {
    if (run.cases[i].is_finished() || is_same_machine(run.cases[i], planned.cases[i])) continue;
    run.cases[i] = planned.cases[i];
    moved = true;
  }
  if (moved) store.replace_run(run);
  return run;
}

}  // namespace decodebench::operations
