// Finds a Vulkan physical device, and describes its identity and limits.
#pragma once

#include <decodebench/vulkan.h>

#include "devices/vulkan/instance.hpp"

namespace vulkan {

/// Conservative throughputs per second, which even a poor kernel reaches.
struct Rates {
  double flop = 0;
  double matrix_flop = 0;
  double bytes = 0;
  std::uint64_t groups = 1;  ///< The fewest work groups that can reach these rates.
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
  std::string pci_address;  ///< Empty if unknown.
  std::vector<VkExtensionProperties> extensions;

  dcb_vulkan_gpu info = {};  ///< `Context` fills in the handles.
  bool controls_subgroup_size = false;
  double timestamp_seconds = 0;
  std::uint32_t timestamp_bits = 0;  ///< 0 if the queue has no timestamps.
  Rates rates;
};

/// Discrete GPUs are numbered first, and software drivers last. Throws plugin::Unsupported.
Card find_card(const Instance& instance, std::int32_t index);

}  // namespace vulkan
