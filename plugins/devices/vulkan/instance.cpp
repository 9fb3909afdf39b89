#include "devices/vulkan/instance.hpp"

#include <cstdio>
#include <cstdlib>
#include <decodebench/plugin.hpp>

#include "devices/shared_library.hpp"

namespace vulkan {
namespace {

namespace plugin = decodebench::plugin;

PFN_vkGetInstanceProcAddr open_loader() try {
  return gpu::SharedLibrary("libvulkan.so.1")
      .find<std::remove_pointer_t<PFN_vkGetInstanceProcAddr>>("vkGetInstanceProcAddr");
} catch (const plugin::Unsupported&) {
  throw plugin::Unsupported("the Vulkan loader, libvulkan.so.1, is not installed");
}

VkInstance create_instance(PFN_vkGetInstanceProcAddr find,
                           const VkDebugUtilsMessengerCreateInfoEXT* messenger_info) {
  const bool validates = messenger_info != nullptr;
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = "decodebench",
                                      .apiVersion = VK_API_VERSION_1_3};
  const char* const layer = "VK_LAYER_KHRONOS_validation";
  const char* const extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  const VkBool32 on = VK_TRUE;
  const VkLayerSettingEXT setting{layer, "validate_sync", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &on};
  const VkLayerSettingsCreateInfoEXT settings{VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT,
                                              messenger_info, 1, &setting};
  const VkInstanceCreateInfo create_info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                         .pNext = validates ? &settings : nullptr,
                                         .pApplicationInfo = &application,
                                         .enabledLayerCount = validates ? 1U : 0U,
                                         .ppEnabledLayerNames = &layer,
                                         .enabledExtensionCount = validates ? 1U : 0U,
                                         .ppEnabledExtensionNames = &extension};
  VkInstance instance = nullptr;
  const VkResult result = reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"))(
      &create_info, nullptr, &instance);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
    throw plugin::Unsupported("no Vulkan driver is installed");
  if (validates && result != VK_SUCCESS) {
    throw plugin::Unsupported(
        "DECODEBENCH_VULKAN_VALIDATE is 1, but Khronos's validation layer does not load");
  }
  check(result, "start Vulkan");
  return instance;
}

}  // namespace

void check(VkResult result, const std::string& action) {
  if (result == VK_SUCCESS) return;
  const std::string start = "cannot " + action + ": ";
  if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY)
    throw plugin::OutOfMemory(start + "there is not enough memory");
  if (result == VK_ERROR_DEVICE_LOST) {
    throw plugin::Error(DCB_ERROR, start +
                                       "the device was lost; a shader may have used a wrong "
                                       "address, or run for so long that the driver ended it");
  }
  throw plugin::Error(DCB_ERROR, start + "Vulkan gave the error " + std::to_string(result));
}

Instance::Instance() {
  const char* setting_text = std::getenv("DECODEBENCH_VULKAN_VALIDATE");
  const bool validates = setting_text != nullptr && std::string_view(setting_text) == "1";
  vk.GetInstanceProcAddr = open_loader();
  const VkDebugUtilsMessengerCreateInfoEXT create_info = messenger_info();
  VkInstance created = create_instance(vk.GetInstanceProcAddr, validates ? &create_info : nullptr);
#define VULKAN_FIND(name) \
  vk.name = reinterpret_cast<PFN_vk##name>(vk.GetInstanceProcAddr(created, "vk" #name));
  VULKAN_FUNCTIONS(VULKAN_FIND)
#undef VULKAN_FIND
  handle_ = {created, [this](VkInstance owned) { vk.DestroyInstance(owned, nullptr); }};
  if (validates) create_messenger(create_info);
}

VkDebugUtilsMessengerCreateInfoEXT Instance::messenger_info() {
  return {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
          .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                             VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
          .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
          .pfnUserCallback =
              [](VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                 const VkDebugUtilsMessengerCallbackDataEXT* data, void* context) -> VkBool32 {
            auto& self = *static_cast<Instance*>(context);
            const std::scoped_lock lock(self.mutex_);
            std::fprintf(stderr, "Vulkan validation: %s\n", data->pMessage);
            if (self.first_message_.empty()) self.first_message_ = data->pMessage;
            return VK_FALSE;
          },
          .pUserData = this};
}

void Instance::create_messenger(const VkDebugUtilsMessengerCreateInfoEXT& create_info) {
  VkDebugUtilsMessengerEXT created = nullptr;
  check(vk.CreateDebugUtilsMessengerEXT(handle(), &create_info, nullptr, &created),
        "listen to the validation layer");
  messenger_ = {created, [this](VkDebugUtilsMessengerEXT owned) {
                  vk.DestroyDebugUtilsMessengerEXT(handle(), owned, nullptr);
                }};
}

void Instance::throw_validation_error() {
  const std::scoped_lock lock(mutex_);
  if (!first_message_.empty())
    throw plugin::Error(DCB_ERROR, "the validation layer says: " + first_message_);
}

}  // namespace vulkan
