#include "core/runner/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/campaign/load.hpp"
#include "core/cli/command.hpp"
#include "core/cli/progress.hpp"
#include "core/runner/interrupt.hpp"
#include "core/runner/provenance.hpp"
#include "core/runner/worker_inspector.hpp"
#include "core/stats/descriptive.hpp"
#include "reports/listings.hpp"
#include "reports/render.hpp"

namespace decodebench::cli {
namespace {

campaign::Plan load_plan(const Invocation& invocation) {
  runner::WorkerInspector inspector;
  return campaign::load_campaign(invocation.operands[0],
                                 {campaign::search_path(invocation.values("plugin-path")),
                                  invocation.values("set"), invocation.values("filter")},
                                 inspector);
}

std::optional<runner::PastCost> past_cost(const store::Store& store, const std::string& series) {
  const std::optional<ResultRecord> result = store.latest_result(series);
  if (!result || result->samples.empty() || result->cold.empty()) return std::nullopt;
  runner::PastCost cost{.call = Seconds(stats::median(stats::seconds_of(result->samples)))};
  for (const ColdTime& cold : result->cold) {
    if (cold.replicate == result->cold.back().replicate) cost.start += cold.time;
  }
  return cost;
}

/// Why the gate fails; empty if it passes.
std::string gate_failure(const std::string& gate, const reports::Summary& summary) {
  for (const reports::Overall& overall : summary.overall) {
    if (gate == "regression" && overall.slower > 0) {
      return fmt::format("{} is slower on {}", overall.variant, count_of(overall.slower, "case"));
    }
    if (gate == "regression" && overall.compared == 0) {
      return fmt::format("{} was compared on no case", overall.variant);
    }
    if (gate == "target" && !overall.target_met.value_or(false)) {
      return fmt::format("{} did not meet it: {}", overall.variant, overall.target_reason);
    }
  }
  return "";
}

ExitCode exit_code(const reports::Summary& summary, const std::vector<std::string>& gates) {
  if (summary.run.state == "interrupted") return ExitCode::interrupted;
  ExitCode code = ExitCode::done;
  for (const std::string& gate : gates) {
    if (const std::string why = gate_failure(gate, summary); !why.empty()) {
      std::cerr << fmt::format("--fail-on {}: {}\n", gate, printable(why));
      code = ExitCode::gate_failed;
    }
  }
  return summary.has_failure() ? ExitCode::variant_failed : code;
}

void check_gates(const std::vector<std::string>& gates, const campaign::Plan& plan) {
  for (const std::string& gate : gates) {
    if (gate != "regression" && gate != "target") {
      throw InputError(fmt::format("--fail-on {}: choose regression or target", gate));
    }
    if (gate == "target" && !plan.target) {
      throw InputError(
          "--fail-on target: the campaign has none; add "
          "'target: {improvement_percent: 25}'");
    }
    if (plan.comparisons() == 0) {
      throw InputError(fmt::format(
          "--fail-on {}: nothing would be compared; it takes two variants and a case", gate));
    }
  }
}

ExitCode run(const Invocation& invocation) {
  const Output output(invocation);
  runner::catch_interrupts();
  const campaign::Plan plan = load_plan(invocation);
  const std::vector<std::string> gates = invocation.values("fail-on");
  check_gates(gates, plan);

  const bool dry = invocation.has("dry-run");
  std::optional<store::Store> store;
  if (!dry) {
    store = store::Store::create_or_open(invocation.store_path());
  } else if (store::Store::exists(invocation.store_path())) {
    store = store::Store::open(invocation.store_path());
  }
  const Machine machine = runner::this_machine();
  const std::vector<runner::CaseEstimate> estimates = runner::estimate_campaign(
      plan, machine,
      [&](const std::string& series) { return store ? past_cost(*store, series) : std::nullopt; });
  if (dry || !store) {
    output.write(output.wants_json() ? reports::plan_json(plan, estimates)
                                     : reports::plan_text(plan, estimates));
    return ExitCode::done;
  }

  const bool quiet = invocation.has("quiet");
  if (!quiet) {
    for (const std::string& remark : plan.remarks) std::cerr << printable(remark) << '\n';
    std::cerr << printable(reports::plan_headline(plan, estimates)) << '\n';
    if (runner::total_length(estimates) > std::chrono::minutes(15)) {
      std::cerr
          << "Ctrl-C keeps what has been measured; --filter and --set iterations=N shorten it.\n";
    }
  }
  const std::int64_t id = [&] {
    ProgressPrinter progress(plan, estimates, quiet);
    return runner::run_plan(
        plan, {invocation.value("label").value_or(""), invocation.command_line, machine}, *store,
        progress);
  }();
  if (!quiet) std::cerr << '\n';
  const reports::Summary summary = reports::summarise(store->load_run(id));
  output.write(output.wants_json() ? reports::render_json(summary) : reports::render_text(summary));
  return exit_code(summary, gates);
}

}  // namespace

Command run_command() {
  return {.name = "run",
          .operands = "CAMPAIGN",
          .summary = "Measure a campaign, store every sample and print the summary",
          .notes = R"(
A campaign is a YAML file, such as:
  workload: vae_decode
  variants: [original, optimized]
  cases:
    - {model: taesd, height: 256, width: 256}

Examples:
  decodebench run configs/demo.yaml
  decodebench run configs/phase1.yaml --dry-run
  decodebench run configs/phase1.yaml --filter Small --set iterations=10 --fail-on target
  decodebench run configs/demo.yaml --set optimized.memory_pool=false --label no-pool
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
                  .value("label", "TEXT", "A name to find the run by")
                  .repeated("fail-on", "GATE", "Exit with 1 on a 'regression' or a missed 'target'")
                  .toggle("quiet,q", "Show no progress")
                  .plugin_path()
                  .store()
                  .output(),
          .run = run};
}

}  // namespace decodebench::cli
