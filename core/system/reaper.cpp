#include "core/system/reaper.hpp"

#include <fmt/core.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>
#include <set>
#include <thread>

#include "core/base/descriptor.hpp"
#include "core/base/error.hpp"
#include "core/base/units.hpp"

namespace decodebench::system {
namespace {

/// A request is one of these bytes, followed by a group's id, or by two paths that end in zeros.
enum class ReaperRequest : char { add_group = '+', forget_group = '-', move_file = 'm' };

const std::string& mark_name() {
  static const std::string name =
      fmt::format("DECODEBENCH_RUN_{}_{:08X}", ::getpid(), std::random_device()());
  return name;
}

/// Sends SIGKILL to each process that has the mark, and returns whether there was any. It spares
/// the launchers, which are busy ending descendants that may have dropped the mark.
bool kill_marked() {
  bool found = false;
  std::error_code ignored;
  for (const pid_t process : all_processes()) {
    if (!has_variable(process, mark_name()) ||
        std::filesystem::read_symlink(fmt::format("/proc/{}/exe", process), ignored).filename() ==
            "decodebench-launcher")
      continue;
    found = ::kill(process, SIGKILL) == 0 || found;
  }
  return found;
}

/// The reaper's main loop. It collects requests, and acts on them when the runner's socket closes.
[[noreturn]] void reap(int socket) {
  ::setsid();
  ::dup2(socket, STDIN_FILENO);
  close_descriptors_from(STDOUT_FILENO);
  std::set<pid_t> groups;
  std::vector<std::pair<std::string, std::string>> moves;
  while (true) {
    std::array<char, std::size_t{2} * PATH_MAX + 2> bytes{};
    const ssize_t count = ::recv(STDIN_FILENO, bytes.data(), bytes.size(), 0);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) break;
    const char* text = &bytes[1];
    const auto group = static_cast<pid_t>(parse_integer(text).value_or(0));
    switch (static_cast<ReaperRequest>(bytes[0])) {
      case ReaperRequest::add_group: groups.insert(group); break;
      case ReaperRequest::forget_group: groups.erase(group); break;
      case ReaperRequest::move_file: moves.emplace_back(text, text + std::strlen(text) + 1); break;
    }
  }
  for (const pid_t group : groups) ::kill(-group, SIGKILL);
  // A marked process may start another before it is killed, so the search is repeated.
  constexpr int most_passes = 20;
  for (int pass = 0; pass < most_passes && kill_marked(); ++pass)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  for (const auto& [from, to] : moves) std::ignore = ::rename(from.c_str(), to.c_str());
  ::_exit(0);
}

Descriptor start_reaper() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_system_error("make a socket");
  }
  mark_name();  // chosen before the fork, so that both processes have the same name
  Descriptor ours(ends[0]);
  const Descriptor theirs(ends[1]);
  const pid_t child = ::fork();
  if (child < 0) throw_system_error("start a process");
  if (child == 0) reap(theirs.get());
  return ours;
}

const Descriptor& reaper_socket() {
  static const Descriptor socket = start_reaper();
  return socket;
}

void send_request(ReaperRequest request, const std::string& text) {
  const std::string message = static_cast<char>(request) + text;
  ::send(reaper_socket().get(), message.data(), message.size(), MSG_NOSIGNAL);
}

}  // namespace

std::vector<pid_t> all_processes() {
  std::vector<pid_t> all;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    if (const auto id = parse_integer(entry.path().filename().native()))
      all.push_back(static_cast<pid_t>(*id));
  }
  return all;
}

bool has_variable(pid_t process, const std::string& start) {
  std::ifstream variables(fmt::format("/proc/{}/environ", process));
  for (std::string variable; std::getline(variables, variable, '\0');) {
    if (variable.starts_with(start)) return true;
  }
  return false;
}

const std::string& descendants_mark() {
  reaper_socket();
  return mark_name();
}

void reap_on_exit(pid_t group) { send_request(ReaperRequest::add_group, std::to_string(group)); }

void forget_group(pid_t group) { send_request(ReaperRequest::forget_group, std::to_string(group)); }

void move_on_exit(const std::string& from, const std::string& to) {
  send_request(ReaperRequest::move_file, from + '\0' + to);
}

}  // namespace decodebench::system
