#include "core/system/launch.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "core/base/interrupt.hpp"
#include "core/base/locations.hpp"

namespace decodebench::system {

void LaunchedCommand::Stop::operator()(Process* launcher) const {
  const std::unique_ptr<Process> owned(launcher);
  if (!launcher->exit_status()) launcher->signal(SIGTERM);
  for (const Seconds end = steady_now() + Seconds(2);
       !launcher->exit_status() && steady_now() < end;)
    std::this_thread::sleep_for(std::chrono::microseconds(100));
}

LaunchedCommand::LaunchedCommand(const Launch& launch) {
  constexpr std::array modes{"time", "watch", "linger", "sweep"};
  std::vector<std::string> argv{launcher_program(), modes.at(static_cast<std::size_t>(launch.mode)),
                                launch.folder};
  argv.insert(argv.end(), launch.argv.begin(), launch.argv.end());
  Texts env = launch.env;
  env.emplace("PWD", launch.folder);

  std::string received;
  constexpr int chunks = 16;
  Channel out = Channel::pipe(launch.reader, chunks);
  Channel err = Channel::pipe([&](std::string_view piece) { log_.append(piece); }, chunks);
  Channel report = Channel::pipe([&](std::string_view piece) { received += piece; });
  std::vector descriptors{launch.input, launch.reader ? out.child_end() : -1, err.child_end(),
                          report.child_end()};
  // A server that the command leaves running would block on a pipe that nobody reads any more.
  const Descriptor log_file = launch.mode == Launch::Mode::linger ? memory_file() : Descriptor();
  if (log_file) descriptors[1] = descriptors[2] = log_file.get();
  launcher_.reset(new Process(argv, env, descriptors, Process::Role::launcher));
  for (Channel* channel : {&out, &err, &report}) channel->close_child_end();

  Seconds began = steady_now();
  int resumed = times_resumed();
  const auto is_late = [&] {
    // The timeout starts again after this process has been suspended, as by Ctrl-Z.
    if (resumed != times_resumed()) began = steady_now();
    resumed = times_resumed();
    return steady_now() - began > launch.timeout;
  };
  while (received.size() < sizeof report_ && report.is_open() && !is_late())
    await_data({&report, &out, &err}, Seconds(0.1));
  if (log_file) log_.append(read_memory_file(log_file));

  if (received.size() < sizeof report_) {
    throw report.is_open()
        ? failure(Status::timeout,
                  fmt::format("it was killed at its timeout of {}", format_time(launch.timeout)))
        : failure(Status::crashed, "it was killed, with the process that timed it");
  }
  std::memcpy(&report_, received.data(), sizeof report_);
  if (report_.folder_error != 0) {
    throw failure(Status::error, fmt::format("cannot enter {}: {}", launch.folder.c_str(),
                                             std::strerror(report_.folder_error)));
  }
  if (report_.start_error != 0) {
    throw failure(Status::error, fmt::format("cannot run {}: {}", launch.argv.front(),
                                             std::strerror(report_.start_error)));
  }
  if (WIFSTOPPED(report_.status))
    throw failure(Status::error, "it tried to use the terminal, as for a password");
}

std::optional<Failure> LaunchedCommand::failure() const {
  const int status = report_.status;
  if (WIFSIGNALED(status)) {
    return failure(Status::crashed, fmt::format("it was ended by signal {} ({})", WTERMSIG(status),
                                                ::strsignal(WTERMSIG(status))));
  }
  if (WEXITSTATUS(status) == 0) return std::nullopt;
  return failure(Status::error, fmt::format("it exited with {}", WEXITSTATUS(status)));
}

Failure LaunchedCommand::failure(Status status, std::string message) const {
  Failure made(status, std::move(message));
  made.log = log();
  return made;
}

}  // namespace decodebench::system
