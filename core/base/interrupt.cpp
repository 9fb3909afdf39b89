#include "core/base/interrupt.hpp"

#include <csignal>
#include <initializer_list>

#include "core/base/error.hpp"

namespace decodebench {
namespace {

volatile std::sig_atomic_t interrupted = 0;

void on_signal(int /*number*/) { interrupted = 1; }

}  // namespace

void catch_interrupts() {
  // Measuring goes on when the reader of its progress has gone.
  std::signal(SIGPIPE, SIG_IGN);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    ::sigaction(number, nullptr, &action);
    if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // under nohup
    // Without SA_RESTART, so that a wait for a worker ends at once.
    action = {};
    action.sa_handler = on_signal;
    ::sigaction(number, &action, nullptr);
  }
}

bool interrupt_requested() { return interrupted != 0; }

void check_interrupt() {
  if (interrupt_requested()) throw Interrupted();
}

}  // namespace decodebench
