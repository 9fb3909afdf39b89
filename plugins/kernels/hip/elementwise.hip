// The memory-bound GPU kernels: activations, RMS norm, upsampling, conversion, copy and blend.
#include "kernels/hip/typed.hpp"

namespace kernels::hip {
namespace {

using namespace gpu;

__device__ float activated(Activation activation, float x) {
  switch (activation) {
    case Activation::relu: return x < 0 ? 0 : x;
    case Activation::silu: return x / (1 + expf(-x));
    case Activation::soft_clamp: return 3 * tanhf(x / 3);
    case Activation::to_signed: return 2 * x - 1;
    case Activation::clamp: return fabsf(x) > 1 ? copysignf(1, x) : x;
    case Activation::none: break;
  }
  return x;
}

/// A thread handles 8 adjacent values. The channel changes every `run` values, which is 1 in NHWC.
template <class T>
__global__ void pointwise_kernel(const T* from, Pointwise what, T* to, std::int64_t count,
                                 int channels, int run) {
  const std::int64_t first = global_thread_index() * 8;
  if (first >= count) return;
  const Eight<T> values = load_eight(from + first);
  const Eight<T> skip =
      what.skip != nullptr ? load_eight(static_cast<const T*>(what.skip) + first) : Eight<T>{};
  auto channel = static_cast<int>((run == 1 ? first : first / run) % channels);
  auto in_run = static_cast<int>(run == 1 ? 0 : first % run);
  Eight<T> results;
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    float value = widen(values.at[i]);
    if (what.scale != nullptr) value *= what.scale[channel];
    if (what.shift != nullptr) value += what.shift[channel];
    results.at[i] = narrow<T>(activated(what.activation, value + widen(skip.at[i])));
    if (++in_run == run) in_run = 0, channel = channel + 1 == channels ? 0 : channel + 1;
  }
  store_eight(to + first, results);
}

constexpr int rms_lanes = 4;

/// Four adjacent threads share a pixel, and each takes every fourth group of 8 channels.
template <class T>
__global__ void rms_kernel(const T* from, Norm norm, T* to, std::int64_t pixels, std::int64_t plane,
                           int channels) {
  const std::int64_t pixel = global_thread_index() / rms_lanes;
  // `plane` is 1 in NHWC. Threads past the end still take part in the shuffles.
  const std::int64_t base = pixel / plane * channels * plane + pixel % plane;
  const int first = pixel < pixels ? thread_index() % rms_lanes * 8 : channels;
  const auto load = [&](int channel) {
    if (plane == 1) return load_eight(from + base + channel);
    Eight<T> values;
#pragma unroll
    for (int i = 0; i < 8; ++i) values.at[i] = from[base + (channel + i) * plane];
    return values;
  };
  float squares = 0;
  for (int channel = first; channel < channels; channel += rms_lanes * 8) {
    const Eight<T> values = load(channel);
#pragma unroll
    for (int i = 0; i < 8; ++i) squares += widen(values.at[i]) * widen(values.at[i]);
  }
  for (int mask = 1; mask < rms_lanes; mask *= 2) squares += shuffle_xor(squares, mask);
  const float factor = sqrtf(static_cast<float>(channels)) /
                       fmaxf(sqrtf(squares + static_cast<float>(channels) * norm.epsilon), 1e-12F);
  for (int channel = first; channel < channels; channel += rms_lanes * 8) {
    Eight<T> values = load(channel);
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const float shift = norm.bias != nullptr ? norm.bias[channel + i] : 0;
      values.at[i] = narrow<T>(activated(
          norm.activation, widen(values.at[i]) * factor * norm.weight[channel + i] + shift));
      if (plane != 1) to[base + (channel + i) * plane] = values.at[i];
    }
    if (plane == 1) store_eight(to + base + channel, values);
  }
}

/// One block doubles one source row of `width` pixels, each of `depth` values.
template <class T>
__global__ void upsample_kernel(const T* from, T* to, int width, int depth) {
  const int length = width * depth;
  from += static_cast<std::int64_t>(blockIdx.x) * length;
  to += static_cast<std::int64_t>(blockIdx.x) * 4 * length;
  for (int i = thread_index(); i < 2 * length; i += block_threads) {
    to[i] = to[2 * length + i] = from[i / depth / 2 * depth + i % depth];
  }
}

struct DeviceTensor {
  void* data;
  Dtype dtype;
  int channels;
  bool channels_last;
};

/// A block moves 32 pixels of 32 channels through shared memory, so that both sides are coalesced.
__global__ void convert_kernel(DeviceTensor from, DeviceTensor to, std::int64_t pixels) {
  __shared__ float tile[32][33];  // [channel][pixel]
  const auto each = [&](const DeviceTensor& tensor, auto visit) {
    for (int i = thread_index(); i < 32 * 32; i += block_threads) {
      const int c = tensor.channels_last ? i % 32 : i / 32;
      const int p = tensor.channels_last ? i / 32 : i % 32;
      const int channel = static_cast<int>(blockIdx.y) * 32 + c;
      const std::int64_t pixel = static_cast<std::int64_t>(blockIdx.x) * 32 + p;
      visit(tile[c][p], channel < tensor.channels && pixel < pixels,
            blockIdx.z * pixels * tensor.channels + (tensor.channels_last
                                                         ? pixel * tensor.channels + channel
                                                         : channel * pixels + pixel));
    }
  };
  each(from, [&](float& cell, bool inside, std::int64_t index) {
    cell = inside ? read_any(from.data, from.dtype, index) : 0;
  });
  barrier();
  each(to, [&](const float& cell, bool inside, std::int64_t index) {
    if (inside) write_any(to.data, to.dtype, index, cell);
  });
}

struct alignas(16) Bytes16 {
  std::uint32_t words[4];
};

/// Each thread copies one T.
template <class T>
__global__ void copy_kernel(StridedCopy what, const char* from, char* to) {
  const std::size_t units = what.bytes / sizeof(T);
  const std::size_t offset = global_thread_index() % units * sizeof(T);
  const std::size_t row = global_thread_index() / units % what.rows.count;
  const std::size_t plane = global_thread_index() / units / what.rows.count;
  if (plane >= what.planes.count) return;
  *reinterpret_cast<T*>(to + plane * what.planes.to_pitch + row * what.rows.to_pitch + offset) =
      *reinterpret_cast<const T*>(from + plane * what.planes.from_pitch +
                                  row * what.rows.from_pitch + offset);
}

__global__ void blend_kernel(Blend step) {
  const Extent size = step.size.extent;
  const std::int64_t x = global_thread_index() % size.width;
  const std::int64_t y = global_thread_index() / size.width % size.height;
  const std::int64_t channel = global_thread_index() / size.width / size.height;
  if (channel >= step.size.channels) return;
  const float value = step.from[(channel * step.from_plane.height + y) * step.from_plane.width + x];
  float& target = step.to[(channel * step.to_plane.height + y) * step.to_plane.width + x];
  target += step.rows[y] * step.columns[x] * (step.interpolates ? value - target : value);
}

DeviceTensor device_tensor(const Tensor& tensor) {
  return {tensor.data, tensor.dtype, static_cast<int>(tensor.shape.channels), tensor.channels_last};
}

}  // namespace

void pointwise(const Tensor& from, const Pointwise& what, void* to, Stream stream) {
  const auto count = static_cast<std::int64_t>(from.shape.size());
  dispatch_type(from.dtype, [&]<class T>(T /*type*/) {
    launch(pointwise_kernel<T>, blocks_for(count / 8), stream, static_cast<const T*>(from.data),
           what, static_cast<T*>(to), count, static_cast<int>(from.shape.channels),
           static_cast<int>(from.channels_last ? 1 : from.shape.extent.area()));
  });
}

void rms_norm(const Tensor& from, const Norm& norm, void* to, Stream stream) {
  const std::int64_t area = from.shape.extent.area();
  const std::int64_t pixels = from.shape.images * area;
  dispatch_type(from.dtype, [&]<class T>(T /*type*/) {
    launch(rms_kernel<T>, blocks_for(pixels * rms_lanes), stream, static_cast<const T*>(from.data),
           norm, static_cast<T*>(to), pixels, from.channels_last ? 1 : area,
           static_cast<int>(from.shape.channels));
  });
}

void upsample(const Tensor& from, void* to, Stream stream) {
  const std::int64_t depth = from.channels_last ? from.shape.channels : 1;
  const auto lines = static_cast<unsigned>(from.shape.images * from.shape.channels / depth *
                                           from.shape.extent.height);
  dispatch_type(from.dtype, [&]<class T>(T /*type*/) {
    launch(upsample_kernel<T>, lines, stream, static_cast<const T*>(from.data), static_cast<T*>(to),
           static_cast<int>(from.shape.extent.width), static_cast<int>(depth));
  });
}

void convert(const Tensor& from, const Tensor& to, Stream stream) {
  const std::int64_t pixels = to.shape.extent.area();
  launch(convert_kernel,
         dim3(blocks_for(pixels, 32), blocks_for(to.shape.channels, 32), to.shape.images), stream,
         device_tensor(from), device_tensor(to), pixels);
}

void copy(const StridedCopy& what, const void* from, void* to, Stream stream) {
  const std::size_t alignment_bits = what.bytes | what.rows.from_pitch | what.rows.to_pitch |
                                     what.planes.from_pitch | what.planes.to_pitch |
                                     reinterpret_cast<std::uintptr_t>(from) |
                                     reinterpret_cast<std::uintptr_t>(to);
  const auto in_units = [&]<class T>(T /*type*/) {
    const std::size_t count = what.planes.count * what.rows.count * what.bytes / sizeof(T);
    launch(copy_kernel<T>, blocks_for(static_cast<std::int64_t>(count)), stream, what,
           static_cast<const char*>(from), static_cast<char*>(to));
  };
  if (alignment_bits % sizeof(Bytes16) == 0) return in_units(Bytes16{});
  if (alignment_bits % sizeof(std::uint32_t) == 0) return in_units(std::uint32_t{});
  alignment_bits % 2 == 0 ? in_units(std::uint16_t{}) : in_units(std::uint8_t{});
}

void blend(const Blend& what, Stream stream) {
  launch(blend_kernel, blocks_for(static_cast<std::int64_t>(what.size.size())), stream, what);
}

}  // namespace kernels::hip
