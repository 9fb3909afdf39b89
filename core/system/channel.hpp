// Reads what a child process writes, while it runs.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/base/descriptor.hpp"
#include "core/base/units.hpp"

namespace decodebench::system {

/// A pipe or socket between this process and a child. What arrives is passed to a callback.
class Channel {
 public:
  using Reader = std::function<void(std::string_view)>;

  /// Makes a pipe that the child writes to, with room for `chunks` chunks of 64 KiB.
  static Channel pipe(Reader reader, int chunks = 1);
  /// Makes a socket, to which this process may also write.
  static Channel socket(Reader reader);

  [[nodiscard]] int own_end() const { return own_end_.get(); }
  [[nodiscard]] int child_end() const { return child_end_.get(); }
  /// Call this once the child has started. Otherwise the channel never closes.
  void close_child_end() { child_end_ = {}; }
  [[nodiscard]] bool is_open() const { return static_cast<bool>(own_end_); }

  /// Reads what has arrived, without blocking. It reads no more than the channel can hold, so that
  /// a flood of output cannot postpone a timeout.
  void drain();

 private:
  Descriptor own_end_;
  Descriptor child_end_;
  Reader reader_;
  int chunks_ = 1;
  bool is_socket_ = false;
};

/// Waits up to `timeout` (under a second) for data on any channel, and then drains them in order.
/// So all that the child wrote to a later channel before it wrote to an earlier one has been read.
void await_data(std::initializer_list<Channel*> channels, Seconds timeout);

/// The last few kilobytes of a child's output, for a failure's log.
class OutputTail {
 public:
  void append(std::string_view text);
  /// Returns the trimmed text. If its start was cut off, so is the rest of that line.
  [[nodiscard]] std::string text() const;

 private:
  std::string tail_;
};

}  // namespace decodebench::system
