// The Vulkan kernels other than the convolution. Each call only queues work. Sums and statistics
// are fp32, whatever the tensors' type.
#pragma once

#include "kernels/gpu_tensor.hpp"
#include "kernels/moves.hpp"
#include "kernels/vulkan/gpu.hpp"

namespace kernels::vulkan {

/// The size of the Moments struct in tensors.glsl.
inline constexpr std::size_t moments_bytes = 12;

/// A group norm's computed statistics: a scale for each channel, then a shift for each. The images'
/// statistics lie `stride` bytes apart.
struct NormStatistics {
  const void* statistics = nullptr;
  std::size_t stride = 0;
  Activation activation = Activation::none;
};

/// Converts between any types and layouts, and upsamples if `to` has twice the extent. Extra
/// channels are dropped, and missing ones are zeroed.
void convert(Gpu& gpu, const Tensor& from, const Tensor& to);

/// to = activation(norm(from) + skip). The statistics and the skip may be null; `to` may be `from`.
void pointwise(Gpu& gpu, const Tensor& from, const NormStatistics& norm, const void* skip,
               void* to);

/// Computes each channel's moments in parts, and writes them as [image][moment_parts][channel].
void gather_moments(Gpu& gpu, const Tensor& from, void* moments);
std::int64_t moment_parts(Extent extent);
/// Reduces moments in that layout to the statistics that NormStatistics describes.
void group_statistics(Gpu& gpu, Shape shape, const void* moments, std::int64_t parts,
                      const Norm& norm, void* statistics, std::size_t stride);

/// `to` may be `from`.
void rms_norm(Gpu& gpu, const Tensor& from, const Norm& norm, void* to);

/// Computes attention over one NHWC image, whose channels are the queries, keys and values.
void attention(Gpu& gpu, const Tensor& from, void* to, void* scratch);
std::size_t attention_scratch_bytes(const Gpu& gpu, const Tensor& from);

/// All sizes, pitches and addresses must be even.
void copy(Gpu& gpu, const StridedCopy& what, const void* from, void* to);
void blend(Gpu& gpu, const Blend& what);

}  // namespace kernels::vulkan
