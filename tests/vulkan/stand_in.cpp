// Stands in for libvulkan.so.1, and makes the driver behind the real loader pose as another.
// VULKAN_POSE lists the poses:
// - gpus      there are three: the software one, an integrated one and a discrete one
// - plain     it has no cooperative matrices, and no arithmetic in 8 or 16 bits
// - wave32    like AMD's: subgroups of 32 or 64, matrices of 16x16x16, and 64 KiB shared if idle
// - wave64    the same, with subgroups of 64 alone
// - warp      like NVIDIA's: subgroups of 32, and int8 matrices 32 deep
// - xe        like Intel's Xe2: subgroups of 16, and matrices of 8 rows
// - arc       it is Intel's, with subgroups of 8 as on the first Arc cards
// - radv, amdvlk, amdpro   it is AMD's, under Mesa's driver or one of AMD's own two
// - rdna3     it has the mixed dot product of bytes, which came with RDNA3
// - queues    its queue families are for graphics, for transfers, and two for compute alone
// - untimed   with `queues`, only the graphics family has timestamps
// - small     a buffer holds 10 MiB
// - clock     its timestamps have 36 bits, tick every 52 ns, and come round during each sample
// - lost      it is lost with the first dispatch
// - idle      it runs nothing, so that a large decode can be planned and counted
// In wave32, wave64, warp and xe, shaders with matrices give way to those of
// emulated_matrices.glsl. The driver's memory grows by 100 MiB with each shader. With VULKAN_TRACE,
// the number of work groups in each submission is added to that file. With VULKAN_SHADERS, each
// shader is saved in that folder, as words: its subgroup size, its number of constants, those, and
// its code. With VULKAN_FAMILIES, the queue family of each device, queue and command pool is added
// to that file.
#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace {

bool poses(const char* word) {
  const char* all = std::getenv("VULKAN_POSE");
  return all != nullptr && std::strstr(all, word) != nullptr;
}

#include "attention_fp16.comp.h"
#include "emulated_attention_fp16.comp.h"
#include "emulated_product_fp16.comp.h"
#include "emulated_product_int8.comp.h"
#include "product_fp16.comp.h"
#include "product_int8.comp.h"

struct Vendor {
  const char* pose;
  std::uint32_t least_subgroup, most_subgroup, rows, int8_depth;
};
constexpr std::array<Vendor, 4> vendors{{{"wave32", 32, 64, 16, 16},
                                         {"wave64", 64, 64, 16, 16},
                                         {"warp", 32, 32, 16, 32},
                                         {"xe", 16, 16, 8, 32}}};

const Vendor* vendor() {
  const auto* found = std::ranges::find_if(vendors, poses, &Vendor::pose);
  return found == vendors.end() ? nullptr : found;
}

struct Posed {
  VkPhysicalDeviceType type;
  const char* name;
};
std::array<Posed, 3> posed{{{VK_PHYSICAL_DEVICE_TYPE_CPU, "Posed software"},
                            {VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU, "Posed integrated"},
                            {VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, "Posed discrete"}}};
VkPhysicalDevice real_card = nullptr;
VkInstance instance = nullptr;
std::uint64_t shaders = 0;
std::string last_code;
std::map<VkCommandBuffer, std::uint64_t> groups;

PFN_vkVoidFunction find_real(const char* name) {
  static const auto find = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      ::dlsym(::dlopen(REAL_LOADER, RTLD_NOW), "vkGetInstanceProcAddr"));
  return find(instance, name);
}
#define REAL(name) reinterpret_cast<PFN_vk##name>(find_real("vk" #name))

template <class Wanted>
Wanted* in_chain(void* start, VkStructureType type) {
  auto* link = static_cast<VkBaseOutStructure*>(start);
  while (link != nullptr && link->sType != type) link = link->pNext;
  return reinterpret_cast<Wanted*>(link);
}

VkResult EnumeratePhysicalDevices(VkInstance owner, std::uint32_t* count, VkPhysicalDevice* all) {
  std::uint32_t one = 1;
  REAL(EnumeratePhysicalDevices)(owner, &one, &real_card);
  *count = poses("gpus") ? 3 : 1;
  for (std::uint32_t i = 0; all != nullptr && i < *count; ++i)
    all[i] = reinterpret_cast<VkPhysicalDevice>(&posed.at(i));
  return VK_SUCCESS;
}

void GetPhysicalDeviceProperties(VkPhysicalDevice card, VkPhysicalDeviceProperties* properties) {
  REAL(GetPhysicalDeviceProperties)(real_card, properties);
  if (poses("clock")) properties->limits.timestampPeriod = 52;
  if (poses("xe") || poses("arc")) properties->vendorID = 0x8086;
  if (poses("radv") || poses("amd")) properties->vendorID = 0x1002;
  if (poses("wave") && poses("idle")) properties->limits.maxComputeSharedMemorySize = 65536;
  if (!poses("gpus")) return;
  properties->deviceType = reinterpret_cast<Posed*>(card)->type;
  std::strncpy(properties->deviceName, reinterpret_cast<Posed*>(card)->name, 64);
}

void GetPhysicalDeviceProperties2(VkPhysicalDevice /*card*/, VkPhysicalDeviceProperties2* all) {
  REAL(GetPhysicalDeviceProperties2)(real_card, all);
  auto* const v11 = in_chain<VkPhysicalDeviceVulkan11Properties>(
      all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
  if (v11 != nullptr && poses("small")) v11->maxMemoryAllocationSize = 10U << 20U;
  if (auto* const driver = in_chain<VkPhysicalDeviceDriverProperties>(
          all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES)) {
    if (poses("radv")) driver->driverID = VK_DRIVER_ID_MESA_RADV;
    if (poses("amdvlk")) driver->driverID = VK_DRIVER_ID_AMD_OPEN_SOURCE;
    if (poses("amdpro")) driver->driverID = VK_DRIVER_ID_AMD_PROPRIETARY;
  }
  auto* const v13 = in_chain<VkPhysicalDeviceVulkan13Properties>(
      all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES);
  if (v13 == nullptr) return;
  v13->integerDotProduct4x8BitPackedMixedSignednessAccelerated =
      poses("rdna3") ? VK_TRUE : VK_FALSE;
  if (poses("arc")) v13->minSubgroupSize = 8;
  if (vendor() == nullptr) return;
  v13->minSubgroupSize = vendor()->least_subgroup;
  v13->maxSubgroupSize = vendor()->most_subgroup;
}

VkResult GetPhysicalDeviceCooperativeMatrixPropertiesKHR(VkPhysicalDevice /*card*/,
                                                         std::uint32_t* count,
                                                         VkCooperativeMatrixPropertiesKHR* all) {
  const VkResult result =
      REAL(GetPhysicalDeviceCooperativeMatrixPropertiesKHR)(real_card, count, all);
  for (auto& shape : std::span(all, all != nullptr && vendor() != nullptr ? *count : 0)) {
    shape.MSize = vendor()->rows;
    shape.NSize = 16;
    shape.KSize = shape.AType == VK_COMPONENT_TYPE_SINT8_KHR ? vendor()->int8_depth : 16;
  }
  return result;
}

VkResult CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo* given,
                            const VkAllocationCallbacks* allocator, VkShaderModule* made) {
  using Code = std::span<const std::uint32_t>;
  last_code.assign(reinterpret_cast<const char*>(given->pCode), given->codeSize);
  VkShaderModuleCreateInfo wanted = *given;
  for (const auto& [real, emulated] :
       {std::pair<Code, Code>{attention_fp16_comp, emulated_attention_fp16_comp},
        {product_fp16_comp, emulated_product_fp16_comp},
        {product_int8_comp, emulated_product_int8_comp}}) {
    // The start of a shader's code is changed as it is loaded.
    const std::size_t half = real.size() / 2;
    const Code code(given->pCode, given->codeSize / 4);
    if (vendor() == nullptr || code.size() < half ||
        !std::ranges::equal(real.last(half), code.last(half)))
      continue;
    wanted.pCode = emulated.data();
    wanted.codeSize = emulated.size_bytes();
  }
  return REAL(CreateShaderModule)(device, &wanted, allocator, made);
}

void GetPhysicalDeviceFeatures2(VkPhysicalDevice /*card*/, VkPhysicalDeviceFeatures2* all) {
  REAL(GetPhysicalDeviceFeatures2)(real_card, all);
  if (!poses("plain")) return;
  auto* const v12 = in_chain<VkPhysicalDeviceVulkan12Features>(
      all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  all->features.shaderInt16 = v12->shaderFloat16 = v12->shaderInt8 = VK_FALSE;
}

VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice /*card*/, const char* layer,
                                            std::uint32_t* count, VkExtensionProperties* all) {
  const VkResult result = REAL(EnumerateDeviceExtensionProperties)(real_card, layer, count, all);
  for (VkExtensionProperties& one : std::span(all, all != nullptr ? *count : 0)) {
    if (poses("plain") && std::strstr(one.extensionName, "cooperative_matrix") != nullptr)
      one.extensionName[0] = 'X';
  }
  return result;
}

void GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice /*card*/, std::uint32_t* count,
                                            VkQueueFamilyProperties* all) {
  constexpr VkQueueFlags compute = VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT;
  const std::uint32_t bits = poses("idle") || poses("untimed") ? 0 : poses("clock") ? 36 : 64;
  std::vector<VkQueueFamilyProperties> families{{compute | VK_QUEUE_GRAPHICS_BIT, 1, bits}};
  if (poses("queues")) {
    families = {{compute | VK_QUEUE_GRAPHICS_BIT, 1, 64},
                {VK_QUEUE_TRANSFER_BIT, 1, bits},
                {compute, 1, 0},
                {compute, 1, bits}};
  }
  *count = families.size();
  if (all != nullptr) std::ranges::copy(families, all);
}

/// Notes a posed queue family, and returns the driver's only one.
std::uint32_t real_family(std::uint32_t family) {
  if (const char* file = std::getenv("VULKAN_FAMILIES"))
    std::ofstream(file, std::ios::app) << family << '\n';
  return 0;
}

VkResult CreateDevice(VkPhysicalDevice /*card*/, const VkDeviceCreateInfo* given,
                      const VkAllocationCallbacks* allocator, VkDevice* made) {
  VkDeviceQueueCreateInfo queue = *given->pQueueCreateInfos;
  queue.queueFamilyIndex = real_family(queue.queueFamilyIndex);
  VkDeviceCreateInfo wanted = *given;
  wanted.pQueueCreateInfos = &queue;
  return REAL(CreateDevice)(real_card, &wanted, allocator, made);
}

void GetDeviceQueue(VkDevice device, std::uint32_t family, std::uint32_t index, VkQueue* queue) {
  REAL(GetDeviceQueue)(device, real_family(family), index, queue);
}

VkResult CreateCommandPool(VkDevice device, const VkCommandPoolCreateInfo* given,
                           const VkAllocationCallbacks* allocator, VkCommandPool* made) {
  VkCommandPoolCreateInfo wanted = *given;
  wanted.queueFamilyIndex = real_family(wanted.queueFamilyIndex);
  return REAL(CreateCommandPool)(device, &wanted, allocator, made);
}

void GetPhysicalDeviceMemoryProperties2(VkPhysicalDevice /*card*/,
                                        VkPhysicalDeviceMemoryProperties2* all) {
  REAL(GetPhysicalDeviceMemoryProperties2)(real_card, all);
  auto* const budget = in_chain<VkPhysicalDeviceMemoryBudgetPropertiesEXT>(
      all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
  if (budget != nullptr) budget->heapUsage[0] = shaders * (100U << 20U);
}

VkResult GetQueryPoolResults(VkDevice device, VkQueryPool pool, std::uint32_t first,
                             std::uint32_t count, std::size_t size, void* data, VkDeviceSize stride,
                             VkQueryResultFlags flags) {
  const VkResult result =
      REAL(GetQueryPoolResults)(device, pool, first, count, size, data, stride, flags);
  const std::array<std::uint64_t, 2> ticks{(std::uint64_t{1} << 36U) - 5, 7};
  if (poses("clock")) std::memcpy(data, ticks.data(), sizeof ticks);
  return result;
}

void save(const VkPipelineShaderStageCreateInfo& stage, const std::string& file) {
  const auto* size =
      static_cast<const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo*>(stage.pNext);
  const VkSpecializationInfo& constants = *stage.pSpecializationInfo;
  const std::array head{size != nullptr ? size->requiredSubgroupSize : 0, constants.mapEntryCount};
  std::ofstream(file, std::ios::binary)
      << std::string_view(reinterpret_cast<const char*>(head.data()), sizeof head)
      << std::string_view(static_cast<const char*>(constants.pData), constants.dataSize)
      << last_code;
}

VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, std::uint32_t count,
                                const VkComputePipelineCreateInfo* wanted,
                                const VkAllocationCallbacks* allocator, VkPipeline* made) {
  shaders += count;
  if (const char* folder = std::getenv("VULKAN_SHADERS"))
    save(wanted->stage, std::string(folder) + "/" + std::to_string(shaders));
  VkComputePipelineCreateInfo own = *wanted;
  if (vendor() != nullptr) own.stage.pNext = nullptr;
  return REAL(CreateComputePipelines)(device, cache, 1, &own, allocator, made);
}

VkResult BeginCommandBuffer(VkCommandBuffer commands, const VkCommandBufferBeginInfo* use) {
  groups[commands] = 0;
  return REAL(BeginCommandBuffer)(commands, use);
}

void CmdDispatchBase(VkCommandBuffer commands, std::uint32_t x, std::uint32_t y, std::uint32_t z,
                     std::uint32_t width, std::uint32_t height, std::uint32_t depth) {
  groups[commands] += std::uint64_t{width} * height * depth;
  REAL(CmdDispatchBase)(commands, x, y, z, width, height, depth);
}

VkResult QueueSubmit(VkQueue queue, std::uint32_t count, const VkSubmitInfo* work, VkFence fence) {
  std::uint64_t total = 0;
  for (VkCommandBuffer commands : std::span(work->pCommandBuffers, work->commandBufferCount))
    total += groups[commands];
  if (const char* trace = std::getenv("VULKAN_TRACE"); trace != nullptr && total > 0)
    std::ofstream(trace, std::ios::app) << total << '\n';
  if (poses("lost") && total > 0) return VK_ERROR_DEVICE_LOST;
  return poses("idle") ? VK_SUCCESS : REAL(QueueSubmit)(queue, count, work, fence);
}

VkResult DeviceWaitIdle(VkDevice device) {
  return poses("idle") ? VK_SUCCESS : REAL(DeviceWaitIdle)(device);
}

template <class Function>
PFN_vkVoidFunction erased(Function* function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}
#define OWN(name) {"vk" #name, erased(name)}
#define UNPOSED(name)                            \
  {"vk" #name, erased(static_cast<PFN_vk##name>( \
                   [](auto, auto... rest) { return REAL(name)(real_card, rest...); }))}

}  // namespace

extern "C" __attribute__((visibility("default"))) PFN_vkVoidFunction
vkGetInstanceProcAddr(VkInstance owner, const char* name) {
  static const std::map<std::string, PFN_vkVoidFunction> replaced{
      OWN(BeginCommandBuffer),
      OWN(CmdDispatchBase),
      OWN(CreateCommandPool),
      OWN(CreateComputePipelines),
      OWN(CreateDevice),
      OWN(CreateShaderModule),
      OWN(DeviceWaitIdle),
      OWN(EnumerateDeviceExtensionProperties),
      OWN(EnumeratePhysicalDevices),
      OWN(GetDeviceQueue),
      OWN(GetPhysicalDeviceFeatures2),
      OWN(GetPhysicalDeviceMemoryProperties2),
      OWN(GetPhysicalDeviceProperties),
      OWN(GetPhysicalDeviceProperties2),
      OWN(GetPhysicalDeviceQueueFamilyProperties),
      OWN(GetQueryPoolResults),
      OWN(QueueSubmit),
      OWN(GetPhysicalDeviceCooperativeMatrixPropertiesKHR),
      UNPOSED(GetPhysicalDeviceMemoryProperties)};
  instance = owner;
  return replaced.contains(name) ? replaced.at(name) : find_real(name);
}
