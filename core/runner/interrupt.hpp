// Ctrl-C, SIGTERM and SIGHUP as an exception at a safe point.
#pragma once

namespace decodebench::runner {

void catch_interrupts();

/// Throws Interrupted if one of the signals has arrived.
void check_interrupt();

}  // namespace decodebench::runner
