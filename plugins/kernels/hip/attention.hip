// Attention on a GPU. Keys and values are first packed as filters. The fused form is in
// fused_attention.hip. The form here stores its scores: each block of queries goes through a matrix
// product, a softmax and a second product.
#include <algorithm>
#include <cfloat>
#include <cmath>

#include "kernels/hip/fused_attention.hpp"
#include "kernels/hip/typed.hpp"

namespace kernels::hip {
namespace {

using namespace gpu;

/// Loads 8 scores. Those past the last key become -FLT_MAX, so that they get no weight.
__device__ void load_scores(const float* scores, int first, int keys, float (&values)[8]) {
  const Eight<float> loaded = load_eight(scores + first);
#pragma unroll
  for (int i = 0; i < 8; ++i) values[i] = first + i < keys ? loaded.at[i] : -FLT_MAX;
}

/// One block handles one row. It zeroes the padding after the keys, which the next product reads.
template <class T>
__global__ void softmax_kernel(const float* scores, T* weights, int keys, int stride) {
  scores += static_cast<std::int64_t>(blockIdx.x) * stride;
  weights += static_cast<std::int64_t>(blockIdx.x) * stride;
  float values[8];
  float thread_max = -FLT_MAX;
  float total = 0;  // The sum of exp(score - thread_max).
  for (int first = thread_index() * 8; first < keys; first += block_threads * 8) {
    load_scores(scores, first, keys, values);
    const float before = thread_max;
#pragma unroll
    for (const float value : values) thread_max = fmaxf(thread_max, value);
    total *= expf(before - thread_max);
#pragma unroll
    for (const float value : values) total += expf(value - thread_max);
  }
  const float row_max = block_max(thread_max);
  // Scale the weights up, or 1 / keys would be subnormal in fp16. The next product undoes it.
  const float factor = 1024 / block_sum(total * expf(thread_max - row_max));
  for (int first = thread_index() * 8; first < keys; first += block_threads * 8) {
    load_scores(scores, first, keys, values);
#pragma unroll
    for (float& value : values) value = expf(value - row_max) * factor;
    Packet<T, 8>::of(values).store(weights + first);
  }
}

struct ScratchLayout {
  ScratchLayout(const Tensor& from, std::int64_t max_scores, const CardFeatures& card)
      : width(from.shape.channels / 3),
        count(from.shape.extent.area()),
        block(max_scores == 0
                  ? 0
                  : std::min(count, std::max<std::int64_t>(max_scores / count / 128, 1) * 128)),
        keys{nullptr, from.dtype, count, width, 1, 3 * width, 1},
        values{nullptr, from.dtype, width, count, 1, 1, 3 * width} {
    keys.block = values.block = block == 0
                                    ? fused_attention_block
                                    : choose_block({.dtype = from.dtype, .outputs = width}, card);
    const auto bytes = [](std::int64_t elements, Dtype dtype) {
      return static_cast<std::size_t>(round_up(elements, 128)) * size_of(dtype);
    };
    values_at = bytes(packed_elements(keys, Packing::fragments), from.dtype);
    scores_at = values_at + bytes(packed_elements(values, Packing::fragments), from.dtype);
    weights_at = scores_at + bytes(block * padded_channels(count), Dtype::fp32);
    end = weights_at + bytes(block * padded_channels(count), from.dtype);
  }

  std::int64_t width;
  std::int64_t count;
  std::int64_t block;  // The queries whose scores are stored at once; 0 for the fused form.
  Operand keys;
  Operand values;
  std::size_t values_at = 0;  // Offsets in the scratch, which starts with the packed keys.
  std::size_t scores_at = 0;
  std::size_t weights_at = 0;
  std::size_t end = 0;
};

}  // namespace

std::size_t attention_scratch_bytes(const Tensor& from, std::int64_t max_scores,
                                    const CardFeatures& card) {
  return ScratchLayout(from, max_scores, card).end;
}

void attention(const Tensor& from, std::int64_t max_scores, const CardFeatures& card, void* to,
               void* scratch, Stream stream) {
  ScratchLayout layout(from, max_scores, card);
  const auto run = [&](Product product) {
    product.block = choose_block(product, card);
    multiply(product, stream);
  };
  auto* const base = static_cast<std::byte*>(scratch);
  auto* const scores = reinterpret_cast<float*>(base + layout.scores_at);
  const std::int64_t stride = padded_channels(layout.count);
  dispatch_type(from.dtype, [&]<class T>(T /*type*/) {
    const T* const source = static_cast<const T*>(from.data);
    T* const weights = reinterpret_cast<T*>(base + layout.weights_at);
    layout.keys.data = source + layout.width;
    layout.values.data = source + 2 * layout.width;
    pack(layout.keys, Packing::fragments, from.dtype, base, stream);
    pack(layout.values, Packing::fragments, from.dtype, base + layout.values_at, stream);
    if (layout.block == 0) return attend_fused(from, base, base + layout.values_at, to, stream);
    for (std::int64_t first = 0; first < layout.count; first += layout.block) {
      const Extent rows{1, std::min(layout.block, layout.count - first)};
      run({.dtype = from.dtype,
           .source = source + first * 3 * layout.width,
           .extent = rows,
           .channels = layout.width,
           .source_stride = 3 * layout.width,
           .packed = base,
           .outputs = stride,
           .scale = 1 / std::sqrt(static_cast<float>(layout.width)),
           .result = scores,
           .fp32_result = true});
      launch(softmax_kernel<T>, static_cast<unsigned>(rows.width), stream, scores, weights,
             static_cast<int>(layout.count), static_cast<int>(stride));
      run({.dtype = from.dtype,
           .source = weights,
           .extent = rows,
           .channels = stride,
           .source_stride = stride,
           .packed = base + layout.values_at,
           .outputs = layout.width,
           .scale = 1.0F / 1024,
           .result = static_cast<T*>(to) + first * layout.width});
    }
  });
}

}  // namespace kernels::hip
