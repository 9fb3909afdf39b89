// Vulkan Memory Allocator is one header, which some file must compile.
#define VMA_IMPLEMENTATION
#include <vk_mem_alloc.h>
