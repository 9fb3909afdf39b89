// Opens a physical device: creates its logical device and gets its queue.
#pragma once

#include "devices/vulkan/card.hpp"

namespace vulkan {

class Context {
 public:
  /// Throws plugin::Unsupported if the card is absent, or lacks a feature that the shaders need.
  explicit Context(std::int32_t index);

  [[nodiscard]] VkDevice device() const { return device_.get(); }

  /// Calls one of Vulkan's vkCreate functions, and returns an owner that calls `destroy`.
  template <class Info, class Handle, class Destroy>
  [[nodiscard]] Owned<Handle> make(VkResult (*create)(VkDevice, const Info*,
                                                      const VkAllocationCallbacks*, Handle*),
                                   Destroy destroy, const Info& info, const char* action) const {
    Handle created = nullptr;
    check(create(device(), &info, nullptr, &created), action);
    return {created, [destroy, owner = device()](Handle owned) { destroy(owner, owned, nullptr); }};
  }

  Instance instance;
  const Functions& vk = instance.vk;
  Card card;
  VkQueue queue = nullptr;

 private:
  Owned<VkDevice> device_;
};

}  // namespace vulkan
