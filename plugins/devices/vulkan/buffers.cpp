#include "devices/vulkan/buffers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <decodebench/plugin.hpp>

namespace vulkan {
namespace {

namespace plugin = decodebench::plugin;

constexpr std::uint64_t staging_bytes = 8U << 20U;
constexpr std::uint64_t alignment = 256;

Owned<VmaAllocator> make_allocator(const Context& context) {
  VmaVulkanFunctions functions{};
  functions.vkGetInstanceProcAddr = context.vk.GetInstanceProcAddr;
  functions.vkGetDeviceProcAddr = context.vk.GetDeviceProcAddr;
  VmaAllocatorCreateInfo create_info{};
  // With device addresses, pointer arithmetic works as on other devices, and no limit on a
  // descriptor's range applies.
  create_info.flags = VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT;
  if (context.card.has(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME))
    create_info.flags |= VMA_ALLOCATOR_CREATE_EXT_MEMORY_BUDGET_BIT;
  create_info.physicalDevice = context.card.handle;
  create_info.device = context.device();
  // Use small blocks, or a variant's memory would be counted in steps of 256 MiB.
  create_info.preferredLargeHeapBlockSize = 8U << 20U;
  create_info.pVulkanFunctions = &functions;
  create_info.instance = context.instance.handle();
  create_info.vulkanApiVersion = VK_API_VERSION_1_3;
  VmaAllocator created = nullptr;
  check(vmaCreateAllocator(&create_info, &created), "make an allocator");
  return {created, vmaDestroyAllocator};
}

std::span<const VkMemoryHeap> heaps_of(VmaAllocator allocator) {
  const VkPhysicalDeviceMemoryProperties* memory = nullptr;
  vmaGetMemoryProperties(allocator, &memory);
  return {memory->memoryHeaps, memory->memoryHeapCount};
}

/// Whether the heap counts as the GPU's memory. On an integrated GPU, every heap does.
bool is_device_heap(const VkMemoryHeap& heap, const Card& card) {
  return !card.is_discrete() || (heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0;
}

}  // namespace

Buffers::Buffers(Context& context, Queue& queue)
    : context_(context),
      queue_(queue),
      allocator_(make_allocator(context)),
      staging_(create(staging_bytes, {.flags = VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT |
                                               VMA_ALLOCATION_CREATE_MAPPED_BIT,
                                      .usage = VMA_MEMORY_USAGE_AUTO_PREFER_HOST})) {}

Buffers::Buffer Buffers::create(std::uint64_t bytes,
                                const VmaAllocationCreateInfo& allocation_info) {
  const VkBufferCreateInfo create_info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = bytes,
      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
               VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VkBuffer handle = nullptr;
  VmaAllocation allocation = nullptr;
  VmaAllocationInfo created{};
  check(vmaCreateBufferWithAlignment(allocator_.get(), &create_info, &allocation_info, alignment,
                                     &handle, &allocation, &created),
        fmt::format("allocate {} MiB on the GPU", bytes >> 20U));
  const auto destroy = [this, allocation](VkBuffer owned) {
    vmaDestroyBuffer(allocator_.get(), owned, allocation);
  };
  return {{handle, destroy}, allocation, bytes, created.pMappedData};
}

void* Buffers::allocate(std::uint64_t bytes, bool on_host) {
  if (const std::uint64_t limit = context_.card.info.largest_buffer; bytes > limit) {
    throw plugin::OutOfMemory(fmt::format("cannot allocate {} MiB: a buffer here holds {} at most",
                                          bytes >> 20U, limit >> 20U));
  }
  VmaAllocationCreateInfo allocation_info{
      .flags = VMA_ALLOCATION_CREATE_WITHIN_BUDGET_BIT,
      .usage = on_host ? VMA_MEMORY_USAGE_AUTO_PREFER_HOST : VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE};
  // A silent fallback to host memory across the bus would give misleading times.
  if (context_.card.is_discrete() && !on_host)
    allocation_info.requiredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  Buffer buffer = create(std::max(bytes, alignment), allocation_info);
  const VkBufferDeviceAddressInfo address_info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                               nullptr, buffer.handle.get()};
  void* const data =
      std::bit_cast<void*>(context_.vk.GetBufferDeviceAddress(context_.device(), &address_info));
  buffers_.emplace(data, std::move(buffer));
  return data;
}

void Buffers::release(void* data) noexcept {
  queue_.wait_ignoring_errors();
  buffers_.erase(data);
}

Buffers::Location Buffers::locate(const void* data, std::uint64_t bytes) const {
  if (const auto after = buffers_.upper_bound(data); after != buffers_.begin()) {
    const auto& [start, buffer] = *std::prev(after);
    const auto offset = std::bit_cast<std::uint64_t>(data) - std::bit_cast<std::uint64_t>(start);
    if (bytes <= buffer.bytes && offset <= buffer.bytes - bytes)
      return {buffer.handle.get(), offset};
  }
  throw plugin::Error(DCB_ERROR,
                      fmt::format("no buffer on the GPU holds {} bytes at {}", bytes, data));
}

void Buffers::transfer(Location from, Location to, std::uint64_t bytes) {
  queue_.record_in_pieces(bytes, 2 * static_cast<double>(bytes) / context_.card.rates.bytes,
                          [&](VkCommandBuffer commands, std::uint64_t first, std::uint64_t count) {
                            const VkBufferCopy region{from.offset + first, to.offset + first,
                                                      count};
                            context_.vk.CmdCopyBuffer(commands, from.buffer, to.buffer, 1, &region);
                          });
}

void Buffers::upload(Location to, std::span<const std::byte> part) {
  std::ranges::copy(part, static_cast<std::byte*>(staging_.mapped));
  check(vmaFlushAllocation(allocator_.get(), staging_.allocation, 0, part.size()), "copy");
  transfer({staging_.handle.get()}, to, part.size());
  queue_.wait();
}

void Buffers::download(std::span<std::byte> part, Location from) {
  transfer(from, {staging_.handle.get()}, part.size());
  const VkMemoryBarrier to_host{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
  context_.vk.CmdPipelineBarrier(queue_.next(), VK_PIPELINE_STAGE_TRANSFER_BIT,
                                 VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0, nullptr, 0,
                                 nullptr);
  queue_.wait();
  check(vmaInvalidateAllocation(allocator_.get(), staging_.allocation, 0, part.size()), "copy");
  std::copy_n(static_cast<const std::byte*>(staging_.mapped), part.size(), part.begin());
}

void Buffers::copy(std::int32_t direction, void* to, const void* from, std::uint64_t bytes) {
  if (direction == DCB_COPY_ON_DEVICE) {
    transfer(locate(from, bytes), locate(to, bytes), bytes);
    return queue_.wait();
  }
  const bool uploads = direction == DCB_COPY_TO_DEVICE;
  Location location = locate(uploads ? to : from, bytes);
  for (std::uint64_t done = 0; done < bytes; done += staging_bytes) {
    const std::uint64_t part = std::min(staging_bytes, bytes - done);
    if (uploads) {
      upload(location, {static_cast<const std::byte*>(from) + done, part});
    } else {
      download({static_cast<std::byte*>(to) + done, part}, location);
    }
    location.offset += part;
  }
}

void Buffers::clear(void* data, std::uint64_t bytes) {
  const Location location = locate(data, bytes);
  if (location.offset % 4 != 0 || bytes % 4 != 0)
    throw plugin::Error(DCB_ERROR, "a clear takes an address and a size that are multiples of 4");
  queue_.record_in_pieces(bytes / 4, static_cast<double>(bytes) / context_.card.rates.bytes,
                          [&](VkCommandBuffer commands, std::uint64_t first, std::uint64_t count) {
                            context_.vk.CmdFillBuffer(commands, location.buffer,
                                                      location.offset + 4 * first, 4 * count, 0);
                          });
}

std::uint64_t Buffers::capacity() const {
  std::uint64_t largest = 0;
  for (const VkMemoryHeap& heap : heaps_of(allocator_.get())) {
    if (is_device_heap(heap, context_.card)) largest = std::max(largest, heap.size);
  }
  return largest;
}

std::int64_t Buffers::used() const {
  const Card& card = context_.card;
  // A software driver reports the whole machine's use, so in that case ask the allocator.
  const bool asks_driver = card.has(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME) && !card.is_software();
  VkPhysicalDeviceMemoryBudgetPropertiesEXT driver{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
  std::array<VmaBudget, VK_MAX_MEMORY_HEAPS> allocated{};
  if (asks_driver) {
    VkPhysicalDeviceMemoryProperties2 whole{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
                                            &driver};
    context_.vk.GetPhysicalDeviceMemoryProperties2(card.handle, &whole);
  } else {
    vmaGetHeapBudgets(allocator_.get(), allocated.data());
  }
  const std::span<const VkMemoryHeap> heaps = heaps_of(allocator_.get());
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < heaps.size(); ++i) {
    if (!is_device_heap(heaps[i], card)) continue;
    total += asks_driver ? driver.heapUsage[i] : allocated.at(i).statistics.blockBytes;
  }
  return static_cast<std::int64_t>(total);
}

}  // namespace vulkan
