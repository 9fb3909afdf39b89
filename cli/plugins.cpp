// `decodebench plugins` lists the devices, workloads and variants that it finds.
#include "cli/command.hpp"
#include "core/workers/worker_inspector.hpp"
#include "reports/listings/listings.hpp"

namespace decodebench::cli {
namespace {

ExitCode plugins(const Invocation& invocation) {
  const Output output(invocation);
  using Purpose = workers::WorkerInspector::Purpose;
  // Only the JSON gives each library's hash.
  workers::WorkerInspector inspector(output.is_json() ? Purpose::planning : Purpose::listing);
  campaign::Catalog catalog(inspector);
  catalog.search(plugin_search_path(invocation));
  catalog.search(campaign::bundled_scripts());
  const std::vector<operations::DeviceState> devices = operations::examine_devices(catalog, false);
  output.write(output.is_json() ? reports::plugins_json(catalog, devices)
                                : reports::plugins_text(catalog, devices));
  return ExitCode::done;
}

}  // namespace

Command plugins_command() {
  return {.name = "plugins",
          .operands = "",
          .summary = "List devices, workloads and variants, with their parameters and options",
          .long_help = R"(
Plugins are sought in --plugin-path, then in $DECODEBENCH_PLUGIN_PATH, then beside the program.
A folder gives its .so files; a Python file must be named.

Examples:
  decodebench plugins
  decodebench plugins --plugin-path build/ --format json
)",
          .flags = Flags().plugin_path().output(),
          .run = plugins};
}

}  // namespace decodebench::cli
