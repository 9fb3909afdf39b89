// Measures one process's share of a GPU's memory.
//
// Some drivers report only the free memory of the whole card. But workers take turns, so any drop
// during this process's turn is charged to it, whichever allocator took the memory.
#pragma once

#include <decodebench/plugin.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

namespace gpu {

class MemoryAccount {
 public:
  struct Reading {
    std::int64_t used = 0;
    std::int64_t peak = 0;
  };

  /// `free_bytes` must be thread-safe. The first turn begins at once.
  explicit MemoryAccount(std::function<std::optional<std::int64_t>()> free_bytes)
      : free_bytes_(std::move(free_bytes)), last_free_(free_bytes_()) {}

  void begin_turn() {
    watcher_ = {};
    const std::scoped_lock lock(mutex_);
    if (!last_free_) last_free_ = free_bytes_();
  }

  /// Polls until the next begin_turn or end_turn, to catch memory that is allocated and then freed.
  void watch() {
    watcher_ = std::jthread([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        read();
        std::this_thread::sleep_for(std::chrono::microseconds(200));
      }
    });
  }

  void end_turn() {
    watcher_ = {};
    read();
    last_free_.reset();
  }

  Reading read() {
    const std::scoped_lock lock(mutex_);
    if (const std::optional<std::int64_t> now = free_bytes_(); now && last_free_) {
      reading_.used = std::max<std::int64_t>(reading_.used + *last_free_ - *now, 0);
      reading_.peak = std::max(reading_.peak, reading_.used);
      last_free_ = now;
    }
    return reading_;
  }

  /// `set_activity` and `memory` implement the dcb_device functions of those names.
  void set_activity(std::int32_t activity) {
    if (activity == DCB_ACTIVITY_IDLE) end_turn();
    if (activity == DCB_ACTIVITY_BUSY) begin_turn();
    if (activity == DCB_ACTIVITY_WATCHED) watch();
  }
  dcb_memory memory() {
    const Reading reading = read();
    return {.used = static_cast<std::uint64_t>(reading.used),
            .peak = static_cast<std::uint64_t>(reading.peak)};
  }

  void reset_peak() {
    const std::scoped_lock lock(mutex_);
    reading_.peak = reading_.used;
  }

 private:
  std::function<std::optional<std::int64_t>()> free_bytes_;
  std::mutex mutex_;
  std::optional<std::int64_t> last_free_;  // Empty between turns.
  Reading reading_;
  std::jthread watcher_;
};

}  // namespace gpu
