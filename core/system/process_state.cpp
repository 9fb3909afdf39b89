#include "core/system/process_state.hpp"

#include <sys/syscall.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace decodebench::system {
namespace {

std::filesystem::path folder_of(pid_t process) { return "/proc/" + std::to_string(process); }

/// Returns a thread's state letter: 'R' if it is runnable, 'S' if it sleeps, and so on.
char state_of(const std::filesystem::path& thread) {
  std::string line;
  std::getline(std::ifstream(thread / "stat"), line);
  const std::size_t name_end = line.rfind(") ");
  return name_end == std::string::npos ? 'X' : line[name_end + 2];
}

}  // namespace

bool is_waiting(pid_t process) {
  const std::filesystem::path threads = folder_of(process) / "task";
  const std::filesystem::path caller = threads / std::to_string(process);
  const char state = state_of(caller);
  if (state == 'R') return false;
  // A thread pool may spin while the main thread sleeps, so runnable threads prove nothing. A main
  // thread that only waits for its pool is in a futex.
  if (long call = 0; state == 'S' && std::ifstream(caller / "syscall") >> call) {
    if (call >= 0 && call != SYS_futex && call != SYS_restart_syscall) return true;
  }
  std::error_code gone;
  return std::ranges::none_of(std::filesystem::directory_iterator(threads, gone),
                              [](const auto& thread) { return state_of(thread) == 'R'; }) &&
         state_of(caller) != 'R';
}

bool holds_accelerator(pid_t process) {
  std::error_code gone;
  for (const auto& open : std::filesystem::directory_iterator(folder_of(process) / "fd", gone)) {
    const std::string file = std::filesystem::read_symlink(open, gone);
    for (const char* start : {"/dev/kfd", "/dev/dri/", "/dev/nvidia", "/dev/accel", "/dev/dxg"}) {
      if (file.starts_with(start)) return true;
    }
  }
  return false;
}

}  // namespace decodebench::system
