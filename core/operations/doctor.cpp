#include "core/operations/doctor.hpp"

#include <fmt/core.h>

#include <thread>

#include "core/base/error.hpp"
#include "core/campaign/load.hpp"
#include "core/meters/counters.hpp"
#include "core/meters/energy.hpp"
#include "core/method/race.hpp"
#include "core/operations/describe_run.hpp"
#include "core/operations/device_lock.hpp"
#include "core/system/machine.hpp"
#include "core/workers/worker_bench.hpp"
#include "core/workers/worker_inspector.hpp"

namespace decodebench::operations {
namespace {

// This uses the vector sweep, which is as easily disturbed as a user's kernel.
constexpr const char* identical_code_campaign = R"(
workload: calibration
device: cpu
variants: [stencil, {name: twin, use: stencil}]
defaults: {sweep: vector, passes: 80, time_budget: 3s, precision_percent: 0}
)";

std::vector<system::Condition> examine_machine(const campaign::Catalog& catalog,
                                               const Machine& machine) {
  std::vector<LibraryInfo> programs{{.name = "decodebench", .build = DCB_THIS_BUILD}};
  programs.insert(programs.end(), catalog.libraries().begin(), catalog.libraries().end());
  return {
      system::check_governor("/"),
      system::check_load("/", [] { std::this_thread::sleep_for(std::chrono::milliseconds(400)); }),
      system::check_quota("/", machine.cores), system::check_builds(programs)};
}

std::vector<std::pair<std::string, std::string>> examine_meters() {
  std::vector<std::pair<std::string, std::string>> metrics{
      {"cpu_s", ""}, {"page_faults", ""}, {"context_switches", ""}};
  Texts absent = meters::Counters().unavailable_events();
  for (const meters::Event& event : meters::processor_events())
    metrics.emplace_back(event.name, absent[event.name]);
  metrics.emplace_back(meters::Energy::metric, meters::Energy().unavailable_reason());
  return metrics;
}

Resolution race_identical_code(const campaign::Plan& plan, const Machine& machine) {
  RunRecord run = describe_run(plan, {.machine = machine});
  workers::WorkerBench bench(plan, plan.cases[0], [] {});
  method::race({plan.cases[0].settings, 1, static_cast<std::uint64_t>(run.measured().seed)}, bench,
               run.cases[0], {});
  const CaseRecord& race = run.cases[0];
  for (const ResultRecord& result : race.results) {
    if (result.status != Status::ok) {
      throw VariantError(fmt::format("the race of identical code gave {}: {}",
                                     name_of(result.status), result.message));
    }
  }

  return {race.progress.spent, stats::judge(run, race, race.results[1]).value()};
}

}  // namespace

void DeviceState::read_notes(const Notes& notes) {
  identity = notes.identity;
  remarks = notes.remarks;
  if (notes.counters.contains("memory_bytes")) memory_bytes = notes.counters.at("memory_bytes");
}

std::vector<DeviceState> examine_devices(const campaign::Catalog& catalog, bool measures_copies) {
  std::vector<DeviceState> states;
  for (const DeviceInfo& info : catalog.devices()) {
    DeviceState& state = states.emplace_back(DeviceState{.info = info});
    try {
      workers::Worker worker(std::chrono::minutes(1));
      state.read_notes(worker.call(protocol::OpenDevice{{info.library, info.name, 0}}));
      if (measures_copies) state.copy_rates = worker.call(protocol::MeasureCopies{}).counters;
    } catch (const Failure& failure) {
      state.unavailable = failure.message;
    }
  }
  return states;
}

Diagnosis diagnose(const std::vector<std::filesystem::path>& search_path,
                   const std::function<void(const std::string&)>& on_wait) {
  workers::WorkerInspector inspector;
  campaign::Catalog catalog(inspector);
  catalog.search(search_path);
  const campaign::Plan plan =
      campaign::read_campaign(identical_code_campaign, "doctor", {search_path}, inspector);
  const DeviceLock lock(plan, on_wait);
  const Machine machine = system::this_machine();
  return {examine_machine(catalog, machine), race_identical_code(plan, machine),
          examine_devices(catalog, true), examine_meters()};
}

}  // namespace decodebench::operations
