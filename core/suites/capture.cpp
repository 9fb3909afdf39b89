#include "core/suites/capture.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <csignal>

#include "core/base/text.hpp"
#include "core/system/signals.hpp"

namespace decodebench::suites {

system::Launch suite_launch(const campaign::Command& command, const std::string& line,
                            Seconds timeout) {
  std::vector<std::string> argv =
      command.shell.empty() ? std::vector<std::string>{"sh"} : command.shell;
  argv.insert(argv.end(), {"-c", command.stdin_file.empty()
                                     ? line
                                     : "exec <" + shell_quote(command.stdin_file) + "; " + line});
  return {std::move(argv), command.folder, command.env, timeout, system::Launch::Mode::sweep};
}

Failure failure_of_exit_code(int code) {
  constexpr int signal_base = 128;
  if (code <= signal_base || code >= signal_base + SIGRTMIN)
    return {Status::error, fmt::format("it exited with {}", code)};
  return {Status::crashed, "it was ended by " + system::signal_name(code - signal_base)};
}

Captured capture(system::Launch launch) {
  constexpr std::size_t max_bytes = 64U << 20U;
  Captured captured;
  launch.reader = [&](std::string_view piece) {
    if (captured.printed.size() > max_bytes) captured.printed.erase(0, max_bytes / 2);
    captured.printed += piece;
  };
  const system::LaunchedCommand run(launch);
  captured.peak_bytes = run.report().peak_bytes;
  captured.failure = run.failure();
  if (captured.failure) {
    if (WIFEXITED(run.report().status))
      captured.failure = failure_of_exit_code(WEXITSTATUS(run.report().status));
    system::OutputTail log;
    log.append(captured.printed + "\n" + run.log());
    captured.failure->log = log.text();
  }
  return captured;
}

}  // namespace decodebench::suites
