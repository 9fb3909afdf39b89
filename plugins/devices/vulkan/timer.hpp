// The device's own clock: two timestamps in the queue.
#pragma once

#include <chrono>

#include "devices/vulkan/queue.hpp"

namespace vulkan {

class Timer {
 public:
  Timer(Context& context, Queue& queue);

  void start();
  /// It waits. Where the queue has no timestamps, this is the host's time.
  std::chrono::duration<double> stop();

 private:
  void stamp(std::uint32_t query);

  Context& context_;
  Queue& queue_;
  Owned<VkQueryPool> queries_;
  std::chrono::steady_clock::time_point started_;
};

}  // namespace vulkan
