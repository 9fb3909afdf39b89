#include "core/commands/command_bench.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <utility>

#include "core/base/hash.hpp"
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

/// Equal for setups that do the same.
std::string setup_key(const campaign::Command& command) {
  std::vector<std::string> parts{command.setup, command.folder};
  for (const auto& [name, value] : command.env) parts.insert(parts.end(), {name, value});
  return hash_parts(parts);
}

}  // namespace

CommandBench::CommandBench(const campaign::Plan& plan, const campaign::PlannedCase& item)
    : case_(item),
      variants_(plan.variants_of(item)),
      baseline_(plan.baseline),
      timer_(item.settings) {
  for (const campaign::PlannedVariant& variant : variants_) {
    Lane& lane = lanes_.emplace_back(Lane{campaign::make_command(plan, item, variant)});
    lane.command.compares_output = lane.command.compares_output && variants_.size() > 1;
    if (!variant.first_answer_hash.empty()) lane.early.add(variant.first_answer_hash);
  }
}

void CommandBench::start(std::size_t variant) {
  if (variants_[variant].planning_failure) throw Failure(*variants_[variant].planning_failure);
  timed_ = false;
  if (!std::exchange(has_tried_files_, true)) try_output_files();
  if (obstacle_) throw Failure(*obstacle_);
  activate(lanes_[variant]);
}

bool CommandBench::activate(Lane& lane) {
  const campaign::Command& command = lane.command;
  // Another's build or setup may have overwritten what this one's made, or may hold its server's
  // address.
  const bool builds =
      command.tree && !command.tree->rebuild_command.empty() && built_tree_ != command.tree->to;
  const bool sets_up = !command.setup.empty() && (builds || setup_key(command) != setup_.key);
  if (!builds && !sets_up) return false;
  const Seconds before = steady_now();
  setup_ = {};
  if (builds) {
    built_tree_.reset();
    system::prepare_rebuild(*command.tree);
    run_step(system::build_launch(*command.tree, command.tree->rebuild_command, Seconds::max()),
             "build");
    built_tree_ = command.tree->to;
  }
  if (sets_up) {
    if (timed_) lane.remarks.insert("its setup ran again whenever another's had run");
    setup_ = {setup_key(command),
              run_step(launch_of(command, command.setup, case_.settings.timeout), "setup")};
  }
  if (!timed_) began_ += steady_now() - before;
  return true;
}

CommandRun CommandBench::run_once(Lane& lane, bool is_timed) {
  const campaign::Command& command = lane.command;
  std::optional<CommandRun> run;
  while (!run) {
    std::optional<system::Launched> prepared;
    if (!command.prepare.empty())
      prepared = run_step(launch_of(command, command.prepare, case_.settings.timeout), "prepare");
    // A file that has changed since a run wrote it is the preparation's, and is meant as the start.
    for (const auto& [path, stamp] : stamps_of(output_paths(command))) {
      if (written_.contains(path) && written_.at(path) == stamp) clear_output(path);
    }
    system::Launch launch = launch_of(command, command.text, case_.settings.timeout);
    launch.mode = is_timed ? system::Launch::Mode::time : system::Launch::Mode::watch;
    run = run_command(command, launch);
  }
  for (const auto& [path, stamp] : stamps_of(output_paths(command))) written_[path] = stamp;

  if (!run->ignored_failure.empty())
    lane.remarks.insert(run->ignored_failure + ", which was ignored");
  if (command.compares_output && command.outputs.empty() && run->answer.outputs.front().empty())
    lane.remarks.insert(
        "it prints nothing, so nothing was checked; --compare names a file to check");
  if (case_.settings.judges_cpu_time && setup_.run && setup_.run->report().left_running != 0)
    lane.remarks.insert("the CPU time of the server that its setup started is not counted");
  if (run->report.left_running != 0)
    lane.remarks.insert("it left a daemon running, whose work is not counted");
  lane.peak_bytes = std::max(lane.peak_bytes, run->report.peak_bytes);
  if (!is_timed) lane.early.add(run->answer);
  return std::move(*run);
}

void CommandBench::try_output_files() {
  Lane& baseline = lanes_[baseline_];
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
    std::list<SetAside> kept;
    for (const std::string& path : output_paths(baseline.command)) kept.emplace_back(path);
    difference = run_once(baseline, false).answer.difference_from(first, "its first run");
  } catch (const Failure& failure) {
    difference = failure.message;
  }
  written_ = renewed(written_);
  if (!difference) return;
  obstacle_.emplace(Status::error,
                    fmt::format("{} gives another result when its output file starts empty, so no "
                                "run can be checked: {}. "
                                "If it updates the file, give --prepare a command that restores it",
                                variants_[baseline_].name, *difference));
}

method::Outcome CommandBench::sample(std::size_t variant, const protocol::TakeSample& request) {
  Lane& lane = lanes_[variant];
  // A server that has just started is cold.
  if (activate(lane) && timed_ && case_.settings.warmup != 0) run_once(lane, false);
  const double tasks_before = other_runnable_tasks();
  CommandRun last;
  for (std::int64_t call = 0; call < request.calls; ++call) last = run_once(lane, timed_);
  const double other_tasks = (tasks_before + other_runnable_tasks()) / 2;
  if (timed_) lane.in_round = std::move(last.answer);
  if (timed_ && timer_.is_too_short(lane.command, last.report)) {
    lane.remarks.insert(
        "it takes little longer than the shell's start, so its time is unsure; -N times it without "
        "a shell");
  }
  return {timer_.timing_of(lane.command, last.report, other_tasks)};
}

std::optional<Failure> CommandBench::check_against_baseline(const Lane& lane) const {
  const Lane& baseline = lanes_[baseline_];
  const CommandAnswer& right = baseline.in_round.value();
  const std::string& name = variants_[baseline_].name;
  if (auto difference = lane.in_round.value().difference_from(right, name))
    return Failure(Status::wrong, *difference);
  if (auto difference = lane.early.first_odd_one(*lane.in_round, baseline.early, name))
    return Failure(Status::wrong, "in a run before the timed ones, " + *difference);
  if (auto difference = baseline.early.first_odd_one(right, lane.early, "a later run")) {
    throw Failure(
        Status::error,
        fmt::format("{} gives another output at first than later, so none can be checked: {}", name,
                    *difference));
  }
  return std::nullopt;
}

std::map<std::size_t, Failure> CommandBench::settle() {
  std::map<std::size_t, Failure> failures;
  Lane& baseline = lanes_[baseline_];
  for (std::size_t variant = 0; variant < lanes_.size(); ++variant) {
    Lane& lane = lanes_[variant];
    if (variant == baseline_ || !lane.in_round || !lane.in_round->is_checked()) continue;
    if (!baseline.in_round) {
      lane.remarks.insert("its output was not checked, since the baseline gave none");
    } else if (auto failure = check_against_baseline(lane)) {
      failures.emplace(variant, *failure);
    }
  }
  const std::optional<CommandAnswer> earlier = baseline.in_round;
  for (Lane& lane : lanes_) lane.in_round.reset();
  if (failures.empty()) return failures;
  activate(baseline);
  if (const auto difference =
          run_once(baseline, true).answer.difference_from(earlier.value(), "an earlier run")) {
    throw Failure(Status::error, fmt::format("{} gives another output each time, so none can be "
                                             "checked: {}, and --compare names a file "
                                             "to check instead",
                                             variants_[baseline_].name, *difference));
  }
  return failures;
}

protocol::Usage CommandBench::finish(std::size_t variant) {
  const Lane& lane = lanes_[variant];
  protocol::Usage usage{.peak_bytes = lane.peak_bytes};
  usage.notes.remarks.assign(lane.remarks.begin(), lane.remarks.end());
  return usage;
}

std::string CommandBench::debug_command(std::size_t variant, const Failure& failure) const {
  const campaign::Command& command = lanes_[variant].command;
  if (!is_failure(failure.status) || failure.subject == "build") return "";
  if (failure.subject == "setup") return repeat_line(command, command.setup);
  if (failure.subject == "prepare") return repeat_line(command, command.prepare);
  const std::string line = repeat_line(command, command.text);
  return line == variants_[variant].name ? "" : line;
}

}  // namespace decodebench::commands
