// A child process in a group of its own, which cannot outlive this one.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/descriptor.hpp"
#include "core/base/value.hpp"

namespace decodebench::system {

/// Start processes only from the main thread: the parent-death signal is tied to the thread.
class Process {
 public:
  struct ExitStatus {
    bool by_signal = false;
    int number = 0;  ///< the signal, or the exit code
  };

  enum class Role : std::uint8_t {
    /// A program such as git or sbatch. Descendants that leave its group are left alone.
    tool,
    /// It ignores SIGTERM. All its descendants are killed when this process ends.
    worker,
    /// It gets SIGTERM when this process ends, and then kills its descendants itself.
    launcher
  };

  /// The child's descriptor i is `descriptors[i]`, or /dev/null for -1. It has no others. `env` is
  /// added to this process's environment. A command that cannot be run exits with 127.
  Process(const std::vector<std::string>& command, const Texts& env, std::vector<int> descriptors,
          Role role = Role::tool);
  /// Adopts a worker that another process forks. `fork` is given the variable that must mark the
  /// worker, as NAME=VALUE. It returns the id of an orphan that leads a group of its own.
  explicit Process(const std::function<pid_t(const std::string& mark)>& fork);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  /// Kills the whole group.
  ~Process();

  /// Suspends the whole group, and returns once the child has stopped.
  void stop() const;
  void resume() const;
  /// Sends a signal to the whole group, and to the child even if it has left the group.
  void signal(int number) const;
  /// Finds a worker's descendants that have left its group, as daemons do. Call it while the worker
  /// is stopped. From then on they are stopped, resumed and killed with it.
  void adopt_escaped_descendants();
  [[nodiscard]] pid_t id() const { return id_; }
  /// Returns nullopt while the child is running.
  [[nodiscard]] std::optional<ExitStatus> exit_status() const;

 private:
  pid_t id_ = 0;
  std::string mark_;  // NAME=VALUE, in the environment of all its descendants
  std::vector<pid_t> escaped_;
};

/// How a tool ended, and what it printed.
struct ProcessResult {
  Process::ExitStatus exit_status;
  std::string out;  ///< its standard output, trimmed
  std::string err;  ///< its standard error, trimmed

  [[nodiscard]] bool exited_with(int code) const {
    return !exit_status.by_signal && exit_status.number == code;
  }
};

/// Runs a tool without input, and waits for it to end.
ProcessResult run_and_capture(const std::vector<std::string>& command, const Texts& env = {});

/// Makes a file in memory, for a child to write to.
Descriptor memory_file();
std::string read_memory_file(const Descriptor& file);

}  // namespace decodebench::system
