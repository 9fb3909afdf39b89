// Carries out a TileSchedule in host memory.
#pragma once

#include <algorithm>
#include <span>

#include "vae/spans.hpp"
#include "vae/tiling.hpp"

namespace vae::cpu {

void blit(const Blit& step, const float* from, float* to);

/// `buffers` are numbered as in the schedule. `decode` takes a tile's latent, extent and picture.
template <class Decode>
void run_schedule(const TileSchedule& schedule, std::span<float* const> buffers, Spans& spans,
                  const Decode& decode) {
  for (const TileSchedule::Step& step : schedule.steps) {
    if (const auto* tile = std::get_if<DecodeTile>(&step)) {
      decode(buffers[tile->from], tile->latent, buffers[tile->to]);
    } else if (const auto* move = std::get_if<Blit>(&step)) {
      spans.time("blend",
                 [&] { blit(*move, buffers[move->from.buffer], buffers[move->to.buffer]); });
    } else {
      spans.time("blend", [&] {
        std::fill_n(buffers[picture_buffer], std::get<ClearPicture>(step).values, 0.0F);
      });
    }
  }
}

}  // namespace vae::cpu
