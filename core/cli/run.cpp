#include "core/runner/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "core/base/error.hpp"
#include "core/base/interrupt.hpp"
#include "core/base/text.hpp"
#include "core/campaign/shards.hpp"
#include "core/cli/command.hpp"
#include "core/cli/gates.hpp"
#include "core/cli/plans.hpp"
#include "core/cli/progress.hpp"
#include "core/cli/stored_runs.hpp"
#include "core/runner/describe.hpp"
#include "core/runner/device_lock.hpp"
#include "core/runner/provenance.hpp"
#include "core/runner/resume.hpp"
#include "core/stats/descriptive.hpp"
#include "reports/listings.hpp"

namespace decodebench::cli {
namespace {

std::optional<runner::PastCost> past_cost(const store::Store& store, const std::string& series) {
  const std::optional<ResultRecord> result = store.latest_result(series);
  if (!result || result->samples.empty() || result->cold.empty()) return std::nullopt;
  runner::PastCost cost{.call = Seconds(stats::median(stats::seconds_of(result->samples)))};
  for (const ColdTime& cold : result->cold) {
    if (cold.replicate == result->cold.back().replicate) cost.start += cold.time;
  }
  return cost;
}

/// `run` says what is done already. `store` may be null.
std::vector<runner::CaseEstimate> estimate(const campaign::Plan& plan, const RunRecord& run,
                                           const store::Store* store) {
  std::vector<runner::CaseEstimate> estimates =
      runner::estimate_campaign(plan, run.cases.front().machine, [&](const std::string& series) {
        return store != nullptr ? past_cost(*store, series) : std::nullopt;
      });
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    const CaseRecord& item = run.cases[i];
    estimates[i].length = !item.is_finished()
                              ? std::max(estimates[i].length - item.progress.spent, Seconds{})
                              : Seconds{};
  }
  return estimates;
}

/// The stored run that --resume means, or else a new one, whose id is 0.
RunRecord choose_run(const Invocation& invocation, const store::Store* store,
                     const campaign::Plan& plan) {
  RunRecord planned = runner::describe_run(plan, {checked_label(invocation.text("label")),
                                                  invocation.command_line, runner::this_machine()});
  if (!invocation.has("resume")) return planned;
  auto stored =
      store != nullptr ? runner::find_run_to_resume(*store, planned, plan.seed) : std::nullopt;
  if (!stored) {
    announce("The store has no run of this campaign to resume, so this is a new one.");
    return planned;
  }
  const auto done = std::ranges::count_if(
      stored->cases, [](const CaseRecord& item) { return item.is_finished(); });
  announce(stored->is_complete() ? fmt::format("Run {} is complete already.", stored->id)
                                 : fmt::format("Resuming run {}, with {} of {} done.", stored->id,
                                               done, count_of(stored->cases.size(), "case")));
  return std::move(*stored);
}

void list_work(const Invocation& invocation, const campaign::Plan& plan, const Output& output) {
  std::optional<store::Store> opened;
  if (store::Store::exists(invocation.store_path())) {
    opened = store::Store::open(invocation.store_path());
  }
  const store::Store* store = opened ? &*opened : nullptr;
  const auto estimates = estimate(plan, choose_run(invocation, store, plan), store);
  output.write(output.wants_json() ? reports::plan_json(plan, estimates)
                                   : reports::plan_text(plan, estimates));
}

/// Returns the run's id.
std::int64_t measure(const Invocation& invocation, const campaign::Plan& plan,
                     store::Store& store) {
  // First, since the run to resume may be the very one that holds the device.
  const runner::DeviceLock lock(plan, announce);
  RunRecord run = choose_run(invocation, &store, plan);
  if (run.is_complete()) return run.id;
  const auto estimates = estimate(plan, run, &store);
  if (run.id == 0) {
    run.id = store.add_run(run);
  } else {
    run = runner::reopen(store, run.id,
                         runner::describe_run(plan, {.machine = runner::this_machine()}));
  }

  const bool quiet = invocation.has("quiet");
  if (!quiet) {
    for (const std::string& remark : plan.remarks) announce(remark);
    for (const std::string& line : reports::plan_absences(plan)) announce(line);
    announce(reports::plan_headline(plan, estimates));
    if (runner::total_length(estimates) > std::chrono::minutes(15)) {
      announce("Ctrl-C keeps what has been measured, and --resume goes on from there.");
      announce("--filter and --set iterations=N shorten it.");
    }
  }
  const std::int64_t id = run.id;
  ProgressPrinter progress(plan, estimates, quiet);
  runner::run_plan(plan, std::move(run), store, progress);
  return id;
}

ExitCode run(const Invocation& invocation) {
  const Output output(invocation);
  if (invocation.has("dry-run") && output.format() > Format::json) {
    throw InputError("--dry-run prints text or json; give it --format text, or another -o");
  }
  catch_interrupts();
  campaign::Plan plan = load_plan(invocation);
  if (const auto shard = invocation.value("shard")) campaign::keep_shard(plan, *shard);
  apply_tuning(invocation, plan);
  const Gates gates(invocation, plan.target.has_value());
  if (gates.any() && plan.comparisons() == 0) {
    throw InputError("--fail-on: nothing would be compared; it takes two variants and a case");
  }
  if (invocation.has("dry-run")) {
    list_work(invocation, plan, output);
    return ExitCode::done;
  }

  store::Store store = store::Store::create_or_open(invocation.store_path());
  const std::int64_t id = measure(invocation, plan, store);
  if (!invocation.has("quiet")) std::cerr << '\n';
  const reports::Summary summary = reports::summarise(load_for(output, store, id));
  write_summary(output, summary);
  return gates.judge(summary);
}

}  // namespace

Command run_command() {
  return {
      .name = "run",
      .operands = "CAMPAIGN",
      .summary = "Measure a campaign, store every sample and print the summary",
      .notes = R"(
A campaign is a YAML file, such as:
  workload: vae_decode
  variants: [original, optimized]
  cases:
    - {model: taesd, height: 256, width: 256}
The campaigns that ship with the program can be named bare: demo, peers, phase1, ...

Examples:
  decodebench run demo
  decodebench run configs/phase1.yaml --dry-run
  decodebench run configs/phase1.yaml --filter Small --set iterations=10 --fail-on target
  decodebench run configs/phase1.yaml --resume
  decodebench run configs/demo.yaml --set optimized.memory_pool=false --label no-pool
  decodebench run configs/demo.yaml -o report.html
)",
      .flags =
          Flags()
              .toggle("dry-run", "List the work and estimate its length; measure nothing")
              .repeated("filter", "TEXT",
                        "Only cases whose names hold this text or match this glob; may be "
                        "repeated")
              .repeated("set", "KEY=VALUE",
                        "Override a parameter or setting in every case, a VARIANT.OPTION, or "
                        "name, device, baseline or seed; may be repeated")
              .toggle("resume", "Finish the campaign's unfinished run; give the same other options")
              .value("shard", "I/N", "Only the Ith of N parts of the cases, for 'merge' to join")
              .toggle("tuned", tuned_help)
              .value("label", "TEXT", "A name to find the run by")
              .repeated("fail-on", "GATE", "Exit with 1 on a 'regression' or a missed 'target'")
              .toggle("quiet,q", "Show no progress")
              .plugin_path()
              .store()
              .output(Format::ninodes_json),
      .run = run};
}

}  // namespace decodebench::cli
