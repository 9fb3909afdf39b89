// Ctrl-C, SIGTERM and SIGHUP as an exception at a safe point.
#pragma once

#include <chrono>

namespace decodebench {

void catch_interrupts();

/// If $DECODEBENCH_CALLER holds the id of our parent, its death counts as an interrupt.
void interrupt_on_parent_death();

/// How often this process has been continued after a stop, as by Ctrl-Z and `fg`. It counts from
/// the call of catch_interrupts.
int times_resumed();

bool interrupt_requested();

/// Throws Interrupted if one of the signals has arrived.
void check_interrupt();

/// Once its time has passed, and for as long as it lives, this counts as an interrupt. There can be
/// only one at a time.
class TimeLimit {
 public:
  explicit TimeLimit(std::chrono::seconds length);
  TimeLimit(const TimeLimit&) = delete;
  TimeLimit& operator=(const TimeLimit&) = delete;
  ~TimeLimit();
};

}  // namespace decodebench
