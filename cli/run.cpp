// `decodebench run` measures a campaign and prints its summary.
#include <iostream>

#include "cli/progress.hpp"
#include "cli/stored_runs.hpp"
#include "core/base/error.hpp"
#include "core/base/interrupt.hpp"
#include "reports/listings/listings.hpp"

namespace decodebench::cli {
namespace {

ExitCode run(const Invocation& invocation) {
  const Output output(invocation);
  if (invocation.has("dry-run") && output.format() > Format::json) {
    throw InputError("--dry-run prints text or json; give it --format text, or another -o");
  }
  catch_interrupts();
  const operations::RunRequest request{campaign_request(invocation),
                                       invocation.store_path(),
                                       validated_label(invocation.text("label")),
                                       invocation.command_line,
                                       invocation.value("shard"),
                                       invocation.values("fail-on"),
                                       invocation.has("tuned"),
                                       invocation.has("resume"),
                                       detail_for(output),
                                       invocation.has("profile")};
  ProgressPrinter progress(invocation.has("quiet"));
  if (invocation.has("dry-run")) {
    const operations::Forecast forecast = operations::forecast_run(request, progress);
    progress.finish();
    output.write(output.is_json() ? reports::plan_json(forecast.plan, forecast.estimates)
                                  : reports::plan_text(forecast.plan, forecast.estimates));
    return ExitCode::done;
  }
  const auto [summary, gates] = operations::run_campaign(request, progress);
  progress.finish();
  if (!invocation.has("quiet")) std::cerr << '\n';
  write_summary(invocation, output, summary);
  return report_gates(gates);
}

}  // namespace

Command run_command() {
  return {
      .name = "run",
      .operands = "CAMPAIGN",
      .summary = "Measure a campaign, store every sample and print the summary",
      .long_help = R"(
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
              .boolean("dry-run", "List the work and estimate its length; measure nothing")
              .repeated("filter", "TEXT",
                        "Only cases whose names hold this text or match this glob; may be repeated")
              .repeated("set", "KEY=VALUE",
                        "Override a parameter or setting in every case, a VARIANT.OPTION, or "
                        "name, device, baseline or seed; may be repeated")
              .boolean("resume",
                       "Finish the campaign's unfinished run; give the same other options")
              .value("shard", "I/N", "Only the Ith of N parts of the cases, for 'merge' to join")
              .boolean("tuned", tuned_help)
              .boolean("profile", profile_help)
              .value("label", "TEXT", "A name to find the run by")
              .repeated("fail-on", "GATE", gates_help)
              .boolean("quiet,q", "Show no progress")
              .plugin_path()
              .store()
              .details()
              .output(Format::trace),
      .run = run};
}

}  // namespace decodebench::cli
