// Turns Ctrl-C, SIGTERM and SIGHUP into an exception, which is thrown at a safe point.
#pragma once

#include <chrono>

namespace decodebench {

/// Installs the signal handlers, and ignores SIGPIPE.
void catch_interrupts();

/// Makes the parent's death count as an interrupt, if $DECODEBENCH_CALLER holds the parent's id.
void interrupt_on_parent_death();

/// Returns how often this process has been continued after a stop, as by Ctrl-Z and `fg`, since
/// catch_interrupts was called.
int times_resumed();

bool interrupt_requested();

/// Throws Interrupted if one of the signals has arrived, or a TimeLimit has expired.
void check_interrupt();

/// Requests an interrupt after `length`, unless destroyed first. Only one may exist at a time.
class TimeLimit {
 public:
  explicit TimeLimit(std::chrono::seconds length);
  TimeLimit(const TimeLimit&) = delete;
  TimeLimit& operator=(const TimeLimit&) = delete;
  ~TimeLimit();
};

}  // namespace decodebench
