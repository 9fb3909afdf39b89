#include "core/cli/command.hpp"
#include "core/runner/worker_inspector.hpp"
#include "reports/listings.hpp"

namespace decodebench::cli {
namespace {

reports::DeviceState examine(const DeviceInfo& info) {
  reports::DeviceState state{.info = info};
  try {
    runner::Worker worker(std::chrono::minutes(1));
    state.identity = worker.call(protocol::OpenDevice{{info.library, info.name, 0}}).identity;
    state.copy_rates = worker.call(protocol::MeasureCopies{}).counters;
  } catch (const Failure& failure) {
    state.unavailable = failure.message;
  }
  return state;
}

ExitCode doctor(const Invocation& invocation) {
  const Output output(invocation);
  runner::WorkerInspector inspector;
  campaign::Catalog catalog(inspector);
  catalog.search(campaign::search_path(invocation.values("plugin-path")));
  std::vector<reports::DeviceState> devices;
  for (const DeviceInfo& info : catalog.devices()) devices.push_back(examine(info));
  output.write(output.wants_json() ? reports::doctor_json(devices) : reports::doctor_text(devices));
  return ExitCode::done;
}

}  // namespace

Command doctor_command() {
  return {.name = "doctor",
          .operands = "",
          .summary = "Show each device, and measure how fast it copies",
          .notes = R"(
A rate is the best of five copies of 256 MiB, and counts each byte once.

Examples:
  decodebench doctor
)",
          .flags = Flags().plugin_path().output(),
          .run = doctor};
}

}  // namespace decodebench::cli
