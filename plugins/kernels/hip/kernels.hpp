// The GPU kernels, as host code launches them. All only queue work on the stream. Sums
// and statistics are fp32 whatever the tensors' type.
#pragma once

#include <cstddef>
#include <cstdint>

#include "devices/hip/gpu.hpp"
#include "kernels/gpu_tensor.hpp"
#include "kernels/moves.hpp"

namespace kernels::hip {

// ---- Matrix products and convolutions ----

/// What the choice of a kernel depends on.
struct CardFeatures {
  bool has_patches = false;     ///< its code has the kernel for blocks that are patches
  bool has_warpgroups = false;  ///< that kernel uses Hopper's instructions
  int multiprocessors = 1;
};

/// Of the GPU in use, which has this index. It waits for the GPU.
CardFeatures probe_card(std::int32_t index, gpu::Stream stream);

inline constexpr const char* block_names = "128x32|128x64|128x128|64x128|256x32|256x64|256x128";

/// A patch is 16x16 pixels, and has a kernel of its own. Filters packed for one patch suit all.
inline bool is_patch(BlockShape block) { return block.pixels == 256; }

/// A matrix B[tap][channel][output] of any strides: filters, or attention's keys or values.
struct Operand {
  const void* data = nullptr;
  Dtype dtype = Dtype::fp32;
  std::int64_t outputs = 0;
  std::int64_t channels = 0;
  std::int64_t taps = 1;
  std::int64_t output_stride = 0;
  std::int64_t channel_stride = 0;  ///< taps have a stride of 1
  BlockShape block = {};
};

/// `fragments` is what `multiply` reads: tiles in the order of the GPU's matrix instruction. The
/// others are for libraries, with outputs and channels padded.
enum class Packing : std::uint8_t { fragments, ohwi, oihw };

std::int64_t packed_elements(const Operand& operand, Packing packing);
void pack(const Operand& operand, Packing packing, Dtype dtype, void* to, gpu::Stream stream);

/// Of some values, for their mean and variance.
struct Moments {
  float sum;
  float squares;
};

/// A convolution as an implicit product, on NHWC. With single taps it is a plain product of rows.
struct Product {
  /// Of a decoder's layer: it keeps the size, and 2 is a folded layer's.
  void set_kernel(std::int64_t kernel) {
    down = across = {static_cast<int>(kernel), static_cast<int>(kernel / 2)};
    folded = kernel == 2;
  }

  Dtype dtype = Dtype::fp32;
  const void* source = nullptr;
  Extent extent;
  std::int64_t images = 1;
  std::int64_t channels = 0;       ///< of a group; padded
  std::int64_t source_stride = 0;  ///< from one pixel to the next
  const void* packed = nullptr;    ///< for each group, or each of a folded layer's four phases
  std::int64_t outputs = 0;        ///< of a group

  float scale = 1;
  const float* bias = nullptr;
  const void* skip = nullptr;  ///< of the result's type
  bool relu = false;
  void* result = nullptr;
  bool fp32_result = false;  ///< as it must be for int8

  FilterAxis down = {};
  FilterAxis across = {};
  Extent out_extent = {};  ///< of the filter on the source; `extent` if empty
  bool folded = false;
  std::int64_t groups = 1;
  BlockShape block = {};

  /// Only for a 3x3 on patches with a 16-bit result: each channel's scale, and then each one's
  /// shift. The source goes through them and SiLU as it is read.
  const float* norm = nullptr;
  std::int64_t norm_stride = 0;  ///< from one image to the next
  /// Only on patches: receives those of the result, as [image][output][moment_parts].
  Moments* moments = nullptr;
};

/// Whether patches can do it: in 16 bits, as a decoder's layers are, with padded outputs.
bool patch_kernel_supports(const Product& product, const CardFeatures& card);
/// The block that the product asks for where that can do it, and otherwise the best guess.
BlockShape choose_block(const Product& product, const CardFeatures& card);
std::int64_t moment_parts(const Product& product);

void multiply(const Product& product, gpu::Stream stream);

// ---- The other layers ----

/// On one NHWC image. It stores no scores if `max_scores` is 0. Otherwise it works in blocks of at
/// least 128 queries, and stores at most that many.
void attention(const Tensor& from, std::int64_t max_scores, const CardFeatures& card, void* to,
               void* scratch, gpu::Stream stream);
std::size_t attention_scratch_bytes(const Tensor& from, std::int64_t max_scores,
                                    const CardFeatures& card);

/// to = activation(from * scale[channel] + shift[channel] + skip). Any of the three may be null,
/// and `to` may be `from`.
struct Pointwise {
  const float* scale = nullptr;
  const float* shift = nullptr;
  const void* skip = nullptr;
  Activation activation = Activation::none;
};

void pointwise(const Tensor& from, const Pointwise& what, void* to, gpu::Stream stream);

inline constexpr std::int64_t max_norm_channels = 2048;

/// Of one image: each channel's scale, and then each one's shift, at the start of `scratch`. The
/// channels must need no padding.
void group_statistics(const Tensor& from, const Norm& norm, void* scratch, gpu::Stream stream);
/// The same, from the `parts` moments of each channel that a product gathered.
void group_statistics(Shape shape, const Moments* moments, std::int64_t parts, const Norm& norm,
                      void* scratch, gpu::Stream stream);
std::size_t group_norm_scratch_bytes(std::int64_t channels, std::int64_t groups);

/// The channels must need no padding. `to` may be `from`.
void rms_norm(const Tensor& from, const Norm& norm, void* to, gpu::Stream stream);

void upsample(const Tensor& from, void* to, gpu::Stream stream);

/// Between any types and layouts. Channels are dropped, or added as zeros.
void convert(const Tensor& from, const Tensor& to, gpu::Stream stream);

void copy(const StridedCopy& what, const void* from, void* to, gpu::Stream stream);
void blend(const Blend& what, gpu::Stream stream);

}  // namespace kernels::hip
