#include "cli/live_line.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace decodebench::cli {

using namespace std::chrono_literals;

bool stderr_is_terminal() {
  const char* terminal = std::getenv("TERM");
  return ::isatty(STDERR_FILENO) != 0 && terminal != nullptr && terminal != std::string("dumb");
}

LiveLine::LiveLine(std::function<std::string()> text) : text_(std::move(text)) {
  // The new thread blocks every signal, since Ctrl-C must interrupt the main thread's waits.
  sigset_t all;
  sigset_t previous;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &previous);
  refresher_ = std::thread([this] { refresh_until_stopped(); });
  ::pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

LiveLine::~LiveLine() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
  }
  stop_.notify_one();
  refresher_.join();
  erase();
}

void LiveLine::update(const std::function<void()>& change) {
  const std::scoped_lock lock(mutex_);
  change();
  // Updates are rare, because the program that displays them competes with the variant for a core.
  show_if_older_than(200ms);
}

void LiveLine::print(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  erase();
  std::fputs((line + "\n").c_str(), stderr);
  last_shown_ = redraws_ ? Seconds{} : steady_now();
}

void LiveLine::refresh_until_stopped() {
  std::unique_lock lock(mutex_);
  // This may draw while a call is timed, so it does so only when the main thread has been silent.
  while (!stop_.wait_for(lock, redraws_ ? 1s : 5s, [&] { return is_stopping_; }))
    show_if_older_than(900ms);
}

void LiveLine::show_if_older_than(Seconds age) {
  if (steady_now() - last_shown_ < (redraws_ ? age : 30s)) return;
  const std::string line = text_();
  if (line.empty()) return;
  // Line wrapping is turned off while this prints, because a wrapped line could not be redrawn.
  std::fputs((redraws_ ? "\r\x1b[K\x1b[?7l" + line + "\x1b[?7h" : line + "\n").c_str(), stderr);
  is_drawn_ = redraws_;
  last_shown_ = steady_now();
}

void LiveLine::erase() {
  if (is_drawn_) std::fputs("\r\x1b[K", stderr);
  is_drawn_ = false;
}

}  // namespace decodebench::cli
