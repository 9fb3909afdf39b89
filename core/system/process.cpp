#include "core/system/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <span>
#include <thread>

#include "core/base/environment.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/interrupt.hpp"
#include "core/base/text.hpp"
#include "core/system/reaper.hpp"

namespace decodebench::system {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> all(texts.size() + 1);
  std::ranges::transform(texts, all.begin(),
                         [](const std::string& text) { return const_cast<char*>(text.c_str()); });
  return all;
}

/// Sets the child up and executes the program. Until the exec, the child shares its parent's
/// memory, so this must not allocate.
[[noreturn]] void exec_child(char* const* argv, char* const* variables, std::span<int> descriptors,
                             pid_t parent, Process::Role role) {
  ::setpgid(0, 0);
  // A worker may be stopped, and then never sees any signal but SIGKILL.
  ::prctl(PR_SET_PDEATHSIG, role == Process::Role::launcher ? SIGTERM : SIGKILL);
  if (::getppid() != parent) ::_exit(127);

  for (const int ignored : {SIGPIPE, SIGXFSZ}) std::signal(ignored, SIG_DFL);

  // A scheduler ends a job by signalling all its processes. A worker that died of that would pass
  // for one that crashed, so it is left to the runner to end it.
  if (role == Process::Role::worker) std::signal(SIGTERM, SIG_IGN);

  // Duplicate the descriptors to high numbers first, so that placing one overwrites no other.
  const int count = static_cast<int>(descriptors.size());
  for (int& source : descriptors) {
    source = ::fcntl(source < 0 ? ::open("/dev/null", O_RDWR) : source, F_DUPFD, count);
  }
  int target = 0;
  for (const int source : descriptors) ::dup2(source, target++);
  close_descriptors_from(count);

  ::execvpe(argv[0], argv, variables);
  for (const std::string_view part :
       {std::string_view(argv[0]), std::string_view(": cannot be run\n")})
    std::ignore = ::write(STDERR_FILENO, part.data(), part.size());
  ::_exit(127);
}

/// Starts the child with vfork. The cost of fork grows with the runner's memory, and posix_spawn
/// cannot have the child killed when its parent dies.
[[gnu::noinline]] pid_t start(char* const* argv, char* const* variables, std::span<int> descriptors,
                              Process::Role role) {
  const pid_t parent = ::getpid();
  const pid_t child = ::vfork();  // NOLINT(bugprone-unsafe-functions)
  if (child == 0) exec_child(argv, variables, descriptors, parent, role);
  return child;
}

siginfo_t wait_for(pid_t id, int options) {
  siginfo_t info{};
  while (::waitid(P_PID, static_cast<id_t>(id), &info, options) != 0 && errno == EINTR) {
  }
  return info;
}

/// The values all have one length, so that a forked worker can write its own over its parent's.
std::string next_mark_value() {
  static std::uint64_t count = 0;
  return fmt::format("{:012}", ++count);
}

/// While it lives, orphans among this process's descendants become its children.
struct AdoptionOfOrphans {
  AdoptionOfOrphans() { ::prctl(PR_SET_CHILD_SUBREAPER, 1); }
  AdoptionOfOrphans(const AdoptionOfOrphans&) = delete;
  AdoptionOfOrphans& operator=(const AdoptionOfOrphans&) = delete;
  ~AdoptionOfOrphans() { ::prctl(PR_SET_CHILD_SUBREAPER, 0); }
};

}  // namespace

Process::Process(const std::vector<std::string>& command, const Texts& env,
                 std::vector<int> descriptors, Role role) {
  // If whoever started us ignores SIGCHLD, children vanish without a status.
  std::signal(SIGCHLD, SIG_DFL);
  Texts all = env;
  all.merge(environment());
  if (role != Role::tool) {
    const std::string& number = all[descendants_mark()] = next_mark_value();
    mark_ = descendants_mark() + "=" + number;
  }
  std::vector<std::string> variables;
  variables.reserve(all.size());
  for (const auto& [name, value] : all) variables.push_back((name + "=").append(value));
  id_ = start(pointers_to(command).data(), pointers_to(variables).data(), descriptors, role);
  if (id_ < 0) throw_system_error("start a process");
  if (role != Role::launcher) reap_on_exit(id_);
}

Process::Process(const std::function<pid_t(const std::string& mark)>& fork)
    : mark_(descendants_mark() + "=" + next_mark_value()) {
  const AdoptionOfOrphans adoption;
  id_ = fork(mark_);
  reap_on_exit(id_);
}

Process::~Process() {
  signal(SIGKILL);
  forget_group(id_);
  wait_for(id_, WEXITED);
}

void Process::stop() const {
  signal(SIGSTOP);
  wait_for(id_, WSTOPPED | WEXITED | WNOWAIT);
}

void Process::resume() const { signal(SIGCONT); }

void Process::signal(int number) const {
  ::kill(-id_, number);
  if (::getpgid(id_) != id_) ::kill(id_, number);
  // An escaped descendant may have ended, and its id may have been reused.
  for (const pid_t process : escaped_) {
    if (has_variable(process, mark_)) ::kill(process, number);
  }
}

void Process::adopt_escaped_descendants() {
  escaped_ = all_processes();
  std::erase_if(escaped_, [&](pid_t process) {
    return process <= id_ || ::getpgid(process) == id_ || !has_variable(process, mark_);
  });
  for (const pid_t process : escaped_) ::kill(process, SIGSTOP);
}

std::optional<Process::ExitStatus> Process::exit_status() const {
  // WNOWAIT leaves a zombie, whose id cannot be reused before the destructor kills the group.
  const siginfo_t info = wait_for(id_, WEXITED | WNOHANG | WNOWAIT);
  if (info.si_pid == 0) return std::nullopt;
  return ExitStatus{.by_signal = info.si_code != CLD_EXITED, .number = info.si_status};
}

Descriptor memory_file() { return Descriptor(::memfd_create("output", MFD_CLOEXEC)); }

std::string read_memory_file(const Descriptor& file) {
  return read_file("/proc/self/fd/" + std::to_string(file.get()));
}

ProcessResult run_and_capture(const std::vector<std::string>& command, const Texts& env) {
  const Descriptor out = memory_file();
  const Descriptor err = memory_file();
  const Process process(command, env, {-1, out.get(), err.get()});
  for (; !process.exit_status(); check_interrupt())
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  return {*process.exit_status(), std::string(trim(read_memory_file(out))),
          std::string(trim(read_memory_file(err)))};
}

}  // namespace decodebench::system
