// The kernels other than the convolution. All only queue work. Sums and statistics are fp32
// whatever the tensors' type.
#pragma once

#include "kernels/gpu_tensor.hpp"
#include "kernels/moves.hpp"
#include "kernels/vulkan/gpu.hpp"

namespace kernels::vulkan {

/// Of a count, a mean and a spread: see tensors.glsl.
inline constexpr std::size_t moments_bytes = 12;

/// A group norm whose statistics are known. For each image, `stride` bytes apart, they are each
/// channel's scale and then each one's shift.
struct NormStatistics {
  const void* statistics = nullptr;
  std::size_t stride = 0;
  Activation activation = Activation::none;
};

/// Between any types and layouts, and to twice the extent. Channels are dropped, or added as zeros.
void convert(Gpu& gpu, const Tensor& from, const Tensor& to);

/// to = activation(normalised from + skip). The statistics and the skip may be null, and `to` may
/// be `from`.
void pointwise(Gpu& gpu, const Tensor& from, const NormStatistics& norm, const void* skip,
               void* to);

/// Writes them as [image][moment_parts][channel].
void gather_moments(Gpu& gpu, const Tensor& from, void* moments);
std::int64_t moment_parts(Extent extent);
/// From moments in that order, to the statistics of a Normalised.
void group_statistics(Gpu& gpu, Shape shape, const void* moments, std::int64_t parts,
                      const Norm& norm, void* statistics, std::size_t stride);

/// `to` may be `from`.
void rms_norm(Gpu& gpu, const Tensor& from, const Norm& norm, void* to);

/// On one NHWC image, whose channels are the queries, the keys and the values.
void attention(Gpu& gpu, const Tensor& from, void* to, void* scratch);
std::size_t attention_scratch_bytes(const Gpu& gpu, const Tensor& from);

/// Sizes, pitches and addresses are all even.
void copy(Gpu& gpu, const StridedCopy& what, const void* from, void* to);
void blend(Gpu& gpu, const Blend& what);

}  // namespace kernels::vulkan
