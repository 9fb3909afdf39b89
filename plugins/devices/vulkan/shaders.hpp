// Compiles and dispatches compute pipelines, whose only arguments are push constants.
#pragma once

#include "devices/vulkan/queue.hpp"

namespace vulkan {

class Shaders {
 public:
  Shaders(Context& context, Queue& queue);

  VkPipeline make(const dcb_vulkan_shader& source);
  void drop(VkPipeline shader) noexcept;
  void dispatch(const dcb_vulkan_dispatch& what);

 private:
  Context& context_;
  Queue& queue_;
  Owned<VkPipelineLayout> layout_;
};

}  // namespace vulkan
