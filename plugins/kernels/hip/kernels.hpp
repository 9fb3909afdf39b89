// The host's interface to the HIP kernels. Each call only queues work on the stream. Sums and
// statistics are fp32, whatever the tensors' type.
#pragma once

#include <cstddef>
#include <cstdint>

#include "devices/hip/gpu.hpp"
#include "kernels/gpu_tensor.hpp"
#include "kernels/moves.hpp"

namespace kernels::hip {

// ---- Matrix products and convolutions ----

/// The features of a GPU that decide which kernel runs.
struct CardFeatures {
  bool has_patches = false;     ///< The patch kernel is compiled for this GPU.
  bool has_warpgroups = false;  ///< The patch kernel uses Hopper's warpgroup instructions.
  int multiprocessors = 1;
};

/// Probes the current GPU, whose index must be `index`. This call waits for the GPU.
CardFeatures probe_card(std::int32_t index, gpu::Stream stream);

inline constexpr const char* block_names = "128x32|128x64|128x128|64x128|256x32|256x64|256x128";

/// Whether the block is a patch of 16x16 pixels, which has a kernel of its own. All patch blocks
/// share one filter packing.
inline bool is_patch(BlockShape block) { return block.pixels == 256; }

/// A strided matrix B[tap][channel][output] to pack: filters, or attention's keys or values.
struct Operand {
  const void* data = nullptr;
  Dtype dtype = Dtype::fp32;
  std::int64_t outputs = 0;
  std::int64_t channels = 0;
  std::int64_t taps = 1;
  std::int64_t output_stride = 0;
  std::int64_t channel_stride = 0;  ///< Taps have a stride of 1.
  BlockShape block = {};
};

/// `fragments` is the layout that `multiply` reads: tiles in the order of the GPU's matrix
/// instruction. The other two are for vendor libraries, and have padded outputs and channels.
enum class Packing : std::uint8_t { fragments, ohwi, oihw };

std::int64_t packed_elements(const Operand& operand, Packing packing);
void pack(const Operand& operand, Packing packing, Dtype dtype, void* to, gpu::Stream stream);

/// A sum and a sum of squares, from which a mean and a variance follow.
struct Moments {
  float sum;
  float squares;
};

/// The arguments of a convolution on NHWC, as an implicit GEMM. A 1x1 filter makes it a plain GEMM.
struct Product {
  /// Sets a square filter that keeps the image's size. A `kernel` of 2 means a folded upsampling.
  void set_kernel(std::int64_t kernel) {
    down = across = {static_cast<int>(kernel), static_cast<int>(kernel / 2)};
    folded = kernel == 2;
  }

  Dtype dtype = Dtype::fp32;
  const void* source = nullptr;
  Extent extent;
  std::int64_t images = 1;
  std::int64_t channels = 0;       ///< The padded input channels in a group.
  std::int64_t source_stride = 0;  ///< The elements from one pixel to the next.
  const void* packed = nullptr;    ///< The filters of each group, or of each of four folded phases.
  std::int64_t outputs = 0;        ///< The output channels in a group.

  float scale = 1;
  const float* bias = nullptr;
  const void* skip = nullptr;  ///< Added to the result, whose type it has.
  bool relu = false;
  void* result = nullptr;
  bool fp32_result = false;  ///< Must be true for int8.

  FilterAxis down = {};
  FilterAxis across = {};
  Extent out_extent = {};  ///< The result's extent, or one phase's if folded. Empty means `extent`.
  bool folded = false;
  std::int64_t groups = 1;
  BlockShape block = {};

  /// A norm to apply to the source as it is read, followed by SiLU: a scale for each channel, then
  /// a shift for each. Only the patch kernel supports it, for a 3x3 filter and a 16-bit result.
  const float* norm = nullptr;
  std::int64_t norm_stride = 0;  ///< The floats from one image's norm to the next.
  /// Receives the result's moments, as [image][output][moment_parts], from the patch kernel only.
  Moments* moments = nullptr;
};

/// The patch kernel needs a 16-bit type, padded outputs, and a filter like those of the decoders.
bool patch_kernel_supports(const Product& product, const CardFeatures& card);
/// Returns the product's own block if that is supported, and otherwise the likely fastest.
BlockShape choose_block(const Product& product, const CardFeatures& card);
std::int64_t moment_parts(const Product& product);

void multiply(const Product& product, gpu::Stream stream);

// ---- The other layers ----

/// Computes attention over one NHWC image. If `max_scores` is 0, no scores are stored. Otherwise at
/// most that many are stored at once, except that a block has at least 128 queries.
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

/// Writes one image's group norm statistics at the start of `scratch`: a scale for each channel,
/// then a shift for each. The channels must be a multiple of 8.
void group_statistics(const Tensor& from, const Norm& norm, void* scratch, gpu::Stream stream);
/// Computes the same statistics from the `parts` moments per channel that `multiply` gathered.
void group_statistics(Shape shape, const Moments* moments, std::int64_t parts, const Norm& norm,
                      void* scratch, gpu::Stream stream);
std::size_t group_norm_scratch_bytes(std::int64_t channels, std::int64_t groups);

/// The channels must be a multiple of 8. `to` may be `from`.
void rms_norm(const Tensor& from, const Norm& norm, void* to, gpu::Stream stream);

void upsample(const Tensor& from, void* to, gpu::Stream stream);

/// Converts between any types and layouts. Extra channels are dropped, and missing ones are zeroed.
void convert(const Tensor& from, const Tensor& to, gpu::Stream stream);

void copy(const StridedCopy& what, const void* from, void* to, gpu::Stream stream);
void blend(const Blend& what, gpu::Stream stream);

}  // namespace kernels::hip
