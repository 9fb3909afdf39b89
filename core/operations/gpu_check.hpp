// Checks that the decoders are correct on this machine's GPUs and times them, for a bug report.
#pragma once

#include "core/check/findings.hpp"
#include "core/operations/doctor.hpp"
#include "core/operations/run.hpp"

namespace decodebench::operations {

struct GpuCheckRequest {
  campaign::LoadOptions options;     ///< its assignments and filters apply to the race
  std::vector<std::string> devices;  ///< empty means hip and vulkan, if they are real GPUs
  Seconds time{};                    ///< the time limit for all the devices together
};

struct GpuStep {
  std::string name;
  check::CheckResult outcome =
      check::CheckResult::warning;  ///< a warning means that it did not finish
  std::string detail;
  std::optional<double> error = {};  ///< the relative L2 error against a known answer
  double tolerance = 0;
};

struct CheckedGpu {
  DeviceState state;
  std::vector<GpuStep> steps;
  std::optional<analysis::Summary> race = {};
  /// Only the first device that passes, which is the one that `auto` takes, has this race.
  std::optional<analysis::Summary> race_against_pytorch = {};
};

/// The times that a GPU's owner can post: ours, and PyTorch's if it could be timed.
struct GpuScore {
  const CheckedGpu* gpu;
  const analysis::CaseSummary* item;
  const analysis::ResultSummary* ours;
  const analysis::ResultSummary* pytorch;  ///< null if it has no time
};

struct GpuCheck {
  [[nodiscard]] std::size_t count(check::CheckResult outcome) const;
  /// Returns nullopt unless our decoder was right and timed on some device.
  [[nodiscard]] std::optional<GpuScore> score() const;

  std::string began;
  Machine machine;
  std::vector<CheckedGpu> gpus;
  Seconds length{};
  bool ended = false;  ///< false if it was interrupted or is still running
};

/// Runs the checks. Calls `save` before each step, since a faulty GPU can take the machine down.
/// After an interrupt, it returns what it has found so far.
GpuCheck check_gpus(const GpuCheckRequest& request, Progress& progress,
                    const std::function<void(const GpuCheck&)>& save);

}  // namespace decodebench::operations
