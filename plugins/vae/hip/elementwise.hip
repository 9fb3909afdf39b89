// The kernels that memory bounds.
#include "vae/hip/typed.hpp"

namespace vae::hip {
namespace {

using namespace gpu;

__device__ float activated(Activation activation, float x) {
  switch (activation) {
    case Activation::relu: return x < 0 ? 0 : x;
    case Activation::silu: return x / (1 + expf(-x));
    case Activation::soft_clamp: return 3 * tanhf(x / 3);
    case Activation::to_signed: return 2 * x - 1;
    default: return x;
  }
}

/// Eight neighbouring values for each thread. A channel lasts for `run` values: 1 in NHWC.
template <class T>
__global__ void pointwise_kernel(const T* from, Pointwise what, T* to, std::int64_t count,
                                 int channels, int run) {
  const std::int64_t first = global_number() * 8;
  if (first >= count) return;
  const Eight<T> values = load_eight(from + first);
  const Eight<T> skip =
      what.skip != nullptr ? load_eight(static_cast<const T*>(what.skip) + first) : Eight<T>{};
  auto channel = static_cast<int>(run == 1 ? first % channels : first / run);
  auto place = static_cast<int>(run == 1 ? 0 : first % run);
  Eight<T> results;
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    float value = widen(values.at[i]);
    if (what.scale != nullptr) value *= what.scale[channel];
    if (what.shift != nullptr) value += what.shift[channel];
    results.at[i] = narrow<T>(activated(what.activation, value + widen(skip.at[i])));
    if (++place == run) place = 0, ++channel;
  }
  store_eight(to + first, results);
}

/// One block for each source line of `width` pixels, each `depth` values deep.
template <class T>
__global__ void upsample_kernel(const T* from, T* to, int width, int depth) {
  const int length = width * depth;
  from += static_cast<std::int64_t>(blockIdx.x) * length;
  to += static_cast<std::int64_t>(blockIdx.x) * 4 * length;
  for (int i = thread_number(); i < 2 * length; i += block_threads) {
    to[i] = to[2 * length + i] = from[i / depth / 2 * depth + i % depth];
  }
}

struct Side {
  void* data;
  Dtype dtype;
  int channels;
  bool channels_last;
};

/// A block moves 32 pixels of 32 channels through shared memory, so that both sides are coalesced.
__global__ void convert_kernel(Side from, Side to, std::int64_t pixels) {
  __shared__ float tile[32][33];  // [channel][pixel]
  const auto each = [&](const Side& side, auto visit) {
    for (int i = thread_number(); i < 32 * 32; i += block_threads) {
      const int c = side.channels_last ? i % 32 : i / 32;
      const int p = side.channels_last ? i / 32 : i % 32;
      const int channel = static_cast<int>(blockIdx.y) * 32 + c;
      const std::int64_t pixel = static_cast<std::int64_t>(blockIdx.x) * 32 + p;
      visit(tile[c][p], channel < side.channels && pixel < pixels,
            side.channels_last ? pixel * side.channels + channel : channel * pixels + pixel);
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

__global__ void blit_kernel(DeviceBlit step) {
  const Extent size = step.size.extent;
  const std::int64_t x = global_number() % size.width;
  const std::int64_t y = global_number() / size.width % size.height;
  const std::int64_t channel = global_number() / size.width / size.height;
  if (channel >= step.size.channels) return;
  const float weight = step.rows[y] * step.columns[x];
  const float value = step.from[(channel * step.from_plane.height + y) * step.from_plane.width + x];
  float& target = step.to[(channel * step.to_plane.height + y) * step.to_plane.width + x];
  const float before = step.keeps ? target : 0;
  target = before + weight * (step.mixes ? value - before : value);
}

Side side_of(const Tensor& tensor) {
  return {tensor.data, tensor.dtype, static_cast<int>(tensor.shape.channels), tensor.channels_last};
}

}  // namespace

void pointwise(const Tensor& from, const Pointwise& what, void* to, Stream stream) {
  const auto count = static_cast<std::int64_t>(from.shape.size());
  with_type(from.dtype, [&]<class T>(T /*type*/) {
    launch(pointwise_kernel<T>, blocks_for(count / 8), stream, static_cast<const T*>(from.data),
           what, static_cast<T*>(to), count, static_cast<int>(from.shape.channels),
           static_cast<int>(from.channels_last ? 1 : from.shape.extent.area()));
  });
}

void upsample(const Tensor& from, void* to, Stream stream) {
  const std::int64_t depth = from.channels_last ? from.shape.channels : 1;
  const auto lines = static_cast<unsigned>(from.shape.channels / depth * from.shape.extent.height);
  with_type(from.dtype, [&]<class T>(T /*type*/) {
    launch(upsample_kernel<T>, lines, stream, static_cast<const T*>(from.data), static_cast<T*>(to),
           static_cast<int>(from.shape.extent.width), static_cast<int>(depth));
  });
}

void convert(const Tensor& from, const Tensor& to, Stream stream) {
  const std::int64_t pixels = to.shape.extent.area();
  launch(convert_kernel, dim3(blocks_for(pixels, 32), blocks_for(to.shape.channels, 32)), stream,
         side_of(from), side_of(to), pixels);
}

void blit(const DeviceBlit& step, Stream stream) {
  launch(blit_kernel, blocks_for(static_cast<std::int64_t>(step.size.size())), stream, step);
}

}  // namespace vae::hip
