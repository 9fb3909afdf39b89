// The object that a job's `stream` points to, and the function table through which variants use it.
#pragma once

#include "devices/vulkan/buffers.hpp"
#include "devices/vulkan/shaders.hpp"

namespace vulkan {

struct Stream {
  explicit Stream(std::int32_t index) : context(index) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { queue.wait_ignoring_errors(); }

  Context context;
  Queue queue{context};
  Buffers buffers{context, queue};
  Shaders shaders{context, queue};
  std::function<void()> after_allocation = [] {};
  std::string message;  ///< The last failure's message.
};

extern const dcb_vulkan stream_table;

}  // namespace vulkan
