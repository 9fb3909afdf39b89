#include "core/base/interrupt.hpp"

#include <unistd.h>

#include <csignal>
#include <initializer_list>

#include "core/base/error.hpp"

namespace decodebench {
namespace {

volatile std::sig_atomic_t interrupted = 0;
volatile std::sig_atomic_t out_of_time = 0;

void on_signal(int number) { (number == SIGALRM ? out_of_time : interrupted) = 1; }

/// Without SA_RESTART, so that a wait for a worker ends at once.
void handle(int number) {
  struct sigaction action = {};
  action.sa_handler = on_signal;
  ::sigaction(number, &action, nullptr);
}

}  // namespace

void catch_interrupts() {
  // Measuring goes on when the reader of its progress has gone.
  std::signal(SIGPIPE, SIG_IGN);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    ::sigaction(number, nullptr, &action);
    if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // under nohup
    handle(number);
  }
}

bool interrupt_requested() { return interrupted != 0 || out_of_time != 0; }

void check_interrupt() {
  if (interrupt_requested()) throw Interrupted();
}

TimeLimit::TimeLimit(std::chrono::seconds length) {
  handle(SIGALRM);
  if (length.count() > 0) {
    ::alarm(static_cast<unsigned>(length.count()));
  } else {
    out_of_time = 1;
  }
}

TimeLimit::~TimeLimit() {
  ::alarm(0);
  out_of_time = 0;
}

}  // namespace decodebench
