#include "core/suites/suite_bench.hpp"

#include <algorithm>

#include "core/base/hash.hpp"
#include "core/commands/command_run.hpp"
#include "core/suites/frameworks.hpp"
#include "core/system/temporary_folder.hpp"

namespace decodebench::suites {

SuiteBench::SuiteBench(const campaign::Plan& plan, const campaign::PlannedCase& item,
                       SharedProcesses& shared)
    : case_(item), variants_(plan.variants_of(item)), shared_(shared) {
  for (const campaign::PlannedVariant& variant : variants_) {
    VariantState& state = states_.emplace_back(VariantState{make_command(plan, item, variant)});
    std::vector<std::string> parts{variant.name, state.command.folder,
                                   variant.benchmark ? variant.benchmark->line : ""};
    for (const auto& [name, value] : state.command.env) parts.insert(parts.end(), {name, value});
    state.key = hash_parts(parts);
  }
}

void SuiteBench::begin_replicate() {
  for (VariantState& state : states_) state.resident = nullptr;
}

TimedRun SuiteBench::timed_run(std::size_t variant, const std::filesystem::path& folder) const {
  return {states_[variant].command, variants_[variant].benchmark.value(),
          case_.settings.sample_time, case_.settings.timeout, folder};
}

void SuiteBench::start(std::size_t variant) {
  if (const std::optional<Failure>& failure = variants_[variant].planning_failure)
    throw Failure(*failure);
  const TimedRun run = timed_run(variant, {});
  const auto start_resident = framework_named(run.benchmark.framework).start_resident;
  if (start_resident == nullptr) return;
  shared_.setups.activate(run.command, run.timeout);
  std::unique_ptr<ResidentProcess>& resident = shared_.residents[states_[variant].key];
  if (!resident || !resident->is_alive()) resident = start_resident(run);
  const Seconds began = steady_now();
  resident->open(run.benchmark, run.length);
  states_[variant].resident = resident.get();
  spent_ += steady_now() - began;
}

void SuiteBench::set_inputs(const method::SampleInputs& inputs) {
  // Google Benchmark turns address randomisation off, so the alignment of the stack would follow
  // from the length of the program's path, and favour one side in every process.
  stack_padding_ = inputs.seed % 4096;
}

Timing SuiteBench::sample_by_process(std::size_t variant) {
  VariantState& state = states_[variant];
  const campaign::Benchmark& benchmark = variants_[variant].benchmark.value();
  std::deque<SharedProcesses::SpareReading>& own =
      shared_.spare[{state.key, benchmark.result_name}];
  if (own.empty()) {
    const Framework& framework = framework_named(benchmark.framework);
    const system::TemporaryFolder folder;
    const TimedRun run = timed_run(variant, folder.path());
    system::Launch launch = framework.launch(run);
    launch.env["DECODEBENCH_PADDING"] = std::string(stack_padding_, '.');
    const Seconds began = steady_now();
    const Captured process = capture(std::move(launch));
    std::vector<Reading> readings = framework.read(run, process);
    number_repeated_names(readings);
    const Seconds cost =
        (steady_now() - began) / static_cast<double>(std::max<std::size_t>(readings.size(), 1));
    for (const Reading& reading : readings)
      shared_.spare[{state.key, reading.name}].push_back({reading, cost});
    state.peak_bytes = std::max(state.peak_bytes.value_or(0), process.peak_bytes);
    if (own.empty()) throw_without_results(process);
  }
  const auto [reading, cost] = std::move(own.front());
  own.pop_front();
  spent_ += cost;
  if (reading.failure) throw Failure(*reading.failure);
  return reading.timing;
}

method::SampleResult SuiteBench::sample(std::size_t variant, const protocol::TakeSample& request) {
  VariantState& state = states_[variant];
  const campaign::Command& command = state.command;
  Timing timing;
  for (std::int64_t call = 0; call < request.calls; ++call) {
    if (state.resident != nullptr && state.resident->is_used_up()) {
      finish(variant);
      shared_.residents.erase(state.key);
      start(variant);
    }
    const Seconds began = steady_now();
    shared_.setups.activate(command, case_.settings.timeout);
    std::optional<system::LaunchedCommand> prepared;
    if (!command.prepare.empty())
      prepared = run_step(commands::launch_of(command, command.prepare, case_.settings.timeout),
                          commands::Step::prepare);
    if (state.resident != nullptr) timing = state.resident->sample(case_.settings.sample_time);
    spent_ += steady_now() - began;
    if (state.resident == nullptr) timing = sample_by_process(variant);
  }
  if (case_.settings.judges_cpu_time) {
    const std::optional<double> cpu = timing.metric("cpu_s");
    if (!cpu)
      throw Failure(Status::error, "its framework reports no CPU time; leave out --metric cpu");
    timing.wall = Seconds(*cpu);
  }
  state.in_round = timing.wall;
  return {.timing = timing,
          .wants_new_process = state.resident != nullptr && state.resident->is_used_up()};
}

std::map<std::size_t, Failure> SuiteBench::end_round() {
  // A suite's answers cannot be seen from outside. Only its times can be checked.
  std::map<std::size_t, Failure> failures;
  for (std::size_t variant = 0; variant < states_.size(); ++variant) {
    const std::optional<Seconds> time = std::exchange(states_[variant].in_round, {});
    if (time && !(*time > Seconds{}))
      failures.try_emplace(
          variant, Status::error,
          "its framework reported a time of 0, as if the work had been optimised away");
  }
  return failures;
}

protocol::Usage SuiteBench::finish(std::size_t variant) {
  if (ResidentProcess* resident = std::exchange(states_[variant].resident, nullptr))
    resident->close();
  return {.peak_bytes = states_[variant].peak_bytes};
}

std::string SuiteBench::debug_command(std::size_t variant, const Failure& failure) const {
  const campaign::Command& command = states_[variant].command;
  const std::optional<campaign::Benchmark>& benchmark = variants_[variant].benchmark;
  if (!is_failure(failure.status)) return "";
  // A program that was compiled for the race is gone by the time that anybody reads this.
  return commands::command_to_repeat(
      command, benchmark && !benchmark->program ? benchmark->line : command.text);
}

}  // namespace decodebench::suites
