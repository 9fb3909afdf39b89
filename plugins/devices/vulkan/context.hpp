// A card, opened: its logical device and its queue.
#pragma once

#include "devices/vulkan/card.hpp"

namespace vulkan {

class Context {
 public:
  /// Throws plugin::Unsupported for a card that is absent, or lacks something that shaders need.
  explicit Context(std::int32_t index);

  [[nodiscard]] VkDevice device() const { return device_.get(); }

  /// Calls one of Vulkan's vkCreate functions.
  template <class Info, class Handle, class Destroy>
  [[nodiscard]] Owned<Handle> make(VkResult (*create)(VkDevice, const Info*,
                                                      const VkAllocationCallbacks*, Handle*),
                                   Destroy destroy, const Info& info, const char* action) const {
    Handle created = nullptr;
    check(create(device(), &info, nullptr, &created), action);
    return {created, [destroy, owner = device()](Handle held) { destroy(owner, held, nullptr); }};
  }

  Instance instance;
  const Functions& vk = instance.vk;
  Card card;  ///< with the handles in its facts
  VkQueue queue = nullptr;

 private:
  Owned<VkDevice> device_;
};

}  // namespace vulkan
