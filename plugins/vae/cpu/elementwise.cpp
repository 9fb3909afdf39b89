#include <algorithm>
#include <array>

#include "vae/cpu/kernels.hpp"
#include "vae/cpu/simd.hpp"

namespace vae::cpu {

void activate(const View& from, float* to, Activation activation) {
  constexpr std::size_t chunk = 4096;
  std::array<float, simd::widest> ones{};
  ones.fill(1);
  const std::array<float, simd::widest> zeros{};
  const std::size_t count = from.shape.size();
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < count; i += chunk) {
    simd::scale_and_activate(from.data + i, to + i, std::min(chunk, count - i), simd::widest,
                             ones.data(), zeros.data(), activation);
  }
}

void add(const View& from, const float* other, float* to) {
  const float* first = from.data;
#pragma omp parallel for simd schedule(static)
  for (std::size_t i = 0; i < from.shape.size(); ++i) to[i] = first[i] + other[i];
}

void interleave(const View& from, float* to, std::int64_t row, std::int64_t column) {
  const std::int64_t width = from.shape.extent.width;
  const std::int64_t block = from.block;
#pragma omp parallel for schedule(static)
  for (std::int64_t line = 0; line < from.slabs() * from.shape.extent.height; ++line) {
    const float* source = from.data + line * width * block;
    float* target = to + ((2 * line + row) * 2 * width + column) * block;
    for (std::int64_t x = 0; x < width; ++x) {
#pragma omp simd
      for (std::int64_t i = 0; i < block; ++i) target[2 * x * block + i] = source[x * block + i];
    }
  }
}

}  // namespace vae::cpu
