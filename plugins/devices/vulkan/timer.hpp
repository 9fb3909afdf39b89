// Times work on the device's own clock, with two timestamps in the queue.
#pragma once

#include <chrono>

#include "devices/vulkan/queue.hpp"

namespace vulkan {

class Timer {
 public:
  Timer(Context& context, Queue& queue);

  void start();
  /// Waits for the queue. If the timer is running, this also records its end.
  void wait();
  /// Returns the elapsed time, from the host's clock if the queue has no timestamps.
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
