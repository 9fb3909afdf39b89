// 3x3 convolutions of fp32 NHWC tensors by Winograd's F(6x6, 3x3): 64 products for each 6x6 tile of
// the result, where the direct form has 324. After a nearest upsampling, 49 are enough. Small
// images take tiles of 4x4, with 36 or 25 products.
#pragma once

#include <decodebench/plugin.hpp>

#include "kernels/cpu/memory.hpp"
#include "kernels/tensor.hpp"

namespace kernels::cpu {

/// What changes the speed and not the answer. 0 leaves one to the kernel.
struct Blocking {
  /// From the options, or from settings under a prefix; any may be absent.
  static Blocking from(const decodebench::plugin::Arguments& given, const std::string& prefix);

  std::int64_t tiles =
      0;  ///< that a thread transforms at once, and that share a read of the filters
  std::int64_t outputs = 0;  ///< that are multiplied before any is transformed back
  std::int64_t rows = 0;     ///< this and the next: the sums that stay in registers
  std::int64_t vectors = 0;
  bool prefetch = true;
  int side = 0;  ///< of a tile, in the source's pixels: 4, 6 or 8
};

/// Whether there is a kernel for these sums in registers.
bool has_register_block(std::int64_t rows, std::int64_t vectors);

/// Of a 3x3 convolution that keeps the size, after any upsampling.
bool winograd_takes(std::int64_t in_channels);
/// Whether there are enough tiles to pay for transforming the filters.
bool winograd_gains(std::int64_t in_channels, Shape result);

class Winograd {
 public:
  struct Operands {
    const float* source = nullptr;
    Shape shape;  ///< of the source
    /// Each channel's scale, and then each one's shift, for the source; or null.
    const float* statistics = nullptr;
    bool silu = false;            ///< after those
    bool reflects = false;        ///< the padding mirrors the picture; not after an upsampling
    const float* skip = nullptr;  ///< may be `result`
    bool relu = false;
    float* result = nullptr;
    /// If not null, gets the sum and the sum of squares of each channel of the result.
    double* moments = nullptr;
  };

  /// `weight` is [out][in][3][3], and `bias` may be empty. It suits a source of the `usual`
  /// shape best.
  Winograd(std::span<const float> weight, std::span<const float> bias, Shape usual, bool upsamples,
           Blocking blocking);

  [[nodiscard]] std::size_t scratch_bytes(Shape source) const;
  /// The busiest thread's products over the mean, if all threads are equally fast.
  [[nodiscard]] double imbalance(Shape source) const;
  void run(const Operands& operands, void* scratch) const;

 private:
  struct Split;
  [[nodiscard]] Split split(Shape source) const;
  [[nodiscard]] std::int64_t filters_plane() const;
  void pack(std::span<const float> weight);

  std::int64_t inputs_;
  std::int64_t outputs_;
  bool upsamples_;
  Blocking blocking_;
  std::int64_t width_ = 0;  // of a panel of outputs
  std::int64_t panels_ = 0;
  std::int64_t chunk_ = 0;  // of the inputs
  // Small filters are. Larger ones would take up to seven times the memory, so they are transformed
  // again in every call, which costs their layers about a tenth.
  bool keeps_transformed_ = false;
  bool chooses_side_ = false;  // for each source, which filters that are not kept transformed allow
  Memory filters_;
  std::vector<float> bias_;
};

}  // namespace kernels::cpu
