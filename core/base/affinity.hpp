// Which cores the calling thread may run on.
#pragma once

#include <sched.h>
#include <sys/types.h>

namespace decodebench {

/// Narrows the thread's cores for as long as it lives. It does nothing if it would leave none.
class ScopedAffinity {
 public:
  /// To the core that the thread is on.
  ScopedAffinity();
  /// To the cores that it has in common with that process.
  explicit ScopedAffinity(pid_t process);
  struct Beside {
    pid_t process;
  };
  /// To the first of its cores that the process does not have.
  explicit ScopedAffinity(Beside other);
  ScopedAffinity(const ScopedAffinity&) = delete;
  ScopedAffinity& operator=(const ScopedAffinity&) = delete;
  ~ScopedAffinity();

 private:
  void narrow_to(cpu_set_t cores);

  cpu_set_t before_{};
  bool narrowed_ = false;
};

}  // namespace decodebench
