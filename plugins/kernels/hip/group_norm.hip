// A group norm's statistics on a GPU. One block for each group would leave most of the GPU idle, so
// the reduction is split. Many blocks each sum a part of the image, a second kernel turns the sums
// into a scale and a shift for each channel, and the pointwise kernel applies those with the
// activation. There are no atomics, so the result is deterministic.
//
// Sums are taken relative to a pivot, one of the group's own values, so that a large mean costs no
// precision. The sums that a convolution gathers have no pivot, because they come from 16-bit
// tensors, whose rounding loses more.
#include <algorithm>

#include "kernels/hip/typed.hpp"

namespace kernels::hip {
namespace {

using namespace gpu;

constexpr std::int64_t max_splits = 512;

struct Geometry {
  std::int64_t pixels;
  std::int64_t middle;  // The pixel that supplies the pivots.
  int channels;
  int groups;
  int width;  // The channels in a group.
  int splits;
  bool channels_last;
};

template <class T>
__device__ float pivot_of(const T* from, const Geometry& g, int group) {
  const int channel = group * g.width;
  return widen(
      from[g.channels_last ? g.middle * g.channels + channel : channel * g.pixels + g.middle]);
}

/// Sums NHWC data. A block takes every `splits`-th band of pixels, and a thread takes 8 channels.
template <class T>
__global__ void interleaved_moments_kernel(const T* from, Geometry g, Moments* parts) {
  __shared__ Moments shared[block_threads * 8];  // [pixel of the band][channel]
  const int band = block_threads * 8 / g.channels;
  const int row = thread_index() * 8 / g.channels;
  const int first = thread_index() * 8 % g.channels;
  float pivots[8];
  Moments local[8] = {};
#pragma unroll
  for (int i = 0; i < 8; ++i) pivots[i] = pivot_of(from, g, (first + i) / g.width);
  for (std::int64_t pixel = static_cast<int>(blockIdx.x) * band + row;
       row < band && pixel < g.pixels; pixel += std::int64_t{g.splits} * band) {
    const Eight<T> values = load_eight(from + pixel * g.channels + first);
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const float centred = widen(values.at[i]) - pivots[i];
      local[i].sum += centred;
      local[i].squares += centred * centred;
    }
  }
#pragma unroll
  for (int i = 0; i < 8; ++i) shared[thread_index() * 8 + i] = local[i];
  barrier();
  for (int group = thread_index(); group < g.groups; group += block_threads) {
    Moments total{};
    for (int i = 0; i < band * g.width; ++i) {
      const Moments part = shared[i / g.width * g.channels + group * g.width + i % g.width];
      total = {total.sum + part.sum, total.squares + part.squares};
    }
    parts[group * g.splits + static_cast<int>(blockIdx.x)] = total;
  }
}

/// Sums NCHW data, where a group is contiguous. The grid is splits by groups.
template <class T>
__global__ void planar_moments_kernel(const T* from, Geometry g, Moments* parts) {
  const auto group = static_cast<int>(blockIdx.y);
  const float pivot = pivot_of(from, g, group);
  const std::int64_t count = g.width * g.pixels;
  Moments local{};
  for (std::int64_t i = global_thread_index(); i < count;
       i += std::int64_t{g.splits} * block_threads) {
    const float centred = widen(from[group * count + i]) - pivot;
    local = {local.sum + centred, local.squares + centred * centred};
  }
  const Moments total{block_sum(local.sum), block_sum(local.squares)};
  if (thread_index() == 0) parts[group * g.splits + static_cast<int>(blockIdx.x)] = total;
}

/// One block turns one group's sums into scales and shifts. If `from` is null, there is no pivot.
template <class T>
__global__ void coefficients_kernel(const T* from, Geometry g, const Moments* parts, Norm norm,
                                    float* scale, float* shift) {
  const auto group = static_cast<int>(blockIdx.x);
  Moments local{};
#pragma unroll 8
  for (int split = thread_index(); split < g.splits; split += block_threads) {
    const Moments part = parts[group * g.splits + split];
    local = {local.sum + part.sum, local.squares + part.squares};
  }
  const auto count = static_cast<float>(g.width * g.pixels);
  const float offset = block_sum(local.sum) / count;
  const float variance = block_sum(local.squares) / count - offset * offset;
  const float deviation = sqrtf((variance < 0 ? 0 : variance) + norm.epsilon);
  const float mean = (from != nullptr ? pivot_of(from, g, group) : 0) + offset;
  for (int c = group * g.width + thread_index(); c < (group + 1) * g.width; c += block_threads) {
    scale[c] = norm.weight[c] / deviation;
    shift[c] = norm.bias[c] - mean * scale[c];
  }
}

}  // namespace

std::size_t group_norm_scratch_bytes(std::int64_t channels, std::int64_t groups) {
  return 2 * channels * sizeof(float) + groups * max_splits * sizeof(Moments);
}

void group_statistics(const Tensor& from, const Norm& norm, void* scratch, Stream stream) {
  const Extent extent = from.shape.extent;
  // Give each thread at least 64 values, if the tensor has that many.
  const auto values =
      static_cast<std::int64_t>(from.shape.size()) / (from.channels_last ? 1 : norm.groups);
  const Geometry g{.pixels = extent.area(),
                   .middle = extent.height / 2 * extent.width + extent.width / 2,
                   .channels = static_cast<int>(from.shape.channels),
                   .groups = static_cast<int>(norm.groups),
                   .width = static_cast<int>(from.shape.channels / norm.groups),
                   .splits = static_cast<int>(
                       std::clamp<std::int64_t>(values / 64 / block_threads, 1, max_splits)),
                   .channels_last = from.channels_last};
  auto* const scale = static_cast<float*>(scratch);
  float* const shift = scale + g.channels;
  auto* const parts = reinterpret_cast<Moments*>(shift + g.channels);
  dispatch_type(from.dtype, [&]<class T>(T /*type*/) {
    const T* const source = static_cast<const T*>(from.data);
    if (from.channels_last) {
      launch(interleaved_moments_kernel<T>, g.splits, stream, source, g, parts);
    } else {
      launch(planar_moments_kernel<T>, dim3(g.splits, g.groups), stream, source, g, parts);
    }
    launch(coefficients_kernel<T>, g.groups, stream, source, g, parts, norm, scale, shift);
  });
}

void group_statistics(Shape shape, const Moments* moments, std::int64_t parts, const Norm& norm,
                      void* scratch, Stream stream) {
  const std::int64_t width = shape.channels / norm.groups;
  const Geometry g{.pixels = shape.extent.area(),
                   .width = static_cast<int>(width),
                   .splits = static_cast<int>(width * parts)};
  auto* const scale = static_cast<float*>(scratch);
  launch(coefficients_kernel<float>, norm.groups, stream, nullptr, g, moments, norm, scale,
         scale + shape.channels);
}

}  // namespace kernels::hip
