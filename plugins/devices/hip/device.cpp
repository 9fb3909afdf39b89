// The `hip` device: one GPU, AMD's or NVIDIA's.
#include <array>
#include <cstdlib>
#include <decodebench/hip.hpp>
#include <decodebench/plugin.hpp>
#include <string>
#include <utility>

#include "devices/hip/gpu.hpp"
#include "devices/host_memory.hpp"
#include "devices/memory_account.hpp"
#include "devices/telemetry.hpp"

namespace {

using namespace decodebench::plugin;
using gpu::check;

#ifdef CUDART_VERSION
constexpr std::int32_t device_type = DCB_DEVICE_CUDA;
constexpr const char* platform = "CUDA";
std::string architecture_of(const hipDeviceProp_t& card) {
  return "sm_" + std::to_string(card.major) + std::to_string(card.minor);
}
#else
constexpr std::int32_t device_type = DCB_DEVICE_ROCM;
constexpr const char* platform = "HIP";
std::string architecture_of(const hipDeviceProp_t& card) { return card.gcnArchName; }
#endif

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

Owned<hipEvent_t> new_event() {
  hipEvent_t event = nullptr;
  check(hipEventCreate(&event), "make an event");
  return {event, [](hipEvent_t owned) { (void)hipEventDestroy(owned); }};
}

Owned<hipStream_t> new_stream() {
  hipStream_t stream = nullptr;
  check(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking), "make a stream");
  return {stream, [](hipStream_t owned) { (void)hipStreamDestroy(owned); }};
}

hipDeviceProp_t select_card(std::int32_t index) {
  const char* const named = std::getenv("DECODEBENCH_GPU");
  if (const std::string vendor = named != nullptr ? named : "";
      !vendor.empty() && vendor != "amd" && vendor != "nvidia") {
    throw Unsupported("DECODEBENCH_GPU is '" + vendor + "'; it must be amd or nvidia");
  }
#ifdef CUDART_VERSION
  // Without a driver, CUDA's own message calls it too old.
  if (int version = 0; hipDriverGetVersion(&version) == hipSuccess && version == 0)
    throw Unsupported(std::string(platform) + " finds no GPU: no driver for one is loaded");
#endif
  int count = 0;  // a failed call may leave it unwritten
  if (const hipError_t error = hipGetDeviceCount(&count); error != hipSuccess || count == 0) {
    throw Unsupported(std::string(platform) + " finds no GPU" +
                      (error == hipSuccess ? "" : std::string(": ") + hipGetErrorString(error)));
  }
  if (index >= count) throw Unsupported("the last GPU here is hip:" + std::to_string(count - 1));
  check(hipSetDevice(index), "select the GPU");
  hipDeviceProp_t card{};
  check(hipGetDeviceProperties(&card, index), "describe the GPU");
  return card;
}

std::optional<std::int64_t> free_bytes(std::int32_t index) {
  std::size_t free = 0;
  std::size_t total = 0;
  if (hipSetDevice(index) != hipSuccess || hipMemGetInfo(&free, &total) != hipSuccess) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(free);
}

class Hip {
 public:
  Hip(Host host, std::int32_t index)
      : index_(index), card_(select_card(index)), account_([index] { return free_bytes(index); }) {
    std::array<char, 32> address{};
    if (hipDeviceGetPCIBusId(address.data(), address.size() - 1, index) == hipSuccess) {
      telemetry_ = gpu::Telemetry(gpu::find_sensors(address.data()));
      host.identity("address", address.data());
    }
    telemetry_.report_missing_sensors(host);
    int version = 0;
    check(hipDriverGetVersion(&version), "ask the driver's version");
    const std::string interface = std::string(platform) + " " + std::to_string(version);
    host.identity("name", card_.name);
    host.identity("architecture", architecture_of(card_));
    // The device still serves a user's own kernels, but `auto` passes over it for ours.
    if (const auto reason = gpu::why_kernels_are_missing(index))
      host.identity("no_kernels", *reason);
    host.identity("driver",
                  telemetry_.driver().empty() ? interface : telemetry_.driver() + ", " + interface);
    host.counter("memory_bytes", card_.integrated != 0
                                     ? gpu::limit_to_host_memory(card_.totalGlobalMem)
                                     : card_.totalGlobalMem);
    // Assume half of the peak of 128 multiply-adds a cycle in each multiprocessor, at 1.7 GHz.
    host.counter("flop_per_s", 2.2e11 * card_.multiProcessorCount);
    host.counter("bytes_per_s", 2e11);
  }

  [[nodiscard]] void* stream() const { return stream_.get(); }

  [[nodiscard]] void* allocate(std::uint64_t bytes) const {
    // A program that embeds the device may have used another GPU on this thread since its last
    // call.
    check(hipSetDevice(index_), "select the GPU");
    void* data = nullptr;
    check(hipMalloc(&data, bytes), "allocate the inputs and outputs on the GPU");
    return data;
  }

  void release(void* data) const { (void)hipFree(data); }

  void copy(std::int32_t direction, void* to, const void* from, std::uint64_t bytes) const {
    hipMemcpyKind kind = hipMemcpyDeviceToDevice;
    if (direction == DCB_COPY_TO_DEVICE) kind = hipMemcpyHostToDevice;
    if (direction == DCB_COPY_TO_HOST) kind = hipMemcpyDeviceToHost;
    check(hipMemcpy(to, from, bytes, kind), "copy");
    gpu::synchronize();
  }

  void synchronize() {
    if (std::exchange(timing_, false))
      check(hipEventRecord(stop_.get(), stream_.get()), "finish the GPU's work");
    gpu::synchronize();
    idle_at_ = Clock::now();
  }

  void start_timer() {
    telemetry_.start();
    check(hipEventRecord(start_.get(), stream_.get()), "start the timer");
    timing_ = true;
    started_at_ = Clock::now();
  }

  /// Returns the time between the stream's two events. Events miss work on other streams, so if the
  /// device stayed busy for longer, this returns the host's time instead.
  [[nodiscard]] std::chrono::duration<double> stop_timer() {
    if (timing_) synchronize();
    float milliseconds = 0;
    check(hipEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "read the timer");
    const std::chrono::duration<double> on_stream(milliseconds / 1e3);
    const std::chrono::duration<double> on_host = idle_at_ - started_at_;
    telemetry_.stop(on_host);
    // The margin allows for the host's delay in noticing that the GPU is idle.
    return on_host - on_stream > std::chrono::microseconds(200) ? on_host : on_stream;
  }

  /// Writes at least 256 MiB, since AMD's Infinity Cache lies behind the L2 and is not reported.
  void flush_cache() {
    const std::size_t bytes =
        std::max<std::size_t>(2 * static_cast<std::size_t>(card_.l2CacheSize), 256U << 20U);
    if (!flush_buffer_) flush_buffer_ = gpu::allocate(bytes);
    gpu::fill_zeros(flush_buffer_.get(), bytes, stream());
  }

  void set_activity(std::int32_t activity) { account_.set_activity(activity); }
  dcb_memory memory() { return account_.memory(); }
  void reset_peak() { account_.reset_peak(); }

  void observe(Host host) const { telemetry_.observe(host); }

 private:
  using Clock = std::chrono::steady_clock;

  std::int32_t index_;
  hipDeviceProp_t card_;
  Owned<hipStream_t> stream_ = new_stream();
  Owned<hipEvent_t> start_ = new_event();
  Owned<hipEvent_t> stop_ = new_event();
  // Declared after the stream and events, so that the context is not charged to the variant.
  gpu::MemoryAccount account_;
  gpu::Telemetry telemetry_;
  gpu::Memory flush_buffer_;
  bool timing_ = false;
  Clock::time_point started_at_;
  Clock::time_point idle_at_;
};

}  // namespace

DECODEBENCH_PLUGIN("hip", DECODEBENCH_VERSION,
                   device<Hip>("hip", device_type, "A GPU; hip:1 is the second"))
