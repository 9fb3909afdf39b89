// Work in order, in submissions that are each far too short to trip a driver's watchdog.
#pragma once

#include <optional>

#include "devices/vulkan/context.hpp"

namespace vulkan {

/// Times here are estimates, in seconds at the card's Rates.
class Queue {
 public:
  struct Batch {
    VkCommandBuffer commands = nullptr;
    double time = 0;
  };
  using Recording = std::vector<Batch>;

  /// Of one submission. Watchdogs allow 2 s.
  static constexpr double max_submission_time = 0.25;

  explicit Queue(Context& context);

  /// Where to record something that must follow all earlier work.
  VkCommandBuffer next(double time = 0);
  /// Calls record(commands, first, count) for pieces of a range that together take `time`. They
  /// follow all earlier work, but not each other.
  void record_in_pieces(
      std::uint64_t size, double time,
      const std::function<void(VkCommandBuffer, std::uint64_t, std::uint64_t)>& record);

  void submit();
  /// Until the whole device is idle.
  void wait();
  /// For clean-ups. A failure shows in the next call that matters.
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
  std::vector<VkCommandBuffer> ready_;  // closed, and not yet submitted
  double ready_time_ = 0;
  std::vector<VkCommandBuffer> in_flight_;  // spare once the device is idle
  std::vector<VkCommandBuffer> free_;
};

}  // namespace vulkan
