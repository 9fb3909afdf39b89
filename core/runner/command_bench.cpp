#include "core/runner/command_bench.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <utility>

#include "core/base/text.hpp"

namespace decodebench::runner {
namespace {

std::optional<std::string> difference_of(const std::vector<CommandOutput>& got,
                                         const std::vector<CommandOutput>& wanted,
                                         const std::string& whose) {
  if (got.size() != wanted.size())
    return fmt::format("it names {}, and {} names {}", count_of(got.size(), "output"), whose,
                       wanted.size());
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (auto difference = got[i].difference_from(wanted[i], whose)) return difference;
  }
  return std::nullopt;
}

}  // namespace

CommandBench::CommandBench(const campaign::Plan& plan, const campaign::PlannedCase& item)
    : case_(item), variants_(plan.variants_of(item)), baseline_(plan.baseline) {
  for (const campaign::PlannedVariant& variant : variants_) {
    Lane& lane = lanes_.emplace_back(Lane{campaign::command_of(plan, item, variant), variant.tree});
    lane.command.compared = lane.command.compared && variants_.size() > 1;
  }
}

void CommandBench::start(std::size_t variant) {
  if (variants_[variant].unloadable) throw Failure(*variants_[variant].unloadable);
  set_up(lanes_[variant]);
}

Launch CommandBench::launch_of(const campaign::Command& command, const std::string& text) const {
  return {command.words(text), command.folder, command.env, case_.settings.timeout};
}

Launched CommandBench::run_aside(const campaign::Command& command, const std::string& text,
                                 const char* role) const try {
  Launched run(launch_of(command, text));
  if (auto failure = run.failure()) throw std::move(*failure);
  return run;
} catch (Failure& failure) {
  failure.message = fmt::format("its {} failed: {}", role, failure.message);
  failure.subject = role;
  throw;
}

void CommandBench::set_up(Lane& lane) {
  const campaign::Command& command = lane.command;
  SetUp& last = set_ups_[command.folder];
  if (command.setup.empty() || command.setup == last.text) return;
  // Another's set-up may have overwritten what this one made, such as the program itself.
  if (timed_) lane.remarks.insert("its setup ran again whenever another's had run");
  last = {};
  const Seconds before = steady_now();
  last = {command.setup, run_aside(command, command.setup, "setup")};
  if (!timed_) began_ += steady_now() - before;
}

launch_report CommandBench::run_once(Lane& lane) {
  const campaign::Command& command = lane.command;
  set_up(lane);
  std::optional<Launched> prepared;
  if (!command.prepare.empty()) prepared = run_aside(command, command.prepare, "prepare");

  Launch launch = launch_of(command, command.text);
  launch.mode = timed_ ? Launch::Mode::time : Launch::Mode::watch;
  Outputs outputs;
  std::list<AwaitedFile> files;
  if (command.compared) {
    for (const std::string& name : command.outputs) files.emplace_back(command.folder, name);
    if (files.empty()) {
      outputs.emplace_back("its output");
      launch.reader = [&](std::string_view piece) { outputs.front().add(piece); };
    }
  }
  const Launched run(launch);
  if (auto failure = run.failure()) {
    if (!command.ignores_failure) {
      if (failure->status == Status::error)
        failure->message += "; -i or 'ignore_failure' allows that";
      throw std::move(*failure);
    }
    lane.remarks.insert(failure->message + ", which was ignored");
  }
  for (const AwaitedFile& file : files) outputs.push_back(file.read());
  for (CommandOutput& output : outputs) {
    if (lane.tree) output.replace(lane.tree->to, ".");
  }
  if (launch.reader && outputs.front().empty())
    lane.remarks.insert(
        "it prints nothing, so nothing was checked; --compare names a file to check");
  if (run.report().left_others != 0)
    lane.remarks.insert("it left a daemon running, whose work is not counted");
  if (command.compared) lane.outputs = std::move(outputs);
  lane.peak_bytes = std::max(lane.peak_bytes, run.report().peak_bytes);
  lane.log = trim(run.log());
  return run.report();
}

const launch_report& CommandBench::shell_start(const campaign::Command& command) {
  const auto [known, is_new] = shell_starts_.try_emplace(command.shell);
  if (!is_new || command.shell.empty()) return known->second;
  Launch launch = launch_of(command, "");
  launch.mode = Launch::Mode::time;
  std::array<launch_report, 11> runs{};
  for (launch_report& run : runs) run = Launched(launch).report();
  std::ranges::sort(runs, {}, &launch_report::wall_s);
  return known->second = runs[runs.size() / 2];
}

Timing CommandBench::timing_of(Lane& lane, const launch_report& report) {
  const launch_report& shell = shell_start(lane.command);
  if (timed_ && report.wall_s < 1.5 * shell.wall_s)
    lane.remarks.insert(
        "it takes little longer than the shell's start, so its time is unsure; -N times it without "
        "a shell");
  // The kernel divides a short CPU time between the two kinds by chance, so only their sum is sure.
  const double both = report.user_s + report.system_s;
  const double own = std::max(both - shell.user_s - shell.system_s, 0.0);
  const double user = both > 0 ? own * report.user_s / both : 0;
  return {
      .wall = Seconds(std::max(report.wall_s - shell.wall_s, shell.wall_s / 10)),
      .metrics = {{"cpu_s", {own, "s"}}, {"user_s", {user, "s"}}, {"system_s", {own - user, "s"}}}};
}

Outcome CommandBench::sample(std::size_t variant, const protocol::TakeSample& request) {
  Lane& lane = lanes_[variant];
  launch_report last{};
  for (std::int64_t call = 0; call < request.calls; ++call) last = run_once(lane);
  lane.is_in_round = timed_ && lane.outputs;
  return {timing_of(lane, last)};
}

std::map<std::size_t, Failure> CommandBench::settle() {
  std::map<std::size_t, Failure> failures;
  Lane& baseline = lanes_[baseline_];
  const bool has_answer = baseline.is_in_round;
  const std::string& name = variants_[baseline_].name;
  for (std::size_t variant = 0; variant < lanes_.size(); ++variant) {
    Lane& lane = lanes_[variant];
    if (!std::exchange(lane.is_in_round, false) || variant == baseline_) continue;
    if (!has_answer) {
      lane.remarks.insert("its output was not checked, since the baseline gave none");
    } else if (auto difference = difference_of(*lane.outputs, *baseline.outputs, name)) {
      failures.try_emplace(variant, Status::wrong, *difference + "; --no-compare allows that");
    }
  }
  if (failures.empty()) return failures;
  const Outputs earlier = *baseline.outputs;
  run_once(baseline);
  if (const auto difference = difference_of(*baseline.outputs, earlier, "an earlier run")) {
    throw Failure(Status::error,
                  fmt::format("{} gives another output each time, so none can be checked: {}; add "
                              "--no-compare, or name a file with --compare",
                              name, *difference));
  }
  return failures;
}

protocol::Usage CommandBench::finish(std::size_t variant) {
  const Lane& lane = lanes_[variant];
  protocol::Usage usage{.peak_bytes = lane.peak_bytes, .log = lane.log};
  usage.notes.remarks.assign(lane.remarks.begin(), lane.remarks.end());
  return usage;
}

std::string CommandBench::debug_command(std::size_t variant, const Failure& failure) const {
  const campaign::Command& command = lanes_[variant].command;
  if (!is_failure(failure.status)) return "";
  if (failure.subject == "setup") return command.setup;
  if (failure.subject == "prepare") return command.prepare;
  return command.text == variants_[variant].name ? "" : command.text;
}

}  // namespace decodebench::runner
