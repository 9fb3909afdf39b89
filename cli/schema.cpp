// `decodebench schema` prints the JSON Schema of campaign files.
#include "core/campaign/schema.hpp"

#include "cli/command.hpp"
#include "core/workers/worker_inspector.hpp"

namespace decodebench::cli {
namespace {

ExitCode schema(const Invocation& invocation) {
  const Output output(invocation);
  workers::WorkerInspector inspector;
  campaign::Catalog catalog(inspector);
  catalog.search(plugin_search_path(invocation));
  output.write(campaign::json_schema(catalog));
  return ExitCode::done;
}

}  // namespace

Command schema_command() {
  return {.name = "schema",
          .operands = "",
          .summary = "Print a JSON Schema of campaigns, for an editor",
          .long_help = R"(
It knows the parameters and options of the plugins that are found. Most editors take it from this
first line of a campaign:
  # yaml-language-server: $schema=campaign.schema.json

Examples:
  decodebench schema --plugin-path build/ -o campaign.schema.json
)",
          .flags = Flags().plugin_path().output(),
          .run = schema};
}

}  // namespace decodebench::cli
