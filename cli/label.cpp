// `decodebench label` names a stored run.
#include <fmt/core.h>

#include "cli/stored_runs.hpp"
#include "core/operations/commits.hpp"

namespace decodebench::cli {
namespace {

ExitCode label(const Invocation& invocation) {
  const std::string text = validated_label(invocation.operands[1]);
  store::Store store = store::Store::open_for_writing(invocation.store_path());
  const RunRecord run = store.load_run(operations::find_run(store, invocation.operands[0]),
                                       store::Store::Detail::header);
  store.label_run(run.id, text);
  print_status(fmt::format(
      "Run {} {}{}.", run.id, text.empty() ? "has no label" : "is labelled '" + text + "'",
      run.label.empty() || run.label == text ? "" : "; it was '" + run.label + "'"));
  return ExitCode::done;
}

}  // namespace

Command label_command() {
  return {.name = "label",
          .operands = "RUN TEXT",
          .summary = "Give a run a name to find it by",
          .long_help = R"(
A run has one label, and many runs may share it: it then means the newest of them.

Examples:
  decodebench label latest main
  decodebench label 7 ''    # removes it
)",
          .flags = Flags().store(),
          .run = label};
}

}  // namespace decodebench::cli
