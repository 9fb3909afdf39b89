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

void require_enough(const Card& card, const Features& has) {
  for (const auto& [present, what] :
       {std::pair{has.v12.bufferDeviceAddress != 0, "buffer device addresses"},
        {has.all.features.shaderInt64 != 0, "64-bit integers"},
        {has.v11.storageBuffer16BitAccess != 0, "16-bit storage"},
        {has.v12.storageBuffer8BitAccess != 0, "8-bit storage"},
        {card.facts.most_threads >= 256, "work groups of 256 threads"},
        {card.facts.shared_bytes >= 32768, "32 KiB of shared memory"}}) {
    if (!present) throw decodebench::plugin::Unsupported(card.name + " lacks " + what);
  }
}

/// Those of compute shaders. Others, such as robust access, can cost time.
void take_useful(const Features& has, Features& on) {
  on.all.features.shaderFloat64 = has.all.features.shaderFloat64;
  on.all.features.shaderInt16 = has.all.features.shaderInt16;
  on.all.features.shaderInt64 = VK_TRUE;
  on.v11.storageBuffer16BitAccess = VK_TRUE;
  on.v12.bufferDeviceAddress = VK_TRUE;
  on.v12.scalarBlockLayout = has.v12.scalarBlockLayout;
  on.v12.shaderFloat16 = has.v12.shaderFloat16;
  on.v12.shaderInt8 = has.v12.shaderInt8;
  on.v12.shaderSubgroupExtendedTypes = has.v12.shaderSubgroupExtendedTypes;
  on.v12.storageBuffer8BitAccess = VK_TRUE;
  on.v12.timelineSemaphore = has.v12.timelineSemaphore;
  on.v12.vulkanMemoryModel = has.v12.vulkanMemoryModel;
  on.v12.vulkanMemoryModelDeviceScope = has.v12.vulkanMemoryModelDeviceScope;
  on.v13.computeFullSubgroups = has.v13.computeFullSubgroups;
  on.v13.maintenance4 = has.v13.maintenance4;
  on.v13.shaderIntegerDotProduct = has.v13.shaderIntegerDotProduct;
  on.v13.subgroupSizeControl = has.v13.subgroupSizeControl;
  on.v13.synchronization2 = has.v13.synchronization2;
  on.matrices.cooperativeMatrix = has.matrices.cooperativeMatrix;
}

}  // namespace

Context::Context(std::int32_t index) : card(find_card(instance, index)) {
  std::vector<const char*> extensions;
  for (const char* name :
       {VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME}) {
    if (card.has(name)) extensions.push_back(name);
  }
  Features has(card.has(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME));
  Features on(has.v13.pNext != nullptr);
  vk.GetPhysicalDeviceFeatures2(card.handle, &has.all);
  require_enough(card, has);
  take_useful(has, on);
  dcb_vulkan_gpu& facts = card.facts;
  if (on.matrices.cooperativeMatrix == 0 || on.v12.shaderFloat16 == 0) facts.fp16 = {};
  if (on.matrices.cooperativeMatrix == 0 || on.v12.shaderInt8 == 0) facts.int8 = {};

  const float priority = 1;
  const VkDeviceQueueCreateInfo one_queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                          .queueFamilyIndex = facts.queue_family,
                                          .queueCount = 1,
                                          .pQueuePriorities = &priority};
  const VkDeviceCreateInfo wanted{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &on.all,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &one_queue,
      .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
      .ppEnabledExtensionNames = extensions.data()};
  VkDevice made = nullptr;
  check(vk.CreateDevice(card.handle, &wanted, nullptr, &made), "open " + card.name);
  device_ = {made, [this](VkDevice held) { vk.DestroyDevice(held, nullptr); }};
  vk.GetDeviceQueue(made, facts.queue_family, 0, &queue);

  facts.get_instance_proc_addr = reinterpret_cast<void (*)()>(vk.GetInstanceProcAddr);
  facts.instance = instance.handle();
  facts.physical_device = card.handle;
  facts.device = made;
  facts.queue = queue;
}

}  // namespace vulkan
