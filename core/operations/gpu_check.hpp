// Whether the decoders are right on this machine's GPUs, and how fast, for a bug report.
#pragma once

#include "core/check/findings.hpp"
#include "core/operations/doctor.hpp"
#include "core/operations/run.hpp"

namespace decodebench::operations {

struct GpuCheckRequest {
  campaign::LoadOptions options;     ///< the assignments and filters are for the race
  std::vector<std::string> devices;  ///< if empty, hip and vulkan, where they are real GPUs
  Seconds time{};                    ///< for all of them together
};

struct GpuStep {
  std::string name;
  check::CheckResult outcome =
      check::CheckResult::warning;  ///< a warning means that it did not finish
  std::string detail;
  std::optional<double> error = {};  ///< relative L2, of a known answer
  double tolerance = 0;
};

struct CheckedGpu {
  DeviceState state;
  std::vector<GpuStep> steps;
  std::optional<analysis::Summary> race = {};
};

struct GpuCheck {
  [[nodiscard]] std::size_t count(check::CheckResult outcome) const;

  std::string began;
  Machine machine;
  std::vector<CheckedGpu> gpus;
  Seconds length{};
  bool ended = false;
};

/// Calls `save` before each step, since a faulty GPU can take the machine down. An interrupt ends
/// it early, with what it has found.
GpuCheck check_gpus(const GpuCheckRequest& request, Progress& progress,
                    const std::function<void(const GpuCheck&)>& save);

}  // namespace decodebench::operations
