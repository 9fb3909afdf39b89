// `decodebench report` prints the summary of a stored run.
#include "cli/stored_runs.hpp"
#include "core/analysis/selection.hpp"
#include "core/operations/commits.hpp"

namespace decodebench::cli {
namespace {

ExitCode report(const Invocation& invocation) {
  const Output output(invocation);
  const auto store = store::Store::open(invocation.store_path());
  RunRecord run = store.load_run(
      operations::find_run(store, invocation.operands.empty() ? "latest" : invocation.operands[0]),
      detail_for(output));
  if (invocation.has("case")) analysis::select_cases(run, invocation.values("case"));
  if (invocation.has("variant")) analysis::select_variants(run, invocation.values("variant"));
  write_summary(invocation, output, analysis::summarise(std::move(run)));
  return ExitCode::done;
}

}  // namespace

Command report_command() {
  return {
      .name = "report",
      .operands = "[RUN]",
      .summary = "Print the summary of a stored run, or make its page or plot",
      .long_help = R"(
RUN is an id, a label, a git revision, the start of a UUID, latest (the default) or latest~N.

Examples:
  decodebench report
  decodebench report -o report.html
  decodebench report latest~1 --format markdown
  decodebench report 7 --variant optimized -o speedups.png
  decodebench report -o layers.trace    # for ui.perfetto.dev
)",
      .flags =
          Flags()
              .repeated("case", "TEXT",
                        "Only cases whose names hold this text or match this glob; may be repeated")
              .repeated("variant", "NAME",
                        "Only this variant, beside the baseline; may be repeated")
              .store()
              .details()
              .output(Format::trace),
      .run = report};
}

}  // namespace decodebench::cli
