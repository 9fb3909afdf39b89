// Ctrl-C, SIGTERM and SIGHUP as an exception at a safe point.
#pragma once

namespace decodebench {

void catch_interrupts();

bool interrupt_requested();

/// Throws Interrupted if one of the signals has arrived.
void check_interrupt();

}  // namespace decodebench
