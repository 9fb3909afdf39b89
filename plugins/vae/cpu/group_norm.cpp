// Each slab of a View is contiguous, and its channels recur every `block` values. So one loop
// serves every layout: it walks a slab in pieces that fit the L1 cache, against a repeating
// pattern.
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "vae/cpu/kernels.hpp"
#include "vae/cpu/simd.hpp"

namespace vae::cpu {
namespace {

struct Geometry {
  explicit Geometry(const View& view)
      : channels(static_cast<std::size_t>(view.shape.channels)),
        block(static_cast<std::size_t>(view.block)),
        slabs(channels / block),
        slab_values(block * static_cast<std::size_t>(view.shape.extent.area())),
        period(std::lcm(block, simd::widest)),
        piece(period * std::max<std::size_t>(4096 / period, 32)),
        pieces((slab_values + piece - 1) / piece),
        threads(static_cast<std::size_t>(omp_get_max_threads())) {}

  /// Calls work(slab, offset in the tensor, count) for every piece, on every thread.
  template <class Work>
  void for_each_piece(const Work& work) const {
#pragma omp parallel for schedule(static)
    for (std::size_t index = 0; index < slabs * pieces; ++index) {
      const std::size_t start = index % pieces * piece;
      work(index / pieces, index / pieces * slab_values + start,
           std::min(piece, slab_values - start));
    }
  }

  [[nodiscard]] std::size_t doubles() const { return threads * 2 * channels; }
  [[nodiscard]] std::size_t floats() const { return (slabs + threads) * 2 * period; }

  std::size_t channels;
  std::size_t block;
  std::size_t slabs;
  std::size_t slab_values;
  std::size_t period;
  std::size_t piece;
  std::size_t pieces;
  std::size_t threads;
};

}  // namespace

std::size_t group_norm_scratch_bytes(const View& from) {
  const Geometry geometry(from);
  return geometry.doubles() * sizeof(double) + geometry.floats() * sizeof(float);
}

void group_norm(const Layer& layer, const View& from, float* to, void* scratch) {
  const Geometry g(from);
  auto* const totals = static_cast<double*>(scratch);                  // [thread][channel][2]
  auto* const scale = reinterpret_cast<float*>(totals + g.doubles());  // [slab][period]
  float* const shift = scale + g.slabs * g.period;
  float* const partial = shift + g.slabs * g.period;  // [thread][2][period]
  const auto fill_pattern = [&](float* pattern, std::size_t channel, float value) {
    for (std::size_t place = channel % g.block; place < g.period; place += g.block) {
      pattern[channel / g.block * g.period + place] = value;
    }
  };

  // Sums are taken about a value of the channel itself, so that a large mean costs no precision.
  // The middle pixel is more typical than a corner.
  const Extent extent = from.shape.extent;
  const auto pivot_of = [&](std::size_t channel) {
    return from.at(static_cast<std::int64_t>(channel),
                   extent.height / 2 * extent.width + extent.width / 2);
  };
  for (std::size_t c = 0; c < g.channels; ++c) fill_pattern(shift, c, pivot_of(c));
  std::fill_n(totals, g.doubles(), 0.0);
  g.for_each_piece([&](std::size_t slab, std::size_t offset, std::size_t count) {
    const auto thread = static_cast<std::size_t>(omp_get_thread_num());
    float* const sums = partial + thread * 2 * g.period;
    simd::moments(from.data + offset, count, g.period, shift + slab * g.period, sums,
                  sums + g.period);
    double* const own = totals + 2 * (thread * g.channels + slab * g.block);
    for (std::size_t start = 0; start < g.period; start += g.block) {
      for (std::size_t c = 0; c < g.block; ++c) {
        own[2 * c] += sums[start + c];
        own[2 * c + 1] += sums[g.period + start + c];
      }
    }
  });

  const std::size_t width = g.channels / static_cast<std::size_t>(layer.groups);
  const auto pixels = static_cast<double>(extent.area());
  for (std::size_t first = 0; first < g.channels; first += width) {
    double sum = 0;
    double squares = 0;
    for (std::size_t c = first; c < first + width; ++c) {
      const double pivot = pivot_of(c);
      sum += pixels * pivot;
      squares += pixels * pivot * pivot;
      for (std::size_t thread = 0; thread < g.threads; ++thread) {
        const double* own = totals + 2 * (thread * g.channels + c);
        sum += own[0];
        squares += own[1] + 2 * pivot * own[0];
      }
    }
    const double count = pixels * static_cast<double>(width);
    const double mean = sum / count;
    const double deviation =
        std::sqrt(std::max(squares / count - mean * mean, 0.0) + layer.epsilon);
    for (std::size_t c = first; c < first + width; ++c) {
      const auto factor = static_cast<float>(layer.weight[c] / deviation);
      fill_pattern(scale, c, factor);
      fill_pattern(shift, c, static_cast<float>(layer.bias[c] - mean * factor));
    }
  }

  g.for_each_piece([&](std::size_t slab, std::size_t offset, std::size_t count) {
    simd::scale_and_activate(from.data + offset, to + offset, count, g.period,
                             scale + slab * g.period, shift + slab * g.period, layer.activation);
  });
}

}  // namespace vae::cpu
