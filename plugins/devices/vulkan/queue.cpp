#include "devices/vulkan/queue.hpp"

#include <algorithm>
#include <cmath>
#include <decodebench/plugin.hpp>
#include <utility>

namespace vulkan {
namespace {

/// The estimated time of any command, however little it does.
constexpr double min_command_time = 1e-4;

}  // namespace

Queue::Queue(Context& context)
    : context_(context),
      pool_(
          context.make(context.vk.CreateCommandPool, context.vk.DestroyCommandPool,
                       VkCommandPoolCreateInfo{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                               VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                               context.card.info.queue_family},
                       "make a command pool")) {}

VkCommandBuffer Queue::buffer_with_room_for(double time) {
  if (open_.time + time > max_submission_time) close();
  if (open_.commands == nullptr) {
    if (free_.empty()) {
      const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                            pool_.get(), VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
      VkCommandBuffer created = nullptr;
      check(context_.vk.AllocateCommandBuffers(context_.device(), &one, &created),
            "make a command buffer");
      free_.push_back(created);
    }
    const VkCommandBufferBeginInfo use{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                       recording_ ? VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT
                                                  : VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    check(context_.vk.BeginCommandBuffer(free_.back(), &use), "begin a command buffer");
    open_.commands = free_.back();
    free_.pop_back();
  }
  open_.time += time;
  return open_.commands;
}

VkCommandBuffer Queue::next(double time) {
  constexpr VkPipelineStageFlags stages =
      VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
  constexpr VkAccessFlags writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
  const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, writes,
                                writes | VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT};
  VkCommandBuffer commands = buffer_with_room_for(std::max(time, min_command_time));
  context_.vk.CmdPipelineBarrier(commands, stages, stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
  return commands;
}

void Queue::record_in_pieces(
    std::uint64_t size, double time,
    const std::function<void(VkCommandBuffer, std::uint64_t, std::uint64_t)>& record) {
  const auto whole = static_cast<double>(size);
  const double pieces = time > max_submission_time ? std::ceil(time / max_submission_time) : 1;
  // A piece with too few work groups to fill the GPU would finish no sooner.
  const auto step =
      std::max(static_cast<std::uint64_t>(std::ceil(whole / pieces)), context_.card.rates.groups);
  for (std::uint64_t first = 0; first < size; first += step) {
    const std::uint64_t count = std::min(step, size - first);
    const double share = time * static_cast<double>(count) / whole;
    record(first == 0 ? next(share) : buffer_with_room_for(share), first, count);
  }
}

void Queue::close() {
  if (open_.commands == nullptr) return;
  const Batch batch = std::exchange(open_, {});
  check(context_.vk.EndCommandBuffer(batch.commands), "end a command buffer");
  if (recording_) return recording_->push_back(batch);
  in_flight_.push_back(batch.commands);
  enqueue(batch);
}

void Queue::enqueue(const Batch& batch) {
  if (ready_time_ + batch.time > max_submission_time) flush();
  ready_.push_back(batch.commands);
  ready_time_ += batch.time;
  // Submit early, so that the device works while more is recorded.
  if (ready_time_ > max_submission_time / 2) flush();
}

void Queue::flush() {
  if (ready_.empty()) return;
  const VkSubmitInfo work{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = static_cast<std::uint32_t>(ready_.size()),
                          .pCommandBuffers = ready_.data()};
  const VkResult result = context_.vk.QueueSubmit(context_.queue, 1, &work, nullptr);
  ready_.clear();
  ready_time_ = 0;
  check(result, "start the GPU's work");
}

void Queue::require_not_recording() const {
  if (recording_) {
    throw decodebench::plugin::Error(DCB_ERROR, "only dispatches and clears can be recorded");
  }
}

void Queue::submit() {
  require_not_recording();
  close();
  flush();
}

void Queue::wait() {
  submit();
  check(context_.vk.DeviceWaitIdle(context_.device()), "finish the GPU's work");
  free_.insert(free_.end(), in_flight_.begin(), in_flight_.end());
  in_flight_.clear();
  context_.instance.throw_validation_error();
}

void Queue::wait_ignoring_errors() noexcept try { wait(); } catch (const std::exception&) {
  context_.vk.DeviceWaitIdle(context_.device());
}

void Queue::begin_recording() {
  submit();
  recording_.emplace();
}

Queue::Recording Queue::end_recording() {
  if (!recording_) throw decodebench::plugin::Error(DCB_ERROR, "no recording has begun");
  close();
  return *std::exchange(recording_, std::nullopt);
}

void Queue::replay(const Recording& recording) {
  require_not_recording();
  close();
  for (const Batch& batch : recording) enqueue(batch);
}

void Queue::drop(const Recording& recording) noexcept {
  wait_ignoring_errors();
  for (const Batch& batch : recording)
    context_.vk.FreeCommandBuffers(context_.device(), pool_.get(), 1, &batch.commands);
}

}  // namespace vulkan
