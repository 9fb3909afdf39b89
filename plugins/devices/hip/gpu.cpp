#include "devices/hip/gpu.hpp"

#include <algorithm>
#include <decodebench/hip.hpp>
#include <decodebench/plugin.hpp>
#include <string>

namespace gpu {

void check(int code, const char* action) {
  const auto error = static_cast<hipError_t>(code);
  if (error == hipSuccess) return;
  const std::string message = std::string("cannot ") + action + ": " + hipGetErrorString(error);
  (void)hipGetLastError();
  throw decodebench::plugin::Error(error == hipErrorOutOfMemory ? DCB_OUT_OF_MEMORY : DCB_ERROR,
                                   message);
}

std::optional<std::string> why_kernels_are_missing(std::int32_t index) {
  hipDeviceProp_t card{};
  check(hipGetDeviceProperties(&card, index), "describe the GPU");
#ifdef CUDART_VERSION
  // NVIDIA's driver compiles our PTX for any later card.
  const int capability = 10 * card.major + card.minor;
  if (capability >= std::stoi(DECODEBENCH_BUILT_FOR)) return std::nullopt;
  return "this GPU is an sm_" + std::to_string(capability) +
         ", and this build has code only for sm_" DECODEBENCH_BUILT_FOR
         " and later; use 'device: vulkan'";
#else
  // Either name may carry features, as in gfx90a:xnack-. A generic target is always accepted, since
  // the GPUs that it covers are not known here.
  const std::string full_name = card.gcnArchName;
  const std::string target = full_name.substr(0, full_name.find(':'));
  std::string built_for = DECODEBENCH_BUILT_FOR ",";
  std::ranges::replace(built_for, ':', ',');
  if (built_for.find(target + ",") != std::string::npos ||
      built_for.find("generic") != std::string::npos)
    return std::nullopt;
  return "this GPU is a " + target +
         ", and this build has code only for " DECODEBENCH_BUILT_FOR
         "; use 'device: vulkan', or build with -DDECODEBENCH_AMD_TARGETS=" +
         target;
#endif
}

void use_device(std::int32_t index) {
  check(hipSetDevice(index), "select the GPU");
  if (const auto reason = why_kernels_are_missing(index))
    throw decodebench::plugin::Unsupported(*reason);
}

void synchronize() { check(hipDeviceSynchronize(), "finish the GPU's work"); }

Memory allocate(std::size_t bytes) {
  void* data = nullptr;
  if (const hipError_t error = hipMalloc(&data, bytes); error != hipSuccess) {
    check(error, ("allocate " + std::to_string(bytes >> 20U) + " MiB on the GPU").c_str());
  }
  return {data, [](void* owned) { (void)hipFree(owned); }};
}

Memory allocate_on_host(std::size_t bytes) {
  void* data = nullptr;
  if (const hipError_t error = hipHostMalloc(&data, bytes, 0); error != hipSuccess) {
    check(error, ("pin " + std::to_string(bytes >> 20U) + " MiB of the host's memory").c_str());
  }
  return {data, [](void* owned) { (void)hipHostFree(owned); }};
}

void upload_to(void* to, const void* from, std::size_t bytes) {
  check(hipMemcpy(to, from, bytes, hipMemcpyHostToDevice), "copy to the GPU");
  // A copy from pageable memory may return once it is staged.
  synchronize();
}

Memory upload(const void* data, std::size_t bytes) {
  Memory memory = allocate(bytes);
  upload_to(memory.get(), data, bytes);
  return memory;
}

void download(void* to, const void* from, std::size_t bytes) {
  synchronize();
  check(hipMemcpy(to, from, bytes, hipMemcpyDeviceToHost), "copy from the GPU");
}

void fill_zeros(void* data, std::size_t bytes, Stream stream) {
  check(hipMemsetAsync(data, 0, bytes, static_cast<hipStream_t>(stream)), "clear GPU memory");
}

std::function<void()> capture(Stream stream, const std::function<void()>& work) {
  auto* const raw = static_cast<hipStream_t>(stream);
  check(hipStreamBeginCapture(raw, hipStreamCaptureModeThreadLocal), "start a graph");
  hipGraph_t graph = nullptr;
  try {
    work();
  } catch (...) {
    if (hipStreamEndCapture(raw, &graph) == hipSuccess) (void)hipGraphDestroy(graph);
    throw;
  }
  check(hipStreamEndCapture(raw, &graph), "capture a graph");
  const std::shared_ptr<void> graph_owner(graph,
                                          [](hipGraph_t owned) { (void)hipGraphDestroy(owned); });
  hipGraphExec_t ready = nullptr;
  check(hipGraphInstantiateWithFlags(&ready, graph, 0), "build a graph");
  const std::shared_ptr<std::remove_pointer_t<hipGraphExec_t>> owner(
      ready, [](hipGraphExec_t owned) { (void)hipGraphExecDestroy(owned); });
  return [owner, raw] { check(hipGraphLaunch(owner.get(), raw), "launch a graph"); };
}

}  // namespace gpu
