// 3x3 convolutions of fp32 NHWC tensors by Winograd's F(4x4, 3x3): 36 products for each 4x4 tile of
// the result, where the direct form has 144. After a nearest upsampling, 25 are enough.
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
};

/// Whether there is a kernel for these sums in registers.
bool has_register_block(std::int64_t rows, std::int64_t vectors);

/// Of a 3x3 convolution that keeps the size, after any upsampling.
bool winograd_takes(std::int64_t in_channels);
/// Whether there are enough tiles to pay for reading filters four times the size.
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

  /// `weight` is [out][in][3][3], and `bias` may be empty.
  Winograd(std::span<const float> weight, std::span<const float> bias, std::int64_t inputs,
           bool upsamples, Blocking blocking);

  [[nodiscard]] std::size_t scratch_bytes(Shape source) const;
  void run(const Operands& operands, void* scratch) const;

 private:
  struct Split;
  [[nodiscard]] Split split(Shape source) const;
  void pack(std::span<const float> weight);

  std::int64_t inputs_;
  std::int64_t outputs_;
  bool upsamples_;
  Blocking blocking_;
  std::int64_t width_ = 0;  // of a panel of outputs
  std::int64_t panels_ = 0;
  Memory filters_;  // [panel][position][input][output of the panel]
  std::vector<float> bias_;
};

}  // namespace kernels::cpu
