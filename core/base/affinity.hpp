// Restricts the cores that the calling thread may run on.
#pragma once

#include <sched.h>
#include <sys/types.h>

namespace decodebench {

/// Narrows the thread's CPU affinity for this object's lifetime, but always leaves it a core.
class ScopedAffinity {
 public:
  /// Pins the thread to the core that it is running on.
  ScopedAffinity();
  /// Keeps only the cores that `process` may also use.
  explicit ScopedAffinity(pid_t process);
  struct AwayFrom {
    pid_t process;
  };
  /// Pins the thread to the first of its cores that the other process may not use.
  explicit ScopedAffinity(AwayFrom other);
  ScopedAffinity(const ScopedAffinity&) = delete;
  ScopedAffinity& operator=(const ScopedAffinity&) = delete;
  ~ScopedAffinity();

 private:
  void narrow_to(cpu_set_t cores);

  cpu_set_t previous_cores_{};
  bool narrowed_ = false;
};

}  // namespace decodebench
