#include "core/commands/standard_input.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <array>

#include "core/base/error.hpp"
#include "core/base/interrupt.hpp"
#include "core/protocol/messages.hpp"
#include "core/system/process.hpp"

namespace decodebench::commands {
namespace {

/// Holds a copy of all that was piped to this process, once a command has asked for it.
Descriptor& piped_data() {
  static Descriptor copy;
  return copy;
}

Descriptor open_to_read(const std::string& path) {
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw Failure(Status::error, fmt::format("cannot read {}: {}", path, errno_message()));
  return file;
}

/// Opens the file anew, so that it has a position of its own.
Descriptor reopen(int descriptor, off_t position) {
  Descriptor file = open_to_read(fmt::format("/proc/self/fd/{}", descriptor));
  ::lseek(file.get(), position, SEEK_SET);
  return file;
}

Descriptor read_own_input() {
  constexpr Seconds patience(10);
  constexpr std::int64_t most_bytes = 1 << 30;
  const auto refuse = [](const char* what) {
    throw InputError(
        fmt::format("a command reads its standard input, and the pipe on ours {}; name a file with "
                    "--input FILE, or give it nothing with --input null",
                    what));
  };
  Descriptor copy = system::memory_file();
  std::array<char, 65536> piece;
  const Seconds began = steady_now();
  for (std::int64_t total = 0; true; check_interrupt()) {
    if (pollfd input{STDIN_FILENO, POLLIN, 0}; ::poll(&input, 1, 100) <= 0) {
      if (total == 0 && steady_now() - began > patience) refuse("has sent nothing in 10 s");
      continue;
    }
    const ssize_t count = ::read(STDIN_FILENO, piece.data(), piece.size());
    if (count == 0) return copy;
    if (count < 0 || ::write(copy.get(), piece.data(), static_cast<std::size_t>(count)) != count)
      throw_system_error("copy the standard input");
    total += count;
    if (total > most_bytes) refuse("holds more than 1 GiB");
  }
}

}  // namespace

StandardInput::StandardInput(const std::string& file) {
  struct stat status{};
  if (!file.empty()) {
    descriptor_ = open_to_read(file);
  } else if (piped_data()) {
    descriptor_ = reopen(piped_data().get(), 0);
  } else if (::fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode)) {
    descriptor_ = reopen(STDIN_FILENO, ::lseek(STDIN_FILENO, 0, SEEK_CUR));
  } else if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("make a pipe");
    descriptor_ = Descriptor(ends[0]);
    is_probe_ = ::write(Descriptor(ends[1]).get(), "\n", 1) == 1;
  }
}

bool StandardInput::must_repeat() const {
  int unread = 0;
  if (!is_probe_ || (::ioctl(descriptor_.get(), FIONREAD, &unread) == 0 && unread > 0))
    return false;
  piped_data() = read_own_input();
  return true;
}

}  // namespace decodebench::commands
