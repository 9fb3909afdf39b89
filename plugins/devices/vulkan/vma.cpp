// Compiles the implementation of Vulkan Memory Allocator, which is a header-only library.
#define VMA_IMPLEMENTATION
#include <vk_mem_alloc.h>
