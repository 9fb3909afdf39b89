// Clocks and throttling, from whatever the driver offers at run time.
#pragma once

#include <decodebench/plugin.hpp>
#include <functional>
#include <string>

namespace gpu {

struct Telemetry {
  std::string driver;  ///< its version; empty if unknown
  /// Notes "clock_hz" and "throttled", or as much of them as is known.
  std::function<void(const decodebench::plugin::Host&)> observe = [](const auto&) {};
};

/// NVIDIA's management library, or else the files of AMD's kernel driver, which give only the
/// clock.
Telemetry find_telemetry(const std::string& pci_address);

}  // namespace gpu
