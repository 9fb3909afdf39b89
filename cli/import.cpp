// `decodebench import` stores another tool's results as a run.
#include "core/operations/import.hpp"

#include "cli/stored_runs.hpp"

namespace decodebench::cli {
namespace {

ExitCode import_files(const Invocation& invocation) {
  const Output output(invocation);
  operations::ImportRequest request{invocation.operands,         invocation.store_path(),
                                    invocation.command_line,     invocation.value("baseline"),
                                    invocation.value("machine"), invocation.value("name"),
                                    invocation.value("revision")};
  if (invocation.has("label")) request.label = validated_label(invocation.text("label"));
  request.ignores_failure = invocation.has("ignore-failure");
  write_summary(invocation, output,
                analysis::summarise(operations::import_files(request, print_status)));
  return ExitCode::done;
}

}  // namespace

Command import_command() {
  return {.name = "import",
          .operands = "FILE...",
          .summary = "Store another tool's results as one run, and print its summary",
          .long_help = R"(
It detects and reads rocm-ninodes JSON, Composable Kernel logs, TVM MetaSchedule tables, and the JSON
of pytest-benchmark, Google Benchmark and hyperfine. Files that hold the same benchmarks become
variants, named after the files or their folders; VARIANT=FILE names one yourself. '-' is standard
input. Importing again adds nothing, but applies any options to the run that is there.

Examples:
  decodebench import before.json after.json
  decodebench import old/*.json new/*.json
  decodebench import fp16.log int8.log --baseline fp16 -o speedups.png
  decodebench import sorting.json --baseline BM_std_sort
  decodebench import nightly.json --label nightly --revision "$COMMIT"
)",
          .flags =
              Flags()
                  .value("baseline", "NAME",
                         "A variant, a file, a family of benchmarks or a parameter's value "
                         "(default: the first)")
                  .boolean("ignore-failure",
                           "Keep the times of hyperfine's commands that exited with an error")
                  .value("label", "TEXT", "A name to find the run by")
                  .value("name", "TEXT", "The run's name (default: the files' own, or their names)")
                  .value("machine", "HOST", "Where it was measured, in place of what the files say")
                  .value("revision", "TEXT", "What was measured, in place of what the files say")
                  .store()
                  .details()
                  .output(Format::ninodes_json),
          .run = import_files};
}

}  // namespace decodebench::cli
