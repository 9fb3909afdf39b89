// Allocates and copies Vulkan buffers, which are identified by their device addresses.
#pragma once

#include <vk_mem_alloc.h>

#include <map>
#include <span>

#include "devices/vulkan/queue.hpp"

namespace vulkan {

class Buffers {
 public:
  struct Location {
    VkBuffer buffer = nullptr;
    std::uint64_t offset = 0;
  };

  Buffers(Context& context, Queue& queue);

  void* allocate(std::uint64_t bytes, bool on_host);
  void release(void* data) noexcept;
  /// Finds the buffer and offset of an address. Throws unless one buffer holds the whole range.
  [[nodiscard]] Location locate(const void* data, std::uint64_t bytes) const;

  /// The copy is complete when this returns.
  void copy(std::int32_t direction, void* to, const void* from, std::uint64_t bytes);
  void clear(void* data, std::uint64_t bytes);

  /// The size of the device's largest heap.
  [[nodiscard]] std::uint64_t capacity() const;
  /// The bytes of device memory that this process uses. It is thread-safe.
  [[nodiscard]] std::int64_t used() const;

 private:
  struct Buffer {
    Owned<VkBuffer> handle;
    VmaAllocation allocation = nullptr;
    std::uint64_t bytes = 0;
    void* mapped = nullptr;
  };

  Buffer create(std::uint64_t bytes, const VmaAllocationCreateInfo& allocation_info);
  void transfer(Location from, Location to, std::uint64_t bytes);
  void upload(Location to, std::span<const std::byte> part);
  void download(std::span<std::byte> part, Location from);

  Context& context_;
  Queue& queue_;
  Owned<VmaAllocator> allocator_;
  Buffer staging_;
  std::map<const void*, Buffer> buffers_;
};

}  // namespace vulkan
