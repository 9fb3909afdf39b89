#include "core/base/affinity.hpp"

namespace decodebench {

ScopedAffinity::ScopedAffinity() {
  cpu_set_t cores{};
  if (const int core = ::sched_getcpu(); core >= 0) CPU_SET(core, &cores);
  narrow_to(cores);
}

ScopedAffinity::ScopedAffinity(pid_t process) {
  cpu_set_t cores{};
  ::sched_getaffinity(process, sizeof cores, &cores);
  narrow_to(cores);
}

ScopedAffinity::ScopedAffinity(AwayFrom other) {
  cpu_set_t own{};
  cpu_set_t theirs{};
  ::sched_getaffinity(0, sizeof own, &own);
  ::sched_getaffinity(other.process, sizeof theirs, &theirs);
  cpu_set_t cores{};
  for (int core = 0; core < CPU_SETSIZE && CPU_COUNT(&cores) == 0; ++core) {
    if (CPU_ISSET(core, &own) && !CPU_ISSET(core, &theirs)) CPU_SET(core, &cores);
  }
  narrow_to(cores);
}

ScopedAffinity::~ScopedAffinity() {
  if (narrowed_) ::sched_setaffinity(0, sizeof previous_cores_, &previous_cores_);
}

void ScopedAffinity::narrow_to(cpu_set_t cores) {
  ::sched_getaffinity(0, sizeof previous_cores_, &previous_cores_);
  CPU_AND(&cores, &cores, &previous_cores_);
  narrowed_ =
      !CPU_EQUAL(&cores, &previous_cores_) && ::sched_setaffinity(0, sizeof cores, &cores) == 0;
}

}  // namespace decodebench
