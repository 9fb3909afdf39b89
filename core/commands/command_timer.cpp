#include "core/commands/command_timer.hpp"

#include <algorithm>
#include <fstream>

#include "core/commands/command_run.hpp"
#include "core/system/machine.hpp"

namespace decodebench::commands {

double other_runnable_tasks() {
  std::ifstream file("/proc/loadavg");
  double average = 0;
  double runnable = 1;
  file >> average >> average >> average >> runnable;
  return std::max(runnable - 1, 0.0);
}

const launch_report& CommandTimer::shell_start(const campaign::Command& command) {
  const auto [known, is_new] = shell_starts_.try_emplace(command.shell);
  if (!is_new || command.shell.empty()) return known->second;
  system::Launch launch = launch_of(command, "", settings_.timeout);
  launch.mode = system::Launch::Mode::time;
  std::array<launch_report, 11> runs{};
  for (launch_report& run : runs) run = system::LaunchedCommand(launch).report();
  std::ranges::sort(runs, {}, &launch_report::wall_s);
  return known->second = runs[runs.size() / 2];
}

bool CommandTimer::is_too_short(const campaign::Command& command, const launch_report& report) {
  return report.wall_s < 1.5 * shell_start(command).wall_s;
}

Timing CommandTimer::timing_of(const campaign::Command& command, const launch_report& report,
                               double other_tasks) {
  const launch_report& shell = shell_start(command);
  const double elapsed = std::max(report.wall_s - shell.wall_s, shell.wall_s / 10);
  // The kernel splits CPU time into user and system by sampling, so only the sum is reliable.
  const double both = report.user_s + report.system_s;
  const double cpu = std::max(both - shell.user_s - shell.system_s, 0.0);
  const double user = both > 0 ? cpu * report.user_s / both : 0;
  Timing timing{
      .wall = Seconds(elapsed),
      .metrics = {{"cpu_s", {cpu, "s"}}, {"user_s", {user, "s"}}, {"system_s", {cpu - user, "s"}}}};
  if (settings_.judges_cpu_time) {
    timing.wall = Seconds(std::max(cpu, both / 10));
    timing.metrics["elapsed_s"] = {elapsed, "s"};
    return timing;
  }
  // On a core that it shares with n tasks, a command waits n times as long as it runs. An unlucky
  // command may meet twice the average number of tasks.
  static const auto cores = static_cast<double>(system::this_machine().cores);
  const double longest_wait = cpu * 2 * other_tasks / cores;
  timing.metrics[core_wait_metric] = {std::clamp(elapsed - cpu, 0.0, longest_wait), "s"};
  return timing;
}

}  // namespace decodebench::commands
