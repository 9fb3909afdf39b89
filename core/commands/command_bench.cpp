#include "core/commands/command_bench.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <utility>

#include "core/base/text.hpp"
#include "core/commands/output_file.hpp"

namespace decodebench::commands {
namespace {

Paths output_paths(const campaign::Command& command) {
  Paths paths;
  for (const std::string& name : command.outputs) {
    if (command.compares_output) paths.insert((command.folder / name).lexically_normal());
  }
  return paths;
}

}  // namespace

CommandBench::CommandBench(const campaign::Plan& plan, const campaign::PlannedCase& item,
                           std::function<void(std::string_view)> inspect_output)
    : case_(item),
      variants_(plan.variants_of(item)),
      baseline_(plan.baseline),
      inspect_output_(std::move(inspect_output)),
      timer_(item.settings) {
  for (const campaign::PlannedVariant& variant : variants_) {
    VariantState& state =
        states_.emplace_back(VariantState{campaign::make_command(plan, item, variant)});
    state.command.compares_output = state.command.compares_output && variants_.size() > 1;
    if (!variant.first_answer_hash.empty()) state.untimed.add(variant.first_answer_hash);
  }
}

void CommandBench::start(std::size_t variant) {
  if (variants_[variant].planning_failure) throw Failure(*variants_[variant].planning_failure);
  timed_ = false;
  if (!std::exchange(has_probed_files_, true)) probe_output_files();
  if (uncheckable_) throw Failure(*uncheckable_);
  activate(states_[variant]);
}

bool CommandBench::activate(VariantState& state) {
  const Seconds before = steady_now();
  const Setups::Steps ran = setups_.activate(state.command, case_.settings.timeout);
  if (ran.setup && timed_) state.remarks.insert("its setup ran again whenever another's had run");
  if (!timed_) began_ += steady_now() - before;
  return ran.build || ran.setup;
}

CommandRun CommandBench::run_once(VariantState& state, bool is_timed) {
  const campaign::Command& command = state.command;
  std::optional<CommandRun> run;
  while (!run) {
    std::optional<system::LaunchedCommand> prepared;
    if (!command.prepare.empty())
      prepared =
          run_step(launch_of(command, command.prepare, case_.settings.timeout), Step::prepare);
    // A file that has changed since a run wrote it was put there by the preparation, so it is not
    // emptied.
    for (const auto& [path, stamp] : stamps_of(output_paths(command))) {
      if (written_.contains(path) && written_.at(path) == stamp) clear_output(path);
    }
    system::Launch launch = launch_of(command, command.text, case_.settings.timeout);
    launch.mode = is_timed ? system::Launch::Mode::time : system::Launch::Mode::watch;
    run = run_command(command, launch);
  }
  for (const auto& [path, stamp] : stamps_of(output_paths(command))) written_[path] = stamp;

  if (!state.was_inspected) inspect_output_(run->first_output);
  state.was_inspected = true;
  if (!run->ignored_failure.empty())
    state.remarks.insert(run->ignored_failure + ", which was ignored");
  if (command.compares_output && command.outputs.empty() && run->answer.outputs.front().empty())
    state.remarks.insert(
        "it prints nothing, so nothing was checked; --compare names a file to check");
  if (case_.settings.judges_cpu_time && setups_.has_server())
    state.remarks.insert("the CPU time of the server that its setup started is not counted");
  if (run->report.left_running != 0)
    state.remarks.insert("it left a daemon running, whose work is not counted");
  state.peak_bytes = std::max(state.peak_bytes, run->report.peak_bytes);
  if (!is_timed) state.untimed.add(run->answer);
  return std::move(*run);
}

void CommandBench::probe_output_files() {
  VariantState& baseline = states_[baseline_];
  if (variants_[baseline_].planning_failure || output_paths(baseline.command).empty()) return;
  CommandAnswer first;
  try {
    activate(baseline);
    const Stamps before = stamps_of(output_paths(baseline.command));
    if (std::ranges::all_of(before, [](const auto& file) { return file.second.empty(); })) return;
    first = run_once(baseline, false).answer;
  } catch (const Failure&) {
    return;  // it fails again in its own turn
  }
  // The files may be the user's data, which the command only updates. So they are kept until the
  // command has shown that it can make them again.
  std::optional<std::string> difference;
  try {
    std::list<MovedAside> kept;
    for (const std::string& path : output_paths(baseline.command)) kept.emplace_back(path);
    difference = run_once(baseline, false).answer.difference_from(first, "its first run");
  } catch (const Failure& failure) {
    difference = failure.message;
  }
  written_ = refreshed_stamps(written_);
  if (!difference) return;
  uncheckable_.emplace(
      Status::error,
      fmt::format("{} gives another result when its output file starts empty, so no run can be "
                  "checked: {}. If it updates the file, give --prepare a command that restores it",
                  variants_[baseline_].name, *difference));
}

method::SampleResult CommandBench::sample(std::size_t variant,
                                          const protocol::TakeSample& request) {
  VariantState& state = states_[variant];
  // A server that has just started is cold.
  if (activate(state) && timed_ && case_.settings.warmup != 0) run_once(state, false);
  const double tasks_before = other_runnable_tasks();
  CommandRun last;
  for (std::int64_t call = 0; call < request.calls; ++call) last = run_once(state, timed_);
  const double other_tasks = (tasks_before + other_runnable_tasks()) / 2;
  if (timed_) state.in_round = std::move(last.answer);
  if (timed_ && timer_.is_too_short(state.command, last.report)) {
    state.remarks.insert(
        "it takes little longer than the shell's start, so its time is unsure; -N times it without "
        "a shell");
  }
  return {timer_.timing_of(state.command, last.report, other_tasks)};
}

std::optional<Failure> CommandBench::check_against_baseline(const VariantState& state) const {
  const VariantState& baseline = states_[baseline_];
  const CommandAnswer& right = baseline.in_round.value();
  const std::string& name = variants_[baseline_].name;
  if (auto difference = state.in_round.value().difference_from(right, name))
    return Failure(Status::wrong, *difference);
  if (auto difference = state.untimed.find_mismatch(*state.in_round, baseline.untimed, name))
    return Failure(Status::wrong, "in a run before the timed ones, " + *difference);
  if (auto difference = baseline.untimed.find_mismatch(right, state.untimed, "a later run")) {
    throw Failure(
        Status::error,
        fmt::format("{} gives another output at first than later, so none can be checked: {}", name,
                    *difference));
  }
  return std::nullopt;
}

std::map<std::size_t, Failure> CommandBench::end_round() {
  std::map<std::size_t, Failure> failures;
  VariantState& baseline = states_[baseline_];
  for (std::size_t variant = 0; variant < states_.size(); ++variant) {
    VariantState& state = states_[variant];
    if (variant == baseline_ || !state.in_round || !state.in_round->is_checked()) continue;
    if (!baseline.in_round) {
      state.remarks.insert("its output was not checked, since the baseline gave none");
    } else if (auto failure = check_against_baseline(state)) {
      failures.emplace(variant, *failure);
    }
  }
  const std::optional<CommandAnswer> earlier = baseline.in_round;
  for (VariantState& state : states_) state.in_round.reset();
  if (failures.empty()) return failures;
  // Before any variant is blamed, the baseline must show that its own answer is repeatable.
  activate(baseline);
  if (const auto difference =
          run_once(baseline, true).answer.difference_from(earlier.value(), "an earlier run")) {
    throw Failure(Status::error,
                  fmt::format("{} gives another output each time, so none can be checked: {}, and "
                              "--compare names a file to check instead",
                              variants_[baseline_].name, *difference));
  }
  return failures;
}

protocol::Usage CommandBench::finish(std::size_t variant) {
  const VariantState& state = states_[variant];
  protocol::Usage usage{.peak_bytes = state.peak_bytes};
  usage.notes.remarks.assign(state.remarks.begin(), state.remarks.end());
  return usage;
}

std::string CommandBench::debug_command(std::size_t variant, const Failure& failure) const {
  const campaign::Command& command = states_[variant].command;
  if (!is_failure(failure.status) || failure.kind == Failure::Kind::build_failed) return "";
  if (failure.kind == Failure::Kind::setup_failed) return command_to_repeat(command, command.setup);
  if (failure.kind == Failure::Kind::prepare_failed)
    return command_to_repeat(command, command.prepare);
  const std::string line = command_to_repeat(command, command.text);
  return line == variants_[variant].name ? "" : line;
}

}  // namespace decodebench::commands
