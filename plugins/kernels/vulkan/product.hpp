// The host side of the Vulkan convolution, an implicit GEMM on NHWC. product.glsl is the kernel.
#pragma once

#include "kernels/vulkan/layers.hpp"

namespace kernels::vulkan {

inline constexpr const char* block_names =
    "64x32|128x32|256x32|64x64|128x64|256x64|64x128|128x128|256x128";

struct Convolution {
  /// Sets a square filter that keeps the image's size. A `kernel` of 2 means a folded upsampling.
  void set_kernel(std::int64_t kernel) {
    down = across = {static_cast<int>(kernel), static_cast<int>(kernel / 2)};
    folded = kernel == 2;
  }
  [[nodiscard]] std::int64_t parts() const { return folded ? 4 : groups; }

  Dtype dtype = Dtype::fp32;
  Dtype result_dtype = Dtype::fp32;  ///< Must be fp32 for int8.
  std::int64_t channels = 0;         ///< The input channels in a group.
  /// The output channels in a group.
  std::int64_t outputs = 0;
  std::int64_t groups = 1;
  FilterAxis down = {};
  FilterAxis across = {};
  bool folded = false;
  BlockShape tile = {};
};

struct Operands {
  const void* source = nullptr;
  Extent extent;
  Extent out_extent;  ///< The result's extent, or one phase's if folded.
  std::int64_t images = 1;
  const void* filters = nullptr;
  void* result = nullptr;

  const void* bias = nullptr;
  const void* skip = nullptr;  ///< Added to the result, whose type it has.
  bool relu = false;

  /// A norm to apply to the source as it is read, followed by SiLU or no activation. Both this and
  /// `moments` need a single group, and channels and outputs that are multiples of 8.
  NormStatistics norm = {};
  /// Receives the result's moments, as [image][moment_parts][output].
  void* moments = nullptr;
};

/// A convolution's shader, with a tile that fits the GPU's limits.
class ProductKernel {
 public:
  /// Throws plugin::Unsupported if the requested tile does not fit.
  ProductKernel(const Gpu& gpu, const Convolution& what);

  /// Packs and uploads `weights`, which are [part][outputs][channels][taps]. `outputs` and
  /// `channels` may be fewer than the convolution's, and the rest are zero.
  [[nodiscard]] Memory pack(const Gpu& gpu, std::span<const float> weights, std::int64_t outputs,
                            std::int64_t channels) const;
  [[nodiscard]] std::int64_t moment_parts(Extent out_extent) const;
  [[nodiscard]] bool uses_matrices() const { return fragments_.are_matrices(); }
  [[nodiscard]] const Kernel& kernel() const { return kernel_; }

  void run(Gpu& gpu, const Operands& operands) const;

 private:
  /// Selects the tile and returns true, unless it exceeds the GPU's limits.
  bool fit(const Gpu& gpu, BlockShape tile);
  [[nodiscard]] std::int64_t operand_bytes() const;
  [[nodiscard]] std::int64_t taps() const { return std::int64_t{c_.down.taps} * c_.across.taps; }
  [[nodiscard]] bool uses_halo() const;

  Convolution c_;
  Fragments fragments_;
  Kernel kernel_;
};

}  // namespace kernels::vulkan
