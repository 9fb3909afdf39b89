// A child process in a group of its own, which cannot outlive this one.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "core/base/descriptor.hpp"
#include "core/base/value.hpp"

namespace decodebench::system {

/// Start these from the main thread only: the parent-death signal is tied to the starting thread.
class Process {
 public:
  struct ExitStatus {
    bool by_signal = false;
    int number = 0;  ///< the signal, or the exit code
  };

  enum class Role : std::uint8_t {
    tool,     ///< such as git or sbatch; what it starts outside its group is left alone
    worker,   ///< it ignores SIGTERM, and all that it starts is ended when we end
    launcher  ///< likewise for all that it starts; it gets SIGTERM when we end, to see to that
              ///< itself
  };

  /// The child's descriptor i is `descriptors[i]`, or /dev/null for -1. It has no others. `env` is
  /// laid over our own. A command that cannot be run exits with 127.
  Process(const std::vector<std::string>& command, const Texts& env, std::vector<int> descriptors,
          Role role = Role::tool);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  /// Kills the whole group.
  ~Process();

  /// Stops the whole group, and returns once the child is still.
  void stop() const;
  void resume() const;
  /// To the whole group, and to the child even if it has left the group.
  void signal(int number) const;
  /// Finds a worker's descendants that have left its group, as daemons do. Call it while the worker
  /// is stopped. From then on they are stopped, resumed and killed with it.
  void adopt_escaped_descendants();
  [[nodiscard]] pid_t id() const { return id_; }
  /// None while the child lives.
  [[nodiscard]] std::optional<ExitStatus> exit_status() const;

 private:
  pid_t id_ = 0;
  std::string mark_;  // NAME=VALUE, in the environment of all its descendants
  std::vector<pid_t> escaped_;
};

struct ProcessResult {
  Process::ExitStatus exit_status;
  std::string out;  ///< this and the next: trimmed
  std::string err;

  [[nodiscard]] bool exited_with(int code) const {
    return !exit_status.by_signal && exit_status.number == code;
  }
};

ProcessResult run_and_capture(const std::vector<std::string>& command, const Texts& env = {});

/// A file in memory for a child to write to, and what it holds.
Descriptor memory_file();
std::string read_memory_file(const Descriptor& file);

}  // namespace decodebench::system
