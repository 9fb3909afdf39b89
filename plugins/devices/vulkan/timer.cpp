#include "devices/vulkan/timer.hpp"

#include <array>
#include <cmath>
#include <utility>

namespace vulkan {

Timer::Timer(Context& context, Queue& queue)
    : context_(context),
      queue_(queue),
      queries_(context.make(context.vk.CreateQueryPool, context.vk.DestroyQueryPool,
                            VkQueryPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                                  .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                                  .queryCount = 2},
                            "make a timer")) {}

void Timer::write_timestamp(std::uint32_t query) {
  if (context_.card.timestamp_bits == 0) return;
  VkCommandBuffer commands = queue_.next();
  if (query == 0) context_.vk.CmdResetQueryPool(commands, queries_.get(), 0, 2);
  context_.vk.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries_.get(),
                                query);
}

void Timer::start() {
  started_ = std::chrono::steady_clock::now();
  running_ = true;
  write_timestamp(0);
  // Submit now, since a variant may submit to the Vulkan queue itself.
  queue_.submit();
}

void Timer::wait() {
  if (std::exchange(running_, false)) write_timestamp(1);
  queue_.wait();
  idle_ = std::chrono::steady_clock::now();
}

std::chrono::duration<double> Timer::stop() {
  if (running_) wait();
  const std::chrono::duration<double> on_host = idle_ - started_;
  const Card& card = context_.card;
  if (card.timestamp_bits == 0) return on_host;
  std::array<std::uint64_t, 2> ticks{};
  check(context_.vk.GetQueryPoolResults(context_.device(), queries_.get(), 0, 2, sizeof ticks,
                                        ticks.data(), sizeof ticks[0],
                                        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
        "read the timer");
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - card.timestamp_bits);
  const double remainder =
      static_cast<double>((ticks[1] - ticks[0]) & mask) * card.timestamp_seconds;
  // A 36-bit counter can wrap around in a minute. The host's clock tells how many times it did.
  const double period = std::ldexp(card.timestamp_seconds, static_cast<int>(card.timestamp_bits));
  const double wraps = std::max(std::floor((on_host.count() - remainder) / period), 0.0);
  return std::chrono::duration<double>(remainder + wraps * period);
}

}  // namespace vulkan
