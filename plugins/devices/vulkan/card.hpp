// What one physical device is, and what it can do.
#pragma once

#include <decodebench/vulkan.h>

#include "devices/vulkan/instance.hpp"

namespace vulkan {

/// What even a poor kernel reaches, each second.
struct Rates {
  double flop = 0;
  double matrix_flop = 0;
  double bytes = 0;
  std::uint64_t groups = 1;  ///< the fewest work groups that can reach them
};

struct Card {
  [[nodiscard]] bool has(std::string_view extension) const;
  [[nodiscard]] bool is_software() const { return type == VK_PHYSICAL_DEVICE_TYPE_CPU; }
  [[nodiscard]] bool is_discrete() const { return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU; }

  VkPhysicalDevice handle = nullptr;
  VkPhysicalDeviceType type = VK_PHYSICAL_DEVICE_TYPE_OTHER;
  std::string name;
  std::string architecture;
  std::string driver;
  std::string pci_address;  ///< empty if unknown
  std::vector<VkExtensionProperties> extensions;

  dcb_vulkan_gpu info = {};  ///< without the handles
  bool controls_subgroup_size = false;
  double timestamp_seconds = 0;
  std::uint32_t timestamp_bits = 0;  ///< 0 without timestamps
  Rates rates;
};

/// Discrete GPUs are numbered first and software drivers last. Throws plugin::Unsupported.
Card find_card(const Instance& instance, std::int32_t index);

}  // namespace vulkan
