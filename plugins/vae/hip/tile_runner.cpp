#include "vae/hip/tile_runner.hpp"

#include "vae/hip/kernels.hpp"

namespace vae::hip {

TileRunner::TileRunner(TileSchedule schedule, gpu::Stream stream)
    : schedule_(std::move(schedule)), stream_(stream) {
  std::vector<float> masks;
  for (const TileSchedule::Step& step : schedule_.steps) {
    if (const auto* move = std::get_if<Blit>(&step)) {
      masks.insert(masks.end(), move->rows.begin(), move->rows.end());
      masks.insert(masks.end(), move->columns.begin(), move->columns.end());
    }
  }
  if (!masks.empty()) masks_ = gpu::upload(masks.data(), masks.size() * sizeof(float));
}

void TileRunner::run(std::span<float* const> buffers, Spans& spans, const Decode& decode) const {
  const auto address = [&](const Blit::Corner& corner) {
    return buffers[corner.buffer] + corner.top * corner.plane.width + corner.left;
  };
  const auto* mask = static_cast<const float*>(masks_.get());
  for (const TileSchedule::Step& step : schedule_.steps) {
    if (const auto* tile = std::get_if<DecodeTile>(&step)) {
      decode(buffers[tile->from], tile->latent, buffers[tile->to]);
    } else if (const auto* move = std::get_if<Blit>(&step)) {
      const Extent size{std::ssize(move->rows), std::ssize(move->columns)};
      spans.time("blend", [&] {
        blit({address(move->from),
              move->from.plane,
              address(move->to),
              move->to.plane,
              {move->channels, size},
              mask,
              mask + size.height,
              move->mode != Blit::Mode::copy,
              move->mode == Blit::Mode::mix},
             stream_);
      });
      mask += size.height + size.width;
    } else {
      gpu::fill_zeros(buffers[picture_buffer], std::get<ClearPicture>(step).values * sizeof(float),
                      stream_);
    }
  }
}

}  // namespace vae::hip
