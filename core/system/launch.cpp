#include "core/system/launch.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "core/base/error.hpp"
#include "core/base/interrupt.hpp"
#include "core/base/locations.hpp"
#include "core/base/text.hpp"

namespace decodebench::system {
namespace {

class Pipe {
 public:
  explicit Pipe(std::function<void(std::string_view)> reader) : reader_(std::move(reader)) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("make a pipe");
    ours_ = Descriptor(ends[0]);
    theirs = Descriptor(ends[1]);
    ::fcntl(ours_.get(), F_SETFL, O_NONBLOCK);
    ::fcntl(ours_.get(), F_SETPIPE_SZ, pieces_held * piece_bytes);
  }

  [[nodiscard]] pollfd awaited() const { return {ours_.get(), POLLIN, 0}; }
  [[nodiscard]] bool is_open() const { return static_cast<bool>(ours_); }
  /// No more than it can hold, so that a flood cannot hold off the timeout.
  void drain() {
    std::array<char, piece_bytes> piece;
    for (int i = 0; i < pieces_held && ours_; ++i) {
      const ssize_t count = ::read(ours_.get(), piece.data(), piece.size());
      if (count == 0) ours_ = {};
      if (count <= 0) return;
      reader_({piece.data(), static_cast<std::size_t>(count)});
    }
  }

  Descriptor theirs;

 private:
  static constexpr int piece_bytes = 1 << 16;
  static constexpr int pieces_held = 16;

  Descriptor ours_;
  std::function<void(std::string_view)> reader_;
};

}  // namespace

Launch build_launch(const campaign::Relocation& tree, const std::string& build, Seconds timeout) {
  return {{"sh", "-c", build},
          tree.relocate(std::filesystem::current_path()),
          tree.redirect_env({}),
          timeout};
}

void prepare_rebuild(const campaign::Relocation& tree) {
  // CMake's installer takes dates within a second of each other for equal.
  std::this_thread::sleep_for(std::chrono::milliseconds(1100));
  for (const std::string& file : tree.changed_files)
    ::utimensat(AT_FDCWD, (tree.to / file).c_str(), nullptr, AT_SYMLINK_NOFOLLOW);
}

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
  Pipe out(launch.reader);
  Pipe err([&](std::string_view piece) { keep_in_log(piece); });
  Pipe report([&](std::string_view piece) { received += piece; });
  std::vector descriptors{launch.input, launch.reader ? out.theirs.get() : -1, err.theirs.get(),
                          report.theirs.get()};
  // Nobody would empty a pipe while a server that it has started goes on writing.
  const Descriptor both = launch.mode == Launch::Mode::linger ? memory_file() : Descriptor();
  if (both) descriptors[1] = descriptors[2] = both.get();
  launcher_.reset(new Process(argv, env, descriptors, Process::Role::launcher));
  for (Pipe* pipe : {&out, &err, &report}) pipe->theirs = {};

  Seconds began = steady_now();
  int resumed = times_resumed();
  const auto is_late = [&] {
    // The timeout starts again after we have been stopped.
    if (resumed != times_resumed()) began = steady_now();
    resumed = times_resumed();
    return steady_now() - began > launch.timeout;
  };
  while (received.size() < sizeof report_ && report.is_open() && !is_late()) {
    std::array awaited{out.awaited(), err.awaited(), report.awaited()};
    ::poll(awaited.data(), awaited.size(), 100);
    check_interrupt();
    // The report first, so that all that was written before it is read after it.
    for (Pipe* pipe : {&report, &out, &err}) pipe->drain();
  }
  if (both) keep_in_log(read_memory_file(both));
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
  made.log = trim(log_);
  return made;
}

void LaunchedCommand::keep_in_log(std::string_view piece) {
  constexpr std::size_t kept = 4096;
  log_ += piece.substr(piece.size() - std::min(piece.size(), kept));
  log_.erase(0, log_.size() - std::min(log_.size(), kept));
}

}  // namespace decodebench::system
