// The kernels of the reference's layers. reference_layers.hpp has the contract.
#include <algorithm>

#include "kernels/hip/kernel.hpp"
#include "vae/hip/reference_layers.hpp"

namespace vae::hip {
namespace {

using gpu::barrier;
using gpu::block_threads;
using gpu::global_thread_index;
using gpu::thread_index;

struct Sizes {
  std::int64_t pixels;  // The input's pixels, height and width.
  int height;
  int width;
  int inputs;
  int outputs;
};

constexpr int conv_outputs = 8;

/// A thread computes 8 output channels of one pixel.
__global__ void conv_kernel(ReferenceOperands at, Sizes s, int kernel) {
  const std::int64_t pixel = global_thread_index();
  if (pixel >= s.pixels) return;
  const int first = static_cast<int>(blockIdx.y) * conv_outputs;
  const int taps = kernel * kernel;
  float sums[conv_outputs] = {};
  for (int tap = 0; tap < taps; ++tap) {
    const std::int64_t y = pixel / s.width + tap / kernel - kernel / 2;
    const std::int64_t x = pixel % s.width + tap % kernel - kernel / 2;
    if (y < 0 || y >= s.height || x < 0 || x >= s.width) continue;
    for (int c = 0; c < s.inputs; ++c) {
      const float value = at.input[c * s.pixels + y * s.width + x];
#pragma unroll
      for (int i = 0; i < conv_outputs; ++i) {
        if (first + i < s.outputs)
          sums[i] += value * at.weight[((first + i) * s.inputs + c) * taps + tap];
      }
    }
  }
#pragma unroll
  for (int i = 0; i < conv_outputs; ++i) {
    if (first + i >= s.outputs) continue;
    at.output[(first + i) * s.pixels + pixel] =
        sums[i] + (at.bias != nullptr ? at.bias[first + i] : 0);
  }
}

/// Returns the sum, or else the maximum, of one value from each thread of the block.
__device__ double block_reduce(double value, bool largest = false) {
  __shared__ double all[block_threads];
  barrier();
  all[thread_index()] = value;
  barrier();
  double result = all[0];
  for (int i = 1; i < block_threads; ++i) result = largest ? fmax(result, all[i]) : result + all[i];
  return result;
}

/// Each block normalises one group.
__global__ void norm_kernel(ReferenceOperands at, Sizes s, int groups, float epsilon) {
  const std::int64_t count = s.inputs / groups * s.pixels;
  const std::int64_t first = static_cast<std::int64_t>(blockIdx.x) * count + thread_index();
  const std::int64_t end = static_cast<std::int64_t>(blockIdx.x + 1) * count;
  double sum = 0;
  for (std::int64_t i = first; i < end; i += block_threads) sum += at.input[i];
  const double mean = block_reduce(sum) / static_cast<double>(count);
  double squares = 0;
  for (std::int64_t i = first; i < end; i += block_threads)
    squares += (at.input[i] - mean) * (at.input[i] - mean);
  const double deviation = sqrt(block_reduce(squares) / static_cast<double>(count) + epsilon);
  for (std::int64_t i = first; i < end; i += block_threads) {
    const auto normal = static_cast<float>((at.input[i] - mean) / deviation);
    at.output[i] = normal * at.weight[i / s.pixels] + at.bias[i / s.pixels];
  }
}

/// Each thread normalises one pixel.
__global__ void rms_kernel(ReferenceOperands at, Sizes s, double epsilon) {
  const std::int64_t pixel = global_thread_index();
  if (pixel >= s.pixels) return;
  double squares = s.inputs * epsilon;
  for (int c = 0; c < s.inputs; ++c) {
    const double value = at.input[c * s.pixels + pixel];
    squares += value * value;
  }
  const double factor = sqrt(static_cast<double>(s.inputs)) / fmax(sqrt(squares), 1e-12);
  for (int c = 0; c < s.inputs; ++c) {
    at.output[c * s.pixels + pixel] =
        static_cast<float>(at.input[c * s.pixels + pixel] * factor) * at.weight[c] +
        (at.bias != nullptr ? at.bias[c] : 0);
  }
}

/// Each block handles one query, counted from `first`, and has a row of `scores` to itself.
__global__ void attention_kernel(ReferenceOperands at, Sizes s, std::int64_t first, float* scores) {
  const std::int64_t query = first + static_cast<std::int64_t>(blockIdx.x);
  const float* keys = at.input + s.outputs * s.pixels;
  const float* values = keys + s.outputs * s.pixels;
  scores += static_cast<std::int64_t>(blockIdx.x) * s.pixels;
  float highest = -3e38F;
  for (std::int64_t key = thread_index(); key < s.pixels; key += block_threads) {
    float dot = 0;
    for (int c = 0; c < s.outputs; ++c)
      dot += at.input[c * s.pixels + query] * keys[c * s.pixels + key];
    scores[key] = dot / sqrtf(static_cast<float>(s.outputs));
    highest = fmaxf(highest, scores[key]);
  }
  highest = static_cast<float>(block_reduce(highest, true));
  double sum = 0;
  for (std::int64_t key = thread_index(); key < s.pixels; key += block_threads) {
    sum += scores[key] = expf(scores[key] - highest);
  }
  const double total = block_reduce(sum);
  for (int c = thread_index(); c < s.outputs; c += block_threads) {
    float mixed = 0;
    for (std::int64_t key = 0; key < s.pixels; ++key)
      mixed += scores[key] * values[c * s.pixels + key];
    at.output[c * s.pixels + query] = static_cast<float>(mixed / total);
  }
}

/// Runs an activation, a sum, or an upsample by `factor`, with one thread for each output. The
/// channels go along the grid's y axis, since AMD allows fewer than 2^32 threads along x.
__global__ void simple_kernel(ReferenceOperands at, Sizes s, int factor, Activation activation) {
  const std::int64_t plane = s.pixels * factor * factor;
  if (global_thread_index() >= plane) return;
  const std::int64_t i = blockIdx.y * plane + global_thread_index();
  const std::int64_t width = std::int64_t{s.width} * factor;
  const std::int64_t line = i / width;
  float x = at.input[line / factor * s.width + i % width / factor];
  if (at.skip != nullptr) x += at.skip[i];
  switch (activation) {
    case Activation::none: break;
    case Activation::relu: x = x < 0 ? 0 : x; break;
    case Activation::silu: x /= 1 + expf(-x); break;
    case Activation::soft_clamp: x = 3 * tanhf(x / 3); break;
    case Activation::to_signed: x = 2 * x - 1; break;
    case Activation::clamp: x = fabsf(x) > 1 ? copysignf(1, x) : x; break;
  }
  at.output[i] = x;
}

}  // namespace

void run_reference_layer(const Layer& layer, Extent source, const ReferenceOperands& operands,
                         gpu::Stream stream) {
  using gpu::blocks_for;
  using gpu::launch;
  const Sizes s{source.area(), static_cast<int>(source.height), static_cast<int>(source.width),
                static_cast<int>(layer.in_channels), static_cast<int>(layer.channels)};
  const auto finish = [&](auto kernel, dim3 grid, auto... more) {
    launch(kernel, grid, stream, operands, s, more...);
    gpu::synchronize();
  };
  const auto groups = static_cast<int>(layer.groups);
  const int factor = layer.upscales() ? 2 : 1;
  switch (layer.op) {
    case Op::conv:
      return finish(conv_kernel, dim3(blocks_for(s.pixels), blocks_for(s.outputs, conv_outputs)),
                    static_cast<int>(layer.kernel));
    case Op::group_norm: return finish(norm_kernel, groups, groups, layer.epsilon);
    case Op::rms_norm: return finish(rms_kernel, blocks_for(s.pixels), double{layer.epsilon});
    case Op::attention: {
      const std::int64_t block = std::min<std::int64_t>(s.pixels, 1024);
      const gpu::Memory scores = gpu::allocate(block * s.pixels * sizeof(float));
      for (std::int64_t first = 0; first < s.pixels; first += block)
        finish(attention_kernel, static_cast<unsigned>(std::min(block, s.pixels - first)), first,
               static_cast<float*>(scores.get()));
      return;
    }
    case Op::activation:
    case Op::add:
    case Op::upsample:
      return finish(simple_kernel, dim3(blocks_for(s.pixels * factor * factor), s.outputs), factor,
                    layer.activation);
    case Op::frame_stack:
    case Op::shuffle:
    case Op::pad_or_crop:
    case Op::move: break;  // decode_clip runs the layers that only move values.
  }
  throw_unsupported_layer(layer, "the GPU's reference");
}

}  // namespace vae::hip
