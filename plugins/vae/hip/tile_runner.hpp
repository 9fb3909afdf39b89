// Carries out a TileSchedule on a GPU.
#pragma once

#include <functional>
#include <span>

#include "hip/gpu.hpp"
#include "vae/spans.hpp"
#include "vae/tiling.hpp"

namespace vae::hip {

class TileRunner {
 public:
  using Decode = std::function<void(const float* latent, Extent extent, float* picture)>;

  /// Puts the blend masks on the device.
  TileRunner(TileSchedule schedule, gpu::Stream stream);

  [[nodiscard]] const TileSchedule& schedule() const { return schedule_; }
  /// Only queues the work. `buffers` are numbered as in the schedule.
  void run(std::span<float* const> buffers, Spans& spans, const Decode& decode) const;

 private:
  TileSchedule schedule_;
  gpu::Stream stream_;
  gpu::Memory masks_;  // each blit's rows and then its columns
};

}  // namespace vae::hip
