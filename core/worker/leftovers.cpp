#include "core/worker/leftovers.hpp"

#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <thread>

namespace decodebench::worker {
namespace {

bool has_living_child() {
  pid_t ended = 0;
  while ((ended = ::waitpid(-1, nullptr, WNOHANG)) > 0) {
  }
  return ended == 0;
}

bool another_thread_runs() {
  std::error_code ignored;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    if (task.path().filename() == std::to_string(::syscall(SYS_gettid))) continue;
    std::string line;
    std::getline(std::ifstream(task.path() / "stat"), line);
    if (line.substr(line.rfind(')') + 1).starts_with(" R")) return true;
  }
  return false;
}

bool has_busy_thread() {
  // Wait up to 300 ms, since idle threads of Intel's and LLVM's OpenMP spin for 200 ms.
  for (int tick = 0; tick < 60; ++tick) {
    if (!another_thread_runs()) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

}  // namespace

std::vector<std::string> find_leftovers() {
  std::vector<std::string> remarks;
  if (has_living_child()) {
    remarks.emplace_back("it left a process behind, which was stopped and ended with its worker");
  }
  if (has_busy_thread()) {
    remarks.emplace_back("it left a busy thread behind, which ran only during its own turns");
  }
  return remarks;
}

}  // namespace decodebench::worker
