#include "core/runner/reaper.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <set>

#include "core/base/descriptor.hpp"
#include "core/base/error.hpp"

namespace decodebench::runner {
namespace {

/// Reads groups to add (positive) and to drop (negative) until the runner's end closes.
[[noreturn]] void reap(int socket) {
  ::setsid();
  ::dup2(socket, STDIN_FILENO);
  close_descriptors_from(STDOUT_FILENO);
  std::set<pid_t> groups;
  while (true) {
    pid_t message = 0;
    const ssize_t count = ::recv(STDIN_FILENO, &message, sizeof message, 0);
    if (count < 0 && errno == EINTR) continue;
    if (count != sizeof message) break;
    if (message > 0) {
      groups.insert(message);
    } else {
      groups.erase(-message);
    }
  }
  for (const pid_t group : groups) ::kill(-group, SIGKILL);
  ::_exit(0);
}

Descriptor start_reaper() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_system_error("make a socket");
  }
  Descriptor ours(ends[0]);
  const Descriptor theirs(ends[1]);
  const pid_t child = ::fork();
  if (child < 0) throw_system_error("start a process");
  if (child == 0) reap(theirs.get());
  return ours;
}

void tell(pid_t message) {
  static const Descriptor socket = start_reaper();
  ::send(socket.get(), &message, sizeof message, MSG_NOSIGNAL);
}

}  // namespace

void reap_on_exit(pid_t group) { tell(group); }

void forget_group(pid_t group) { tell(-group); }

}  // namespace decodebench::runner
