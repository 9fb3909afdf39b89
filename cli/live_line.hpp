// A line of status on standard error, which stays up to date while the main thread is busy.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "core/base/units.hpp"

namespace decodebench::cli {

/// Whether standard error is a terminal that understands escape sequences.
bool stderr_is_terminal();

/// On a terminal, this keeps redrawing one line. Elsewhere it prints the line after every 30 s of
/// silence.
class LiveLine {
 public:
  /// `text` returns the line, or an empty string for none. Another thread calls it too, so whatever
  /// it reads must change only within `update`.
  explicit LiveLine(std::function<std::string()> text);
  LiveLine(const LiveLine&) = delete;
  LiveLine& operator=(const LiveLine&) = delete;
  /// Erases the line.
  ~LiveLine();

  /// Makes a change that affects the text, and shows the line if that is due.
  void update(const std::function<void()>& change);
  /// Prints a line that stays.
  void print(const std::string& line);

 private:
  void refresh_until_stopped();
  void show_if_older_than(Seconds age);
  void erase();

  std::function<std::string()> text_;
  bool redraws_ = stderr_is_terminal();
  bool is_drawn_ = false;
  bool is_stopping_ = false;
  Seconds last_shown_ = steady_now();
  std::mutex mutex_;
  std::condition_variable stop_;
  std::thread refresher_;
};

}  // namespace decodebench::cli
