// The device's own clock: two timestamps in the queue.
#pragma once

#include <chrono>

#include "devices/vulkan/queue.hpp"

namespace vulkan {

class Timer {
 public:
  Timer(Context& context, Queue& queue);

  void start();
  /// Waits for the queue, and ends the time if it is running.
  void wait();
  /// Where the queue has no timestamps, this is the host's time.
  std::chrono::duration<double> stop();

 private:
  void write_timestamp(std::uint32_t query);

  Context& context_;
  Queue& queue_;
  Owned<VkQueryPool> queries_;
  bool running_ = false;
  std::chrono::steady_clock::time_point started_;
  std::chrono::steady_clock::time_point idle_;
};

}  // namespace vulkan
