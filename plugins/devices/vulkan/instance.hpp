// The Vulkan loader, opened at run time so that a machine without one can still load this plugin.
#pragma once

#include <vulkan/vulkan_core.h>

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace vulkan {

// clang-format off
#define VULKAN_FUNCTIONS(EACH)                                                                    \
  EACH(AllocateCommandBuffers) EACH(BeginCommandBuffer) EACH(CmdBindPipeline) EACH(CmdCopyBuffer) \
  EACH(CmdDispatchBase) EACH(CmdFillBuffer) EACH(CmdPipelineBarrier) EACH(CmdPushConstants)       \
  EACH(CmdResetQueryPool) EACH(CmdWriteTimestamp) EACH(CreateCommandPool)                         \
  EACH(CreateComputePipelines) EACH(CreateDebugUtilsMessengerEXT) EACH(CreateDevice)              \
  EACH(CreatePipelineLayout) EACH(CreateQueryPool) EACH(CreateShaderModule)                       \
  EACH(DestroyCommandPool) EACH(DestroyDebugUtilsMessengerEXT) EACH(DestroyDevice)                \
  EACH(DestroyInstance) EACH(DestroyPipeline) EACH(DestroyPipelineLayout) EACH(DestroyQueryPool)  \
  EACH(DestroyShaderModule) EACH(DeviceWaitIdle) EACH(EndCommandBuffer)                           \
  EACH(EnumerateDeviceExtensionProperties) EACH(EnumeratePhysicalDevices)                         \
  EACH(FreeCommandBuffers) EACH(GetBufferDeviceAddress) EACH(GetDeviceProcAddr)                   \
  EACH(GetDeviceQueue) EACH(GetPhysicalDeviceCooperativeMatrixPropertiesKHR)                      \
  EACH(GetPhysicalDeviceFeatures2) EACH(GetPhysicalDeviceMemoryProperties2)                       \
  EACH(GetPhysicalDeviceProperties) EACH(GetPhysicalDeviceProperties2)                            \
  EACH(GetPhysicalDeviceQueueFamilyProperties) EACH(GetQueryPoolResults) EACH(QueueSubmit)
// clang-format on

/// Vulkan's functions, without their `vk` prefix. Functions of absent extensions are null.
struct Functions {
  PFN_vkGetInstanceProcAddr GetInstanceProcAddr = nullptr;
#define VULKAN_DECLARE(name) PFN_vk##name name = nullptr;
  VULKAN_FUNCTIONS(VULKAN_DECLARE)
#undef VULKAN_DECLARE
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

/// Throws a plugin::Error unless the result is success. Its status says whether memory ran out.
void check(VkResult result, const std::string& action);

/// Calls one of Vulkan's enumeration functions twice: first for the count, and then for the items.
template <class Item, class Function, class... Leading>
std::vector<Item> enumerate(const Item& blank, Function function, Leading... leading) {
  std::uint32_t count = 0;
  function(leading..., &count, nullptr);
  std::vector<Item> items(count, blank);
  function(leading..., &count, items.data());
  items.resize(count);
  return items;
}

/// A Vulkan instance. DECODEBENCH_VULKAN_VALIDATE=1 turns on Khronos's validation layer.
class Instance {
 public:
  /// Throws plugin::Unsupported if there is no loader or no driver.
  Instance();

  [[nodiscard]] VkInstance handle() const { return handle_.get(); }
  [[nodiscard]] bool validates() const { return messenger_ != nullptr; }
  /// Throws the validation layer's first message, if there has been one.
  void throw_validation_error();

  Functions vk;

 private:
  VkDebugUtilsMessengerCreateInfoEXT messenger_info();
  void create_messenger(const VkDebugUtilsMessengerCreateInfoEXT& create_info);

  std::mutex mutex_;
  std::string first_message_;
  Owned<VkInstance> handle_;
  Owned<VkDebugUtilsMessengerEXT> messenger_;
};

}  // namespace vulkan
