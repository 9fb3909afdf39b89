#include "vae/cpu/tile_runner.hpp"

namespace vae::cpu {

void blit(const Blit& step, const float* from, float* to) {
  const auto row_of = [](const Blit::Corner& corner, std::int64_t channel, std::int64_t y) {
    return (channel * corner.plane.height + corner.top + y) * corner.plane.width + corner.left;
  };
  const std::int64_t height = std::ssize(step.rows);
  const std::size_t width = step.columns.size();
  const float* columns = step.columns.data();
#pragma omp parallel for schedule(static)
  for (std::int64_t line = 0; line < step.channels * height; ++line) {
    const float* source = from + row_of(step.from, line / height, line % height);
    float* target = to + row_of(step.to, line / height, line % height);
    const float row = step.rows[line % height];
    for (std::size_t x = 0; x < width; ++x) {
      const float weight = row * columns[x];
      switch (step.mode) {
        case Blit::Mode::copy: target[x] = weight * source[x]; break;
        case Blit::Mode::add: target[x] += weight * source[x]; break;
        case Blit::Mode::mix: target[x] += weight * (source[x] - target[x]); break;
      }
    }
  }
}

}  // namespace vae::cpu
