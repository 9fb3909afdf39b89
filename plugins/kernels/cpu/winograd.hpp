// 3x3 convolutions of fp32 NHWC tensors by Winograd's algorithm. A 6x6 tile of the result takes 64
// products where the direct form has 324, and an 8x8 tile takes 100 where that has 576. After a
// nearest upsampling, it takes 81. Small images take tiles of 4x4.
#pragma once

#include <span>
#include <vector>

#include "kernels/cpu/memory.hpp"
#include "kernels/cpu/winograd_plan.hpp"

namespace kernels::cpu {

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

  /// `weight` is [out][in][3][3], and `bias` may be empty. It suits a source of the `typical`
  /// shape best.
  Winograd(std::span<const float> weight, std::span<const float> bias, Shape typical,
           bool upsamples, Blocking blocking);

  [[nodiscard]] std::size_t scratch_bytes(Shape source) const;
  /// The busiest thread's products over the mean, if all threads are equally fast.
  [[nodiscard]] double imbalance(Shape source) const;
  void run(const Operands& operands, void* scratch) const;

 private:
  void pack(std::span<const float> weight, Shape typical);

  WinogradPlan plan_;
  Memory filters_;
  std::vector<float> bias_;
};

}  // namespace kernels::cpu
