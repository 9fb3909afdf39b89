#include "core/base/interrupt.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <initializer_list>

#include "core/base/error.hpp"

namespace decodebench {
namespace {

volatile std::sig_atomic_t interrupted = 0;
volatile std::sig_atomic_t out_of_time = 0;
volatile std::sig_atomic_t resumptions = 0;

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
  std::signal(SIGCONT, [](int /*number*/) { resumptions = resumptions + 1; });
}

void interrupt_on_parent_death() {
  constexpr const char* name = "DECODEBENCH_CALLER";
  const char* caller = std::getenv(name);
  if (caller == nullptr) return;
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  // It may have died already.
  if (::kill(static_cast<pid_t>(std::strtol(caller, nullptr, 10)), 0) != 0) std::raise(SIGTERM);
  ::unsetenv(name);
}

int times_resumed() { return resumptions; }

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
