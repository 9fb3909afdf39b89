// The HIP calls that host code needs, without any platform's headers, so that such code is compiled
// only once. Failures throw, with the status DCB_OUT_OF_MEMORY if memory ran out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace gpu {

using Stream = void*;
using Memory = std::shared_ptr<void>;

/// Throws unless `code`, a hipError_t, is success.
void check(int code, const char* action);

/// Returns the reason why the bundled kernels cannot run on this GPU, or nullopt if they can.
std::optional<std::string> why_kernels_are_missing(std::int32_t index);
/// Selects the GPU for the bundled kernels. Throws plugin::Unsupported if none were built for it.
void use_device(std::int32_t index);
void synchronize();

Memory allocate(std::size_t bytes);
/// Allocates pinned host memory, which kernels can use at the same address.
Memory allocate_on_host(std::size_t bytes);
/// These three copies are complete, as seen from every stream, when they return.
void upload_to(void* to, const void* from, std::size_t bytes);
Memory upload(const void* data, std::size_t bytes);
void download(void* to, const void* from, std::size_t bytes);
/// Unlike the copies, this only queues the work.
void fill_zeros(void* data, std::size_t bytes, Stream stream);

/// Captures what `work` queues on the stream as a graph, and returns a function that launches it.
std::function<void()> capture(Stream stream, const std::function<void()>& work);

}  // namespace gpu
