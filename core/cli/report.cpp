#include "core/cli/command.hpp"
#include "reports/render.hpp"

namespace decodebench::cli {
namespace {

ExitCode report(const Invocation& invocation) {
  const Output output(invocation);
  const auto store = store::Store::open(invocation.store_path());
  const std::int64_t id =
      store.find_run(invocation.operands.empty() ? "latest" : invocation.operands[0]);
  const reports::Summary summary = reports::summarise(store.load_run(id));
  output.write(output.wants_json() ? reports::render_json(summary) : reports::render_text(summary));
  return ExitCode::done;
}

}  // namespace

Command report_command() {
  return {.name = "report",
          .operands = "[RUN]",
          .summary = "Print the summary of a stored run",
          .notes = R"(
RUN is an id, a label, the start of a UUID, latest (the default) or latest~N.

Examples:
  decodebench report
  decodebench report latest~1
  decodebench report 7 --format json -o run7.json
)",
          .flags = Flags().store().output(),
          .run = report};
}

}  // namespace decodebench::cli
