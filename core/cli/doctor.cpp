#include "reports/doctor.hpp"

#include <thread>

#include "core/base/interrupt.hpp"
#include "core/campaign/load.hpp"
#include "core/cli/command.hpp"
#include "core/runner/describe.hpp"
#include "core/runner/device_lock.hpp"
#include "core/runner/process_bench.hpp"
#include "core/runner/provenance.hpp"
#include "core/runner/race.hpp"
#include "core/runner/worker_inspector.hpp"

namespace decodebench::cli {
namespace {

// The vector sweep is the more easily disturbed, and so the more like a user's kernel.
constexpr const char* identical_code = R"(
workload: calibration
device: cpu
variants: [stencil, {name: twin, use: stencil}]
defaults: {sweep: vector, passes: 80, time_budget: 3s, precision_percent: 0}
)";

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

std::vector<runner::Condition> examine_machine(const campaign::Catalog& catalog,
                                               const Machine& machine) {
  std::vector<LibraryInfo> programs{{.name = "decodebench", .build = DCB_THIS_BUILD}};
  programs.insert(programs.end(), catalog.libraries().begin(), catalog.libraries().end());
  return {runner::examine_governor("/"),
          runner::examine_load("/",
                               [] { std::this_thread::sleep_for(std::chrono::milliseconds(400)); }),
          runner::examine_quota("/", machine.cores), runner::examine_builds(programs)};
}

reports::Resolution race_identical_code(const campaign::Plan& plan, const Machine& machine) {
  RunRecord run = runner::describe_run(plan, {.machine = machine});
  runner::ProcessBench bench(plan, plan.cases[0], [] {});
  runner::race({plan.cases[0].settings, 1, static_cast<std::uint64_t>(run.measured().seed)}, bench,
               run.cases[0], {});
  return reports::resolution_of(run.cases[0]);
}

ExitCode doctor(const Invocation& invocation) {
  const Output output(invocation);
  catch_interrupts();
  runner::WorkerInspector inspector;
  const campaign::LoadOptions options{plugin_search_path(invocation)};
  campaign::Catalog catalog(inspector);
  catalog.search(options.search_path);
  const campaign::Plan plan = campaign::read_campaign(identical_code, "doctor", options, inspector);
  const runner::DeviceLock lock(plan, announce);

  const Machine machine = runner::this_machine();
  reports::Diagnosis diagnosis;
  diagnosis.conditions = examine_machine(catalog, machine);
  diagnosis.resolution = race_identical_code(plan, machine);
  for (const DeviceInfo& info : catalog.devices()) diagnosis.devices.push_back(examine(info));
  output.write(output.wants_json() ? reports::doctor_json(diagnosis)
                                   : reports::doctor_text(diagnosis));
  return ExitCode::done;
}

}  // namespace

Command doctor_command() {
  return {.name = "doctor",
          .operands = "",
          .summary = "Show what spoils timings here, and the smallest change that can be resolved",
          .notes = R"(
It looks at the governor, the load, the CPU quota and debug builds, and races identical code on the
CPU for 3 s. A device's copy rate is the best of five copies of 256 MiB, and counts each byte once.

Examples:
  decodebench doctor
  decodebench doctor --plugin-path build/ --format json
)",
          .flags = Flags().plugin_path().output(),
          .run = doctor};
}

}  // namespace decodebench::cli
