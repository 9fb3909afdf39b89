// Memory, streams, events and graphs.
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <list>
#include <map>
#include <utility>
#include <vector>

#include "tests/hip/emulator/fibres.hpp"

namespace hip_emulator {

struct Graph {
  std::vector<std::function<void()>> work;
};

struct Stream {
  Graph queued;
  Graph* capture = nullptr;

  void add(std::function<void()> work) {
    (capture != nullptr ? *capture : queued).work.push_back(std::move(work));
  }
  void drain() {
    for (const auto& work : std::exchange(queued.work, {})) work();
  }
};

struct Event {
  Stream* stream = nullptr;
  std::chrono::steady_clock::time_point time;
};

namespace {

constexpr std::size_t capacity = std::size_t{2} << 30U;
constexpr std::size_t page = 65536;

struct Card {
  std::list<Stream> streams;
  std::map<void*, std::span<std::byte>> mappings;
  std::atomic<std::size_t> used = 0;
  hipError_t launch_error = hipSuccess;

  [[nodiscard]] bool capturing() const {
    return std::ranges::any_of(streams,
                               [](const Stream& stream) { return stream.capture != nullptr; });
  }
};

Card& card() {
  static Card only;
  return only;
}

/// Before ROCm 7, every call overwrites the last error, even one that succeeds.
hipError_t succeed() { return card().launch_error = hipSuccess; }

}  // namespace

void launch(dim3 grid, int threads, int wave_size, Stream* stream, std::function<void()> kernel) {
  if (grid.x == 0 || grid.y == 0 || grid.z == 0 || grid.y > 65535 || grid.z > 65535 ||
      std::uint64_t{grid.x} * threads > UINT32_MAX) {
    card().launch_error = hipErrorInvalidValue;
    return;
  }
  succeed();
  stream->add([=, kernel = std::move(kernel)] { run_grid(grid, threads, wave_size, kernel); });
}

}  // namespace hip_emulator

using hip_emulator::card;
using hip_emulator::succeed;

hipError_t hipGetDeviceCount(int* count) { return *count = 1, succeed(); }
hipError_t hipSetDevice(int index) { return index == 0 ? hipSuccess : hipErrorInvalidValue; }
hipError_t hipDeviceGetPCIBusId(char* /*text*/, int /*length*/, int /*index*/) {
  return hipErrorInvalidValue;
}
hipError_t hipDriverGetVersion(int* version) { return *version = 0, succeed(); }
hipError_t hipGetLastError() { return std::exchange(card().launch_error, hipSuccess); }

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int /*index*/) {
  *properties = {"An emulator of a GPU", "emulator", hip_emulator::capacity, 1, 1 << 20};
  if (const char* target = std::getenv("HIP_EMULATOR_TARGET")) properties->gcnArchName = target;
  if (std::getenv("HIP_EMULATOR_INTEGRATED") != nullptr) {
    properties->integrated = 1;
    properties->totalGlobalMem = std::size_t{1} << 50U;
  }
  return succeed();
}

const char* hipGetErrorString(hipError_t error) {
  constexpr std::array texts{"no error", "invalid value", "out of memory",
                             "not allowed during a capture"};
  return texts.at(error);
}

hipError_t hipDeviceSynchronize() {
  if (card().capturing()) return hipErrorCaptureUnsupported;
  for (hip_emulator::Stream& stream : card().streams) stream.drain();
  return succeed();
}

hipError_t hipMalloc(void** data, std::size_t bytes) {
  using hip_emulator::page;
  if (card().capturing()) return hipErrorCaptureUnsupported;
  if (bytes > hip_emulator::capacity - card().used) return hipErrorOutOfMemory;
  const std::size_t aligned = (bytes + 255) / 256 * 256;
  const std::size_t pages = (aligned + page - 1) / page * page;
  auto* const start = static_cast<std::byte*>(
      ::mmap(nullptr, pages + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (start == MAP_FAILED || ::mprotect(start + page, pages, PROT_READ | PROT_WRITE) != 0) {
    return hipErrorOutOfMemory;
  }
  std::memset(start + page, 0xff, pages);
  *data = start + page + pages - aligned;
  card().mappings[*data] = {start, pages + 2 * page};
  card().used += pages;
  return succeed();
}

hipError_t hipFree(void* data) {
  if (const hipError_t error = hipDeviceSynchronize(); error != hipSuccess) return error;
  const std::span<std::byte> mapping = card().mappings.extract(data).mapped();
  ::munmap(mapping.data(), mapping.size());
  card().used -= mapping.size() - 2 * hip_emulator::page;
  return succeed();
}

hipError_t hipHostMalloc(void** data, std::size_t bytes, unsigned /*flags*/) {
  *data = std::aligned_alloc(256, (bytes + 255) / 256 * 256);
  if (*data == nullptr) return hipErrorOutOfMemory;
  return std::memset(*data, 0xff, bytes), succeed();
}

hipError_t hipHostFree(void* data) {
  const hipError_t error = hipDeviceSynchronize();
  return std::free(data), error;
}

hipError_t hipMemGetInfo(std::size_t* free, std::size_t* total) {
  *total = hip_emulator::capacity;
  *free = *total - card().used;
  return succeed();
}

/// It waits for no stream, as is true of non-blocking ones.
hipError_t hipMemcpy(void* to, const void* from, std::size_t bytes, hipMemcpyKind /*kind*/) {
  std::memcpy(to, from, bytes);
  return succeed();
}

hipError_t hipMemsetAsync(void* data, int value, std::size_t bytes, hipStream_t stream) {
  stream->add([=] { std::memset(data, value, bytes); });
  return succeed();
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned /*flags*/) {
  return *stream = &card().streams.emplace_back(), succeed();
}

hipError_t hipStreamDestroy(hipStream_t stream) { return stream->drain(), succeed(); }

hipError_t hipEventCreate(hipEvent_t* event) { return *event = new hip_emulator::Event, succeed(); }
hipError_t hipEventDestroy(hipEvent_t event) {
  return hipDeviceSynchronize(), delete event, succeed();
}
hipError_t hipEventSynchronize(hipEvent_t event) { return event->stream->drain(), succeed(); }

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  event->stream = stream;
  stream->add([=] { event->time = std::chrono::steady_clock::now(); });
  return succeed();
}

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  *milliseconds = std::chrono::duration<float, std::milli>(stop->time - start->time).count();
  return succeed();
}

hipError_t hipStreamBeginCapture(hipStream_t stream, int /*mode*/) {
  return stream->capture = new hip_emulator::Graph, succeed();
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) {
  return *graph = std::exchange(stream->capture, nullptr), succeed();
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* ready, hipGraph_t graph,
                                        unsigned /*flags*/) {
  return *ready = new hip_emulator::Graph(*graph), succeed();
}

hipError_t hipGraphLaunch(hipGraphExec_t ready, hipStream_t stream) {
  for (const auto& work : ready->work) stream->add(work);
  return succeed();
}

hipError_t hipGraphDestroy(hipGraph_t graph) { return delete graph, succeed(); }
hipError_t hipGraphExecDestroy(hipGraphExec_t ready) { return hipGraphDestroy(ready); }
