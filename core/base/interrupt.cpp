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

/// Installs on_signal without SA_RESTART, so that the signal ends a wait for a worker at once.
void install_handler(int number) {
  struct sigaction action = {};
  action.sa_handler = on_signal;
  ::sigaction(number, &action, nullptr);
}

}  // namespace

void catch_interrupts() {
  // Keep measuring even if the pipe that reads the progress is closed.
  std::signal(SIGPIPE, SIG_IGN);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    ::sigaction(number, nullptr, &action);
    if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // nohup ignores it.
    install_handler(number);
  }
  std::signal(SIGCONT, [](int /*number*/) { resumptions = resumptions + 1; });
}

void interrupt_on_parent_death() {
  constexpr const char* name = "DECODEBENCH_CALLER";
  const char* caller = std::getenv(name);
  if (caller == nullptr) return;
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  // The parent may have died before the call above.
  if (::kill(static_cast<pid_t>(std::strtol(caller, nullptr, 10)), 0) != 0) std::raise(SIGTERM);
  ::unsetenv(name);
}

int times_resumed() { return resumptions; }

bool interrupt_requested() { return interrupted != 0 || out_of_time != 0; }

void check_interrupt() {
  if (interrupt_requested()) throw Interrupted();
}

TimeLimit::TimeLimit(std::chrono::seconds length) {
  install_handler(SIGALRM);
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
