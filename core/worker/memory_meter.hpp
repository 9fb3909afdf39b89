// Turns a device's readings into a variant's peak and working memory.
#pragma once

#include "core/worker/device.hpp"

namespace decodebench::worker {

class MemoryMeter {
 public:
  /// Starts before the harness takes its own buffers.
  explicit MemoryMeter(Device& device);

  /// What has been taken so far is the harness's, and counts against no variant.
  void mark_harness();
  /// What is resident now is weights, and is not working memory.
  void mark_loaded();
  /// Fills in both figures, and starts a new window for the working peak.
  void read(protocol::Usage& usage);

 private:
  /// In use, less code and mapped files.
  std::int64_t allocated();

  Device& device_;
  std::int64_t harness_;
  std::int64_t loaded_ = 0;
  std::int64_t peak_ = 0;
  bool window_open_ = false;
};

}  // namespace decodebench::worker
