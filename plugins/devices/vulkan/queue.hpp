// An in-order command queue, whose submissions are each far too short to trip a driver's watchdog.
#pragma once

#include <optional>

#include "devices/vulkan/context.hpp"

namespace vulkan {

/// All times here are estimates in seconds, derived from the card's Rates.
class Queue {
 public:
  struct Batch {
    VkCommandBuffer commands = nullptr;
    double time = 0;
  };
  using Recording = std::vector<Batch>;

  /// Drivers' watchdogs allow 2 s.
  static constexpr double max_submission_time = 0.25;

  explicit Queue(Context& context);

  /// Returns a command buffer with a barrier, so that the next command follows all earlier work.
  VkCommandBuffer next(double time = 0);
  /// Splits a range whose work takes `time`, and calls record(commands, first, count) for each
  /// piece. The pieces follow all earlier work, but may overlap each other.
  void record_in_pieces(
      std::uint64_t size, double time,
      const std::function<void(VkCommandBuffer, std::uint64_t, std::uint64_t)>& record);

  void submit();
  /// Submits all work, and waits until the whole device is idle.
  void wait();
  /// Waits during clean-up. Any failure shows again in the next call that reports errors.
  void wait_ignoring_errors() noexcept;

  void begin_recording();
  Recording end_recording();
  void replay(const Recording& recording);
  void drop(const Recording& recording) noexcept;

 private:
  VkCommandBuffer buffer_with_room_for(double time);
  void close();
  void enqueue(const Batch& batch);
  void flush();
  void require_not_recording() const;

  Context& context_;
  Owned<VkCommandPool> pool_;
  Batch open_;
  std::optional<Recording> recording_;
  std::vector<VkCommandBuffer> ready_;  // Closed, but not yet submitted.
  double ready_time_ = 0;
  std::vector<VkCommandBuffer> in_flight_;  // These become free once the device is idle.
  std::vector<VkCommandBuffer> free_;
};

}  // namespace vulkan
