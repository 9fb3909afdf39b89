#include "devices/vulkan/card.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <decodebench/plugin.hpp>
#include <tuple>

namespace vulkan {
namespace {

using decodebench::plugin::Unsupported;

VkPhysicalDeviceProperties properties_of(const Functions& vk, VkPhysicalDevice device) {
  VkPhysicalDeviceProperties properties{};
  vk.GetPhysicalDeviceProperties(device, &properties);
  return properties;
}

/// Queries one of the structs that extend VkPhysicalDeviceProperties2.
template <class Properties>
Properties query_properties(const Functions& vk, const Card& card, VkStructureType type) {
  Properties part{type};  // NOLINT(bugprone-invalid-enum-default-initialization): it is filled in
  VkPhysicalDeviceProperties2 whole{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &part};
  vk.GetPhysicalDeviceProperties2(card.handle, &whole);
  return part;
}

VkPhysicalDevice choose_device(const Instance& instance, std::int32_t index) {
  const Functions& vk = instance.vk;
  auto all = enumerate(VkPhysicalDevice{}, vk.EnumeratePhysicalDevices, instance.handle());
  if (all.empty()) throw Unsupported("Vulkan finds no GPU");
  std::ranges::stable_sort(all, {}, [&](VkPhysicalDevice device) {
    const VkPhysicalDeviceType type = properties_of(vk, device).deviceType;
    return std::pair(type == VK_PHYSICAL_DEVICE_TYPE_CPU,
                     type != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU);
  });
  if (index < std::ssize(all)) return all[index];
  std::string names;
  for (std::size_t i = 0; i < all.size(); ++i)
    names += fmt::format("{}vulkan:{} is {}", i > 0 ? ", " : "", i,
                         properties_of(vk, all[i]).deviceName);
  throw Unsupported("there is no such GPU; " + names);
}

/// Prefers a compute queue that does no graphics, since long work on the graphics queue stalls the
/// desktop. Timestamps come second, because verdicts use the host's clock.
void choose_queue_family(const Functions& vk, Card& card) {
  const auto families =
      enumerate(VkQueueFamilyProperties{}, vk.GetPhysicalDeviceQueueFamilyProperties, card.handle);
  const auto best = std::ranges::max_element(families, {}, [](const auto& family) {
    return std::tuple((family.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0,
                      (family.queueFlags & VK_QUEUE_GRAPHICS_BIT) == 0,
                      family.timestampValidBits > 0);
  });
  if (best == families.end() || (best->queueFlags & VK_QUEUE_COMPUTE_BIT) == 0)
    throw Unsupported(card.name + " runs no compute shaders");
  card.info.queue_family = static_cast<std::uint32_t>(best - families.begin());
  card.timestamp_bits = best->timestampValidBits;
}

/// Returns the largest cooperative matrix with these types and at most 16 rows and columns.
dcb_vulkan_matrix largest_matrix_shape(const Functions& vk, const Card& card,
                                       VkComponentTypeKHR factor, VkComponentTypeKHR sum) {
  const VkCooperativeMatrixPropertiesKHR blank{
      .sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR, .scope = VK_SCOPE_SUBGROUP_KHR};
  dcb_vulkan_matrix best{};
  for (const VkCooperativeMatrixPropertiesKHR& shape :
       enumerate(blank, vk.GetPhysicalDeviceCooperativeMatrixPropertiesKHR, card.handle)) {
    if (shape.AType == factor && shape.BType == factor && shape.CType == sum &&
        shape.ResultType == sum && shape.scope == VK_SCOPE_SUBGROUP_KHR && shape.MSize <= 16 &&
        shape.NSize <= 16 && shape.saturatingAccumulation == VK_FALSE &&
        shape.MSize * shape.NSize * shape.KSize > best.rows * best.columns * best.depth) {
      best = {shape.MSize, shape.NSize, shape.KSize};
    }
  }
  return best;
}

/// Whether the driver offers cooperative matrices that are known to be slow or wrong. These are the
/// cases that ggml's Vulkan back end has found on Linux.
bool has_poor_matrices(const Functions& vk, const Card& card, VkDriverId driver) {
  constexpr std::uint32_t intel = 0x8086;
  const auto v13 = query_properties<VkPhysicalDeviceVulkan13Properties>(
      vk, card, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES);
  // Intel's are slower than plain arithmetic before Xe2, the first to have no subgroups of 8.
  if (card.info.vendor == intel) return v13.minSubgroupSize < 16;
  // AMD's own drivers offer matrices on GPUs that have no such instructions. Those came with RDNA3,
  // as did the dot product of signed with unsigned bytes.
  return (driver == VK_DRIVER_ID_AMD_PROPRIETARY || driver == VK_DRIVER_ID_AMD_OPEN_SOURCE) &&
         v13.integerDotProduct4x8BitPackedMixedSignednessAccelerated == VK_FALSE;
}

/// Counts AMD's compute units or NVIDIA's multiprocessors. Other vendors do not report a count, so
/// their GPUs are assumed to be the smallest of their kind.
double compute_units(const Functions& vk, const Card& card) {
  if (card.has(VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME)) {
    return query_properties<VkPhysicalDeviceShaderCoreProperties2AMD>(
               vk, card, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD)
        .activeComputeUnitCount;
  }
  if (card.has(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) {
    return query_properties<VkPhysicalDeviceShaderSMBuiltinsPropertiesNV>(
               vk, card, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV)
        .shaderSMCount;
  }
  return card.is_discrete() ? 8 : 2;
}

/// Assumes that each compute unit reaches about a sixth of an RDNA3 unit's peak rates.
Rates rates_of(const Functions& vk, const Card& card) {
  if (card.is_software()) return {1e10, 1e10, 2e9};
  const double units = std::max(compute_units(vk, card), 1.0);
  return {5e10 * units, 2.5e11 * units, 1e9 * units, static_cast<std::uint64_t>(units)};
}

void read_limits(const Functions& vk, const VkPhysicalDeviceLimits& limits, Card& card) {
  const auto v11 = query_properties<VkPhysicalDeviceVulkan11Properties>(
      vk, card, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
  const auto v13 = query_properties<VkPhysicalDeviceVulkan13Properties>(
      vk, card, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES);
  dcb_vulkan_gpu& info = card.info;
  const auto floats = query_properties<VkPhysicalDeviceFloatControlsProperties>(
      vk, card, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES);
  info.rounds_to_nearest = floats.shaderRoundingModeRTEFloat16;
  info.keeps_infinities =
      floats.shaderSignedZeroInfNanPreserveFloat16 & floats.shaderSignedZeroInfNanPreserveFloat32;
  card.controls_subgroup_size = (v13.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
  info.least_subgroup = card.controls_subgroup_size ? v13.minSubgroupSize : v11.subgroupSize;
  info.most_subgroup = card.controls_subgroup_size ? v13.maxSubgroupSize : v11.subgroupSize;
  info.most_threads =
      std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]);
  info.most_subgroups =
      card.controls_subgroup_size ? v13.maxComputeWorkgroupSubgroups : info.most_threads;
  info.shared_bytes = limits.maxComputeSharedMemorySize;
  // Shaders count a buffer's elements in 32 bits.
  info.largest_buffer = std::min<std::uint64_t>(
      {v11.maxMemoryAllocationSize, v13.maxBufferSize, std::uint64_t{1} << 32U});
  card.timestamp_seconds = 1e-9 * limits.timestampPeriod;
}

}  // namespace

bool Card::has(std::string_view extension) const {
  return std::ranges::any_of(
      extensions, [&](const VkExtensionProperties& one) { return extension == one.extensionName; });
}

Card find_card(const Instance& instance, std::int32_t index) {
  const Functions& vk = instance.vk;
  Card card{.handle = choose_device(instance, index)};
  const VkPhysicalDeviceProperties properties = properties_of(vk, card.handle);
  card.type = properties.deviceType;
  card.name = properties.deviceName;
  card.info.vendor = properties.vendorID;
  if (properties.apiVersion < VK_API_VERSION_1_3)
    throw Unsupported("the driver of " + card.name + " is older than Vulkan 1.3");
  card.extensions = enumerate(VkExtensionProperties{}, vk.EnumerateDeviceExtensionProperties,
                              card.handle, nullptr);
  card.architecture = fmt::format("{:04x}:{:04x}", properties.vendorID, properties.deviceID);
  const auto driver = query_properties<VkPhysicalDeviceDriverProperties>(
      vk, card, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES);
  card.driver = fmt::format("{} {}, Vulkan {}.{}", driver.driverName, driver.driverInfo,
                            VK_API_VERSION_MAJOR(properties.apiVersion),
                            VK_API_VERSION_MINOR(properties.apiVersion));
  if (card.has(VK_EXT_PCI_BUS_INFO_EXTENSION_NAME)) {
    const auto bus = query_properties<VkPhysicalDevicePCIBusInfoPropertiesEXT>(
        vk, card, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT);
    card.pci_address = fmt::format("{:04x}:{:02x}:{:02x}.{:x}", bus.pciDomain, bus.pciBus,
                                   bus.pciDevice, bus.pciFunction);
  }
  choose_queue_family(vk, card);
  read_limits(vk, properties.limits, card);
  if (card.has(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME)) {
    card.info.fp16 = largest_matrix_shape(vk, card, VK_COMPONENT_TYPE_FLOAT16_KHR,
                                          VK_COMPONENT_TYPE_FLOAT32_KHR);
    card.info.int8 =
        largest_matrix_shape(vk, card, VK_COMPONENT_TYPE_SINT8_KHR, VK_COMPONENT_TYPE_SINT32_KHR);
    card.info.poor_matrices = has_poor_matrices(vk, card, driver.driverID) ? 1 : 0;
  }
  card.rates = rates_of(vk, card);
  return card;
}

}  // namespace vulkan
