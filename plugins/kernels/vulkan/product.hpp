// A convolution as an implicit product, on NHWC. product.glsl describes the kernel.
#pragma once

#include "kernels/vulkan/layers.hpp"

namespace kernels::vulkan {

inline constexpr const char* block_names =
    "64x32|128x32|256x32|64x64|128x64|256x64|64x128|128x128|256x128";

struct Convolution {
  /// Of a decoder's layer: it keeps the size, and 2 is a folded layer's.
  void set_kernel(std::int64_t kernel) {
    down = across = {static_cast<int>(kernel), static_cast<int>(kernel / 2)};
    folded = kernel == 2;
  }
  [[nodiscard]] std::int64_t parts() const { return folded ? 4 : groups; }

  Dtype dtype = Dtype::fp32;
  Dtype result_dtype = Dtype::fp32;  ///< fp32 for int8
  std::int64_t channels = 0;         ///< this and the next: of a group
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
  Extent out_extent;  ///< of the filter on the source
  std::int64_t images = 1;
  const void* filters = nullptr;
  void* result = nullptr;

  const void* bias = nullptr;
  const void* skip = nullptr;  ///< of the result's type
  bool relu = false;

  /// This and `moments` take one group, and multiples of 8 channels and outputs. The source goes
  /// through the norm as it is read, and then through SiLU or nothing.
  NormStatistics norm = {};
  /// Receives those of the result, as [image][moment_parts][output].
  void* moments = nullptr;
};

/// A convolution, fitted to a GPU.
class ProductKernel {
 public:
  /// Throws plugin::Unsupported for a tile that was asked for and does not fit.
  ProductKernel(const Gpu& gpu, const Convolution& what);

  /// `weights` are [part][outputs][channels][taps], and may have fewer of the middle two.
  [[nodiscard]] Memory pack(const Gpu& gpu, std::span<const float> weights, std::int64_t outputs,
                            std::int64_t channels) const;
  [[nodiscard]] std::int64_t moment_parts(Extent out_extent) const;
  [[nodiscard]] bool uses_matrices() const { return fragments_.are_matrices(); }
  [[nodiscard]] const Kernel& kernel() const { return kernel_; }

  void run(Gpu& gpu, const Operands& operands) const;

 private:
  /// False if the tile does not fit.
  bool fit(const Gpu& gpu, BlockShape tile);
  [[nodiscard]] std::int64_t operand_bytes() const;
  [[nodiscard]] std::int64_t taps() const { return std::int64_t{c_.down.taps} * c_.across.taps; }
  [[nodiscard]] bool uses_halo() const;

  Convolution c_;
  Fragments fragments_;
  Kernel kernel_;
};

}  // namespace kernels::vulkan
