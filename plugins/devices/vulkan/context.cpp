#include "devices/vulkan/context.hpp"

#include <decodebench/plugin.hpp>

namespace vulkan {
namespace {

struct Features {
  explicit Features(bool with_matrices) { v13.pNext = with_matrices ? &matrices : nullptr; }
  Features(const Features&) = delete;
  Features& operator=(const Features&) = delete;
  ~Features() = default;

  VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrices{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR};
  VkPhysicalDeviceVulkan13Features v13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
  VkPhysicalDeviceVulkan12Features v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &v13};
  VkPhysicalDeviceVulkan11Features v11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &v12};
  VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v11};
};

void require_features(const Card& card, const Features& supported) {
  for (const auto& [present, what] :
       {std::pair{supported.v12.bufferDeviceAddress != 0, "buffer device addresses"},
        {supported.all.features.shaderInt64 != 0, "64-bit integers"},
        {supported.v11.storageBuffer16BitAccess != 0, "16-bit storage"},
        {supported.v12.storageBuffer8BitAccess != 0, "8-bit storage"},
        {card.info.most_threads >= 256, "work groups of 256 threads"},
        {card.info.shared_bytes >= 32768, "32 KiB of shared memory"}}) {
    if (!present) throw decodebench::plugin::Unsupported(card.name + " lacks " + what);
  }
}

/// Enables only the features that compute shaders use, since others (robust access) can cost time.
void enable_compute_features(const Features& supported, Features& enabled) {
  enabled.all.features.shaderFloat64 = supported.all.features.shaderFloat64;
  enabled.all.features.shaderInt16 = supported.all.features.shaderInt16;
  enabled.all.features.shaderInt64 = VK_TRUE;
  enabled.v11.storageBuffer16BitAccess = VK_TRUE;
  enabled.v12.bufferDeviceAddress = VK_TRUE;
  enabled.v12.scalarBlockLayout = supported.v12.scalarBlockLayout;
  enabled.v12.shaderFloat16 = supported.v12.shaderFloat16;
  enabled.v12.shaderInt8 = supported.v12.shaderInt8;
  enabled.v12.shaderSubgroupExtendedTypes = supported.v12.shaderSubgroupExtendedTypes;
  enabled.v12.storageBuffer8BitAccess = VK_TRUE;
  enabled.v12.timelineSemaphore = supported.v12.timelineSemaphore;
  enabled.v12.vulkanMemoryModel = supported.v12.vulkanMemoryModel;
  enabled.v12.vulkanMemoryModelDeviceScope = supported.v12.vulkanMemoryModelDeviceScope;
  enabled.v13.computeFullSubgroups = supported.v13.computeFullSubgroups;
  enabled.v13.maintenance4 = supported.v13.maintenance4;
  enabled.v13.shaderIntegerDotProduct = supported.v13.shaderIntegerDotProduct;
  enabled.v13.subgroupSizeControl = supported.v13.subgroupSizeControl;
  enabled.v13.synchronization2 = supported.v13.synchronization2;
  enabled.matrices.cooperativeMatrix = supported.matrices.cooperativeMatrix;
}

}  // namespace

Context::Context(std::int32_t index) : card(find_card(instance, index)) {
  std::vector<const char*> extensions;
  for (const char* name :
       {VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME}) {
    if (card.has(name)) extensions.push_back(name);
  }
  Features supported(card.has(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME));
  Features enabled(supported.v13.pNext != nullptr);
  vk.GetPhysicalDeviceFeatures2(card.handle, &supported.all);
  require_features(card, supported);
  enable_compute_features(supported, enabled);
  dcb_vulkan_gpu& info = card.info;
  if (enabled.matrices.cooperativeMatrix == 0 || enabled.v12.shaderFloat16 == 0) info.fp16 = {};
  if (enabled.matrices.cooperativeMatrix == 0 || enabled.v12.shaderInt8 == 0) info.int8 = {};

  const float priority = 1;
  const VkDeviceQueueCreateInfo one_queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                          .queueFamilyIndex = info.queue_family,
                                          .queueCount = 1,
                                          .pQueuePriorities = &priority};
  const VkDeviceCreateInfo create_info{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &enabled.all,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &one_queue,
      .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
      .ppEnabledExtensionNames = extensions.data()};
  VkDevice created = nullptr;
  check(vk.CreateDevice(card.handle, &create_info, nullptr, &created), "open " + card.name);
  device_ = {created, [this](VkDevice owned) { vk.DestroyDevice(owned, nullptr); }};
  vk.GetDeviceQueue(created, info.queue_family, 0, &queue);

  info.get_instance_proc_addr = reinterpret_cast<void (*)()>(vk.GetInstanceProcAddr);
  info.instance = instance.handle();
  info.physical_device = card.handle;
  info.device = created;
  info.queue = queue;
}

}  // namespace vulkan
