// Wraps an open device of a plugin. Optional functions that the plugin leaves out do nothing.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "core/worker/host.hpp"
#include "core/worker/marshal.hpp"

namespace decodebench::worker {

class Device {
 public:
  Device(Host& host, const DeviceChoice& choice);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  [[nodiscard]] std::string name() const { return raw_.name; }
  [[nodiscard]] Placement placement() const { return {raw_.device_type, index_}; }
  [[nodiscard]] void* stream() const { return stream_; }

  /// Returns the address at which variants see `shared`. A device with memory of its own gets a
  /// copy there, called the mirror. Otherwise it is the address of `shared` itself.
  std::byte* mirror(std::span<std::byte> shared);
  /// Copies `bytes` into a new allocation, which is on the device if it has memory of its own.
  std::shared_ptr<std::byte> copy_of(std::span<const std::byte> bytes);
  /// Copy a range of bytes to the mirror, or back. They do nothing if there is no mirror.
  void upload(std::size_t begin, std::size_t end);
  void download(std::size_t begin, std::size_t end);

  void synchronize();
  /// Throws a Failure that skips the variant if the device cannot flush its cache.
  void flush_cache();
  void start_timer();
  std::optional<Seconds> stop_timer();
  /// Adds the device's readings, such as its clock rate and throttling, to the timing's metrics.
  void observe(Timing& timing);

  std::optional<dcb_memory> memory();
  /// Resets the peak of memory use. Returns false if the device cannot.
  bool reset_peak();
  /// Passes a DCB_ACTIVITY_* value to the device, and returns whether it was accepted. Errors are
  /// not thrown, since a broken device also fails the next call that matters.
  bool set_activity(std::int32_t activity);

  /// Measures the bandwidth of copies in each direction, in bytes per second.
  Numbers measure_copies();

 private:
  Host& host_;
  const dcb_device& raw_;
  std::int32_t index_;
  void* handle_ = nullptr;
  void* stream_ = nullptr;
  std::byte* shared_ = nullptr;
  std::byte* mirror_ = nullptr;
};

}  // namespace decodebench::worker
