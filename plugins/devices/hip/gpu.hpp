// What host code needs of a GPU, without any platform's headers, so that it is compiled only once.
// Failures throw: plugin::OutOfMemory where that is the cause.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

namespace gpu {

using Stream = void*;
using Memory = std::shared_ptr<void>;

/// Throws unless `code`, a hipError_t, is success.
void check(int code, const char* action);

/// For our own kernels. It throws plugin::Unsupported if the build has no code for that GPU.
void use_device(std::int32_t index);
void synchronize();

Memory allocate(std::size_t bytes);
/// Pinned, and at the same address for kernels.
Memory allocate_on_host(std::size_t bytes);
/// These have finished, for every stream, when they return.
void upload_to(void* to, const void* from, std::size_t bytes);
Memory upload(const void* data, std::size_t bytes);
void download(void* to, const void* from, std::size_t bytes);
void fill_zeros(void* data, std::size_t bytes, Stream stream);

/// Records what `work` queues on the stream, without running it. The result queues it again.
std::function<void()> capture(Stream stream, const std::function<void()>& work);

}  // namespace gpu
