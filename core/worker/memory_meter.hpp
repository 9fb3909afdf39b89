// Turns a device's readings into a variant's peak and working memory.
#pragma once

#include "core/worker/device.hpp"

namespace decodebench::worker {

class MemoryMeter {
 public:
  /// Must be constructed before the harness allocates its own buffers.
  explicit MemoryMeter(Device& device);

  /// Attributes all memory allocated since construction to the harness, and not to the variant.
  void mark_harness();
  /// Records the memory in use after `load`. It holds the weights, and is not working memory.
  void mark_loaded();
  /// Sets the usage's peak and working bytes, and resets the device's peak for the next reading.
  void read(protocol::Usage& usage);

 private:
  /// Returns the bytes in use, without code and mapped files.
  std::int64_t allocated_bytes();

  Device& device_;
  std::int64_t harness_bytes_;
  std::int64_t loaded_bytes_ = 0;
  std::int64_t peak_bytes_ = 0;
  bool peak_was_reset_ = false;
};

}  // namespace decodebench::worker
