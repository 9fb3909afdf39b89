// Group norm on the CPU. Each slab of a View is contiguous, and its channels repeat every `block`
// values. So one loop serves every layout: it walks a slab in pieces that fit the L1 cache, and
// reads per-channel constants from a pattern that repeats every `period` values.
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/cpu/fp32_buffer.hpp"

namespace kernels::cpu {
namespace {

struct Geometry {
  explicit Geometry(const View& view)
      : channels(static_cast<std::size_t>(view.shape.channels)),
        block(static_cast<std::size_t>(view.block)),
        slabs(channels / block),
        slab_values(block * static_cast<std::size_t>(view.shape.extent.area())),
        period(std::lcm(block, simd::max_lanes)),
        piece(period *
              std::min(std::max<std::size_t>(4096 / period, 32), Fp32Buffer::capacity / period)),
        pieces((slab_values + piece - 1) / piece),
        threads(static_cast<std::size_t>(omp_get_max_threads())) {}

  /// Calls work(slab, offset in the tensor, count) for every piece, in parallel.
  template <class Work>
  void for_each_piece(const Work& work) const {
#pragma omp parallel for schedule(static)
    for (std::size_t index = 0; index < slabs * pieces; ++index) {
      const std::size_t start = index % pieces * piece;
      work(index / pieces, index / pieces * slab_values + start,
           std::min(piece, slab_values - start));
    }
  }

  void fill_pattern(float* pattern, std::size_t channel, float value) const {
    for (std::size_t phase = channel % block; phase < period; phase += block) {
      pattern[channel / block * period + phase] = value;
    }
  }

  /// The scratch holds the statistics, then `doubles()` doubles, and then `floats()` floats.
  [[nodiscard]] std::size_t doubles() const { return threads * 2 * channels; }
  [[nodiscard]] std::size_t floats() const { return (slabs + threads) * 2 * period; }
  [[nodiscard]] double* doubles_in(void* scratch) const {
    return static_cast<double*>(scratch) + channels;
  }
  [[nodiscard]] float* floats_in(void* scratch) const {
    return reinterpret_cast<float*>(doubles_in(scratch) + doubles());
  }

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
  return (geometry.channels + geometry.doubles()) * sizeof(double) +
         geometry.floats() * sizeof(float);
}

void group_statistics(const Norm& norm, const View& from, void* scratch) {
  const Geometry g(from);
  auto* const statistics = static_cast<float*>(scratch);
  double* const totals = g.doubles_in(scratch);        // [thread][channel][2]
  float* const pivots = g.floats_in(scratch);          // [slab][period]
  float* const partial = pivots + g.slabs * g.period;  // [thread][2][period]

  // Each channel's sums are taken relative to a pivot, one of its own values, so that a large mean
  // costs no precision. The pivot is the middle pixel, which is more typical than a corner.
  const Extent extent = from.shape.extent;
  const std::int64_t middle = extent.height / 2 * extent.width + extent.width / 2;
  for (std::size_t c = 0; c < g.channels; ++c) {
    simd::widen(from.address(from.index(static_cast<std::int64_t>(c), middle)), from.dtype, 1,
                &statistics[c]);
    g.fill_pattern(pivots, c, statistics[c]);
  }
  std::fill_n(totals, g.doubles(), 0.0);
  g.for_each_piece([&](std::size_t slab, std::size_t offset, std::size_t count) {
    const auto thread = static_cast<std::size_t>(omp_get_thread_num());
    float* const sums = partial + thread * 2 * g.period;
    Fp32Buffer buffer;
    simd::moments(buffer.read(from, offset, count), count, g.period, pivots + slab * g.period, sums,
                  sums + g.period);
    double* const thread_totals = totals + 2 * (thread * g.channels + slab * g.block);
    for (std::size_t start = 0; start < g.period; start += g.block) {
      for (std::size_t c = 0; c < g.block; ++c) {
        thread_totals[2 * c] += sums[start + c];
        thread_totals[2 * c + 1] += sums[g.period + start + c];
      }
    }
  });

  const auto pixels = static_cast<double>(extent.area());
  for (std::size_t c = 0; c < g.channels; ++c) {
    double* const total = totals + 2 * c;
    for (std::size_t thread = 1; thread < g.threads; ++thread) {
      total[0] += total[2 * thread * g.channels];
      total[1] += total[2 * thread * g.channels + 1];
    }
    const double pivot = statistics[c];
    total[1] += pivot * (2 * total[0] + pixels * pivot);
    total[0] += pixels * pivot;
  }
  statistics_from_moments(norm, totals, extent.area(), statistics);
}

void statistics_from_moments(const Norm& norm, const double* moments, std::int64_t pixels,
                             float* statistics) {
  const std::int64_t width = norm.channels / norm.groups;
  for (std::int64_t first = 0; first < norm.channels; first += width) {
    double sum = 0;
    double squares = 0;
    for (std::int64_t c = first; c < first + width; ++c) {
      sum += moments[2 * c];
      squares += moments[2 * c + 1];
    }
    const auto count = static_cast<double>(pixels * width);
    const double mean = sum / count;
    const double deviation = std::sqrt(std::max(squares / count - mean * mean, 0.0) + norm.epsilon);
    for (std::int64_t c = first; c < first + width; ++c) {
      statistics[c] = static_cast<float>(norm.weight[c] / deviation);
      statistics[norm.channels + c] = static_cast<float>(norm.bias[c] - mean * statistics[c]);
    }
  }
}

void apply_statistics(const Norm& norm, const View& from, const float* statistics, void* to,
                      void* scratch) {
  const Geometry g(from);
  float* const scale = g.floats_in(scratch);  // Scales and shifts are both [slab][period].
  float* const shift = scale + g.slabs * g.period;
  for (std::size_t c = 0; c < g.channels; ++c) {
    g.fill_pattern(scale, c, statistics[c]);
    g.fill_pattern(shift, c, statistics[g.channels + c]);
  }
  g.for_each_piece([&](std::size_t slab, std::size_t offset, std::size_t count) {
    Fp32Buffer buffer;
    const float* values = buffer.read(from, offset, count);
    buffer.write(from.with_data(to), offset, count, [&](float* target) {
      simd::scale_and_activate(values, target, count, g.period, scale + slab * g.period,
                               shift + slab * g.period, norm.activation);
    });
  });
}

}  // namespace kernels::cpu
