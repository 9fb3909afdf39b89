// Which cores the calling thread may run on.
#pragma once

#include <sched.h>
#include <sys/types.h>

namespace decodebench {

/// Narrows the thread's cores for as long as it lives. It does nothing if it would leave none.
class Confinement {
 public:
  /// To the core that the thread is on.
  Confinement();
  /// To the cores that it has in common with that process.
  explicit Confinement(pid_t process);
  struct Beside {
    pid_t process;
  };
  /// To the first of its cores that the process does not have.
  explicit Confinement(Beside other);
  Confinement(const Confinement&) = delete;
  Confinement& operator=(const Confinement&) = delete;
  ~Confinement();

 private:
  void narrow_to(cpu_set_t cores);

  cpu_set_t before_{};
  bool narrowed_ = false;
};

}  // namespace decodebench
