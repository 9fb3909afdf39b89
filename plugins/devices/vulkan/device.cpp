// The `vulkan` device: one GPU of any vendor, or a software driver.
#include <decodebench/plugin.hpp>

#include "devices/host_memory.hpp"
#include "devices/memory_account.hpp"
#include "devices/telemetry.hpp"
#include "devices/vulkan/stream.hpp"
#include "devices/vulkan/timer.hpp"

namespace vulkan {
namespace {

using decodebench::plugin::Host;

class Device {
 public:
  Device(Host host, std::int32_t index) : stream_(index) {
    stream_.after_allocation = [this] { account_.read(); };
    const Card& card = stream_.context.card;
    host.identity("name", card.name);
    host.identity("architecture", card.architecture);
    host.identity("driver", card.driver);
    if (card.is_software()) {
      host.identity(DCB_IDENTITY_SOFTWARE, "yes");
      host.identity("address", "cpu");  // It shares the CPU's lock, so their runs take turns.
    }
    if (stream_.context.instance.validates()) host.identity(DCB_IDENTITY_VALIDATED, "yes");
    if (!card.pci_address.empty()) {
      host.identity("address", card.pci_address);
      telemetry_ = gpu::Telemetry(gpu::find_sensors(card.pci_address));
    }
    telemetry_.report_missing_sensors(host);
    const std::uint64_t capacity = stream_.buffers.capacity();
    host.counter("memory_bytes",
                 card.is_discrete() ? capacity : gpu::limit_to_host_memory(capacity));
    const double typical_factor = card.is_software() ? 0.5 : 4;
    host.counter("flop_per_s", typical_factor * card.rates.flop);
    host.counter("bytes_per_s", typical_factor * card.rates.bytes);
  }
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() { stream_.queue.wait_ignoring_errors(); }

  void* stream() { return &stream_; }

  void* allocate(std::uint64_t bytes) { return stream_.buffers.allocate(bytes, false); }
  void release(void* data) { stream_.buffers.release(data); }
  void copy(std::int32_t direction, void* to, const void* from, std::uint64_t bytes) {
    stream_.buffers.copy(direction, to, from, bytes);
  }

  void synchronize() { timer_.wait(); }
  void start_timer() {
    telemetry_.start();
    timer_.start();
  }
  std::chrono::duration<double> stop_timer() {
    const std::chrono::duration<double> timed = timer_.stop();
    telemetry_.stop(timed);
    return timed;
  }

  /// Vulkan does not report cache sizes, so this writes twice the largest cache of any GPU.
  void flush_cache() {
    constexpr std::uint64_t bytes = 256U << 20U;
    if (flush_buffer_ == nullptr) flush_buffer_ = allocate(bytes);
    stream_.buffers.clear(flush_buffer_, bytes);
  }

  void set_activity(std::int32_t activity) { account_.set_activity(activity); }
  dcb_memory memory() { return account_.memory(); }
  void reset_peak() { account_.reset_peak(); }

  void observe(Host host) const { telemetry_.observe(host); }

 private:
  Stream stream_;
  Timer timer_{stream_.context, stream_.queue};
  // Declared after the stream and the timer, so that they are not charged to the variant.
  gpu::MemoryAccount account_{[this] { return std::optional(-stream_.buffers.used()); }};
  gpu::Telemetry telemetry_;
  void* flush_buffer_ = nullptr;
};

const void* find_extension(const void* /*self*/, const char* id) {
  return std::string_view(id) == DCB_VULKAN ? &stream_table : nullptr;
}

}  // namespace
}  // namespace vulkan

DECODEBENCH_PLUGIN("vulkan", DECODEBENCH_VERSION,
                   device<vulkan::Device>("vulkan", DCB_DEVICE_VULKAN,
                                          "A GPU of any vendor; vulkan:1 is the second"),
                   vulkan::find_extension)
