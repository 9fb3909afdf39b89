// The decoder's GPU kernels, as host code launches them. All only queue work on the stream. Sums
// and statistics are fp32 whatever the tensors' type.
#pragma once

#include <cstddef>
#include <cstdint>

#include "hip/gpu.hpp"
#include "vae/model/graph.hpp"

namespace vae::hip {

enum class Dtype : std::uint8_t { fp32, fp16, bf16 };

inline std::size_t size_of(Dtype dtype) { return dtype == Dtype::fp32 ? 4 : 2; }

inline std::int64_t round_up(std::int64_t count, std::int64_t unit) {
  return (count + unit - 1) / unit * unit;
}

/// Activations have a multiple of 8 channels, so that every load can be wide. Those added are
/// finite.
inline std::int64_t padded(std::int64_t channels) { return round_up(channels, 8); }

/// One image's activations.
struct Tensor {
  void* data = nullptr;
  Dtype dtype = Dtype::fp32;
  Shape shape;
  bool channels_last = false;

  [[nodiscard]] std::size_t bytes() const { return shape.size() * size_of(dtype); }
};

// ---- Matrix products and convolutions ----

/// A matrix B[tap][channel][output] of any strides: filters, or attention's keys or values.
struct Operand {
  const void* data = nullptr;
  Dtype dtype = Dtype::fp32;
  std::int64_t outputs = 0;
  std::int64_t channels = 0;
  std::int64_t taps = 1;
  std::int64_t output_stride = 0;
  std::int64_t channel_stride = 0;  ///< taps have a stride of 1
};

/// `fragments` is what `multiply` reads: tiles in the order of the GPU's matrix instruction. The
/// others are for libraries, with outputs and channels padded.
enum class Packing : std::uint8_t { fragments, ohwi, oihw };

std::int64_t packed_elements(const Operand& operand, Packing packing);
void pack(const Operand& operand, Packing packing, Dtype dtype, void* to, gpu::Stream stream);

/// A convolution as an implicit product, on NHWC. With a kernel of 1 it is a plain product of rows.
struct Product {
  Dtype dtype = Dtype::fp32;
  const void* source = nullptr;
  Extent extent;
  std::int64_t channels = 0;       ///< padded
  std::int64_t source_stride = 0;  ///< from one pixel to the next
  std::int64_t kernel = 1;         ///< 2 is a folded layer: four packed filters, one after another
  const void* packed = nullptr;
  std::int64_t outputs = 0;  ///< padded; the stride of the result and of the skip

  float scale = 1;
  const float* bias = nullptr;
  const void* skip = nullptr;
  bool relu = false;
  void* result = nullptr;
  bool fp32_result = false;
};

void multiply(const Product& product, gpu::Stream stream);

// ---- The other layers ----

/// On NHWC, in blocks of at least 128 queries that store at most `most_scores` scores.
void attention(const Tensor& from, std::int64_t most_scores, void* to, void* scratch,
               gpu::Stream stream);
std::size_t attention_scratch_bytes(const Tensor& from, std::int64_t most_scores);

/// to = activation(from * scale[channel] + shift[channel] + skip). Any of the three may be null,
/// and `to` may be `from`.
struct Pointwise {
  const float* scale = nullptr;
  const float* shift = nullptr;
  const void* skip = nullptr;
  Activation activation = Activation::none;
};

void pointwise(const Tensor& from, const Pointwise& what, void* to, gpu::Stream stream);

struct Norm {
  std::int64_t groups = 0;
  float epsilon = 0;
  const float* weight = nullptr;
  const float* bias = nullptr;
  Activation activation = Activation::none;
};

inline constexpr std::int64_t most_norm_channels = 2048;

/// Each group's reduction is split over many blocks. The channels must need no padding.
void group_norm(const Tensor& from, const Norm& norm, void* to, void* scratch, gpu::Stream stream);
std::size_t group_norm_scratch_bytes(std::int64_t channels, std::int64_t groups);

void upsample(const Tensor& from, void* to, gpu::Stream stream);

/// Between any types and layouts. Channels are dropped, or added as zeros.
void convert(const Tensor& from, const Tensor& to, gpu::Stream stream);

/// A tile schedule's Blit, with its corners as addresses and its weights on the device.
struct DeviceBlit {
  const float* from = nullptr;
  Extent from_plane;
  float* to = nullptr;
  Extent to_plane;
  Shape size;
  const float* rows = nullptr;
  const float* columns = nullptr;
  bool keeps = false;  ///< what is there already
  bool mixes = false;  ///< and fades it by the weight
};

void blit(const DeviceBlit& step, gpu::Stream stream);

}  // namespace vae::hip
